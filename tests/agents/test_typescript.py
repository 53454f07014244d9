"""Packs the TypeScript client, installs the tarball in a new project, and runs that against a real server."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.agents.examples import examples
from tests.support.environment import DEVELOPERS_HOME, ROOT
from tests.support.openai_standin import MODEL, OpenAiStandIn, says

SOURCE = ROOT / "client" / "typescript"
# What an application would install beside the client.
BESIDE = ("ai", "@ai-sdk", "@types")

pytestmark = pytest.mark.skipif(not shutil.which("npm"), reason="needs Node.js and npm")


def run(*command, cwd, **variables):
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """A copy of the source, packed as the manual says, with the developer's npm settings and cache."""
    checkout = tmp_path_factory.mktemp("checkout")
    copy = checkout / SOURCE.relative_to(ROOT)
    shutil.copytree(SOURCE, copy, ignore=shutil.ignore_patterns("node_modules", "dist", "*.tgz"))
    [packing] = examples("docs/typescript.md", "sh")
    run("sh", "-ec", packing, cwd=checkout, HOME=DEVELOPERS_HOME, npm_config_prefer_offline="true")
    return copy


@pytest.fixture(scope="module")
def project(package, tmp_path_factory):
    """Compiling it checks the tests and the manual's examples against the types in the tarball."""
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--offline", "--no-audit", *package.glob("*.tgz"), cwd=folder)
    assert [each.name for each in (folder / "node_modules").glob("[!.]*")] == ["holdfast-client"]
    for name in BESIDE:
        (folder / "node_modules" / name).symlink_to(package / "node_modules" / name)
    shutil.copytree(package / "test", folder, dirs_exist_ok=True)
    for number, example in enumerate(examples("docs/typescript.md", "ts")):
        (folder / f"example{number}.ts").write_text(example.replace("gpt-5-mini", MODEL))
    options = {
        "strict": True,
        "module": "NodeNext",
        "target": "ES2022",
        "skipLibCheck": True,
        "types": ["node"],
    }
    (folder / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
    run(package / "node_modules" / ".bin" / "tsc", cwd=folder)
    return folder


@pytest.mark.parametrize("file", sorted(each.stem for each in (SOURCE / "test").glob("*.test.ts")))
def test_the_installed_package_passes_its_own_tests(project, server, file):
    report = run("node", f"{file}.js", cwd=project, HOLDFAST_URL=server.url, HOLDFAST_TOKEN=server.token)
    assert re.search(r"\bpass [1-9]", report)


def test_the_examples_run_and_find_the_server_by_its_home(project, server):
    with OpenAiStandIn() as model:
        model.default = says("Porto it is.")
        variables = model.environment() | {"HOLDFAST_HOME": str(server.home)}
        assert "side door" in run("node", "example1.js", cwd=project, **variables)
        assert run("node", "example0.js", cwd=project, **variables) == "Porto it is.\n"
    assert "ai-sdk" in [lane["lane"] for lane in server.get("lanes?space=user/42")["lanes"]]


def test_the_types_are_those_of_todays_routes(package, server):
    run("node", "generate.mjs", server.url, cwd=package)
    is_fresh = (package / "src/schema.ts").read_text() == (SOURCE / "src/schema.ts").read_text()
    assert is_fresh, "Run `npm --prefix client/typescript run generate`."
