"""The manual names everything that is public, and its links and source paths lead somewhere."""

import re

import pytest

from holdfast.cli import COMMANDS
from holdfast.server.options import VARIABLES
from tests.support.environment import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)
SOURCE_FOLDERS = (
    ".ci",
    "benchmarks",
    "client",
    "console",
    "deploy",
    "holdfast",
    "memory",
    "scripts",
    "static",
    "templates",
    "tests",
    "workers",
)
PAGE_NAME = r"(?<![\w/])docs/[\w/-]+\.md"

each_page = pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "client/README.md"], ids=lambda page: str(page.relative_to(ROOT))
)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    def leads_somewhere(link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [link for link in links if not leads_somewhere(link)]


def missing_sources(text):
    """Paths from the checkout's root, bare names of Python files, and modules that `python -m` runs."""
    folders = "|".join(map(re.escape, SOURCE_FOLDERS))
    paths = [path.rstrip(".") for path in re.findall(rf"(?<![\w/.~-])(?:{folders})/[\w./-]*", text)]
    names = re.findall(r"`(\w+\.py)`", text)
    modules = re.findall(r"python -m ((?:benchmarks|tests)[\w.]*\w)", text)

    def is_anywhere(name):
        return (ROOT / name).exists() or any(any((ROOT / folder).rglob(name)) for folder in SOURCE_FOLDERS)

    def runs(module):
        path = ROOT / module.replace(".", "/")
        return path.with_suffix(".py").exists() or (path / "__main__.py").exists()

    return [
        *(path for path in paths if not (ROOT / path).exists()),
        *(name for name in names if not is_anywhere(name)),
        *(module for module in modules if not runs(module)),
    ]


def test_every_setting_is_documented_and_no_other():
    assert set(re.findall(r"HOLDFAST_[A-Z_]+", (ROOT / "docs/settings.md").read_text())) == VARIABLES
    assert set(re.findall(r"HOLDFAST_[A-Z_]+", MANUAL)) == VARIABLES


def test_every_command_is_documented():
    page = (ROOT / "docs/commands.md").read_text()
    assert [name for name in COMMANDS if f"`holdfast {name}" not in page] == []


def test_every_route_is_documented():
    from console.api.root import api

    paths = api.get_openapi_schema(path_prefix="")["paths"]
    routes = [f"{method.upper()} {path.lstrip('/')}" for path, methods in paths.items() for method in methods]
    manual = re.sub(r"\{\w+\}", "{}", MANUAL)
    assert [route for route in routes if f"`{re.sub(r'[{][a-z_]+[}]', '{}', route)}" not in manual] == []


@each_page
def test_links_lead_to_files_and_headings(page):
    assert broken_links(page) == []


@each_page
def test_source_paths_exist(page):
    assert missing_sources(page.read_text()) == []


def test_pages_that_the_code_names_exist():
    files = [ROOT / "docker-compose.yml", ROOT / "Dockerfile"]
    files += [
        file
        for folder in SOURCE_FOLDERS
        for file in (ROOT / folder).rglob("*")
        if file.is_file() and file.suffix in ("", ".py", ".md", ".html", ".yml", ".sql")
        if "node_modules" not in file.parts
    ]
    named = {name for file in files for name in re.findall(PAGE_NAME, file.read_text(errors="replace"))}
    assert "docs/settings.md" in named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_checks_notice_what_is_broken(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "## The `topic` profile\n```\n# A comment\n```\n"
        "[a](#the-topic-profile) [b](page.md#a-comment) [c](gone.md) [d](#gone)"
    )
    assert broken_links(page) == ["page.md#a-comment", "gone.md", "#gone"]
    text = "`memory/db.py`, `memory/gone/`, `db.py`, `gone.py`, python -m benchmarks.gone, python -m tests.on_postgres"
    assert missing_sources(text) == ["memory/gone/", "gone.py", "benchmarks.gone"]


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []
