"""The built wheel, in a clean environment outside the checkout, run from a folder with the user's own modules."""

import os
import re
import shutil
import subprocess
import sys
import urllib.request
import zipfile

import pytest

from tests.support.environment import DEVELOPERS_HOME, ROOT
from tests.support.processes import Server, eventually

MISSING_PYTHON = "Python 3.13 is not installed: put `python3.13` on the PATH, or name it in TEST_PYTHON_313."


def run(*command, **how):
    # Installers keep their settings and their cache in the real home.
    environment = os.environ | {"HOME": DEVELOPERS_HOME}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def python_313():
    found = os.environ.get("TEST_PYTHON_313") or shutil.which("python3.13")
    return found if found and subprocess.run([found, "-V"], capture_output=True).returncode == 0 else None


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, so that what is not yet committed is tested too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run(*git, *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, repository)
    [built] = folder.glob("*.whl")
    return built


def install(source, folder, *options):
    pip = [folder / "bin" / "python", "-m", "pip"]
    run(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", *options, source)
    return str(folder / "bin" / "holdfast")


def run_the_main_job(program, folder):
    (folder / "memory").mkdir(parents=True)
    for own in ("memory/__init__.py", "workers.py", "console.py"):
        (folder / own).write_text("raise SystemExit('the user\\'s own module was imported')\n")
    with Server(folder, program=program) as server:
        message = {"role": "user", "content": "The ladder is in the garage."}
        server.post("capture", space="s", lane="chat", conversation="c", messages=[message])
        eventually(lambda: "garage" in server.run("recall", "--space", "s", "where is the ladder?").stdout)
        browser = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        browser.open(server.run("login-link").stdout.strip()).close()
        assets = set()
        for path in ("/", "/map/?space=s", "/lanes/", "/api/v1/docs"):
            with browser.open(server.url + path) as page:
                assets.update(re.findall(r'"(/static/[^"#]+)', page.read().decode()))
        assert "/static/plotly/plotly.min.js" in assets
        for asset in assets:
            with browser.open(server.url + asset) as reply:
                assert reply.read()
        assert server.get("status")["notices"] == []
    assert '"error"' not in server.log.read_text()


def test_the_wheel_holds_the_product_and_nothing_else(repository, wheel):
    places = {name: name for name in ("holdfast", "memory", "console", "workers")}
    places |= {
        "client/holdfast_client": "holdfast_client",
        "templates": "holdfast/templates",
        "static": "holdfast/static",
    }
    product = {
        f"{place}/{path.relative_to(repository / source)}"
        for source, place in places.items()
        for path in (repository / source).rglob("*")
        if path.is_file()
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name} == product


def test_the_wheel_runs_the_main_job_and_a_git_url_installs_the_same(
    embedding_model, repository, wheel, tmp_path
):
    """On another Python than that of the other tests, where there is one."""
    environment = tmp_path / "environment"
    run(python_313() or sys.executable, "-m", "venv", environment)
    run_the_main_job(install(wheel, environment), tmp_path / "project")

    install(f"git+file://{repository}", environment, "--no-deps", "--force-reinstall")
    [packages] = environment.glob("lib/*/site-packages")
    with zipfile.ZipFile(wheel) as built:
        for name in (name for name in built.namelist() if ".dist-info" not in name):
            assert (packages / name).read_bytes() == built.read(name), name
    if not python_313():
        pytest.skip(f"It ran on this Python only. {MISSING_PYTHON}")
