"""The manual names everything that is public, and its links lead somewhere."""

import re

import pytest

from holdfast.cli import COMMANDS
from holdfast.server.options import VARIABLES
from tests.support.environment import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def test_every_setting_is_documented_and_no_other():
    assert (
        set(re.findall(r"HOLDFAST_[A-Z_]+", (ROOT / "docs/reference/settings.md").read_text())) == VARIABLES
    )
    assert set(re.findall(r"HOLDFAST_[A-Z_]+", MANUAL)) == VARIABLES


def test_every_command_is_documented():
    page = (ROOT / "docs/reference/commands.md").read_text()
    assert [name for name in COMMANDS if f"`holdfast {name}" not in page] == []


def test_every_route_is_documented():
    from console.api.root import api

    paths = api.get_openapi_schema(path_prefix="")["paths"]
    routes = [f"{method.upper()} {path.lstrip('/')}" for path, methods in paths.items() for method in methods]
    manual = re.sub(r"\{\w+\}", "{}", MANUAL)
    assert [route for route in routes if f"`{re.sub(r'[{][a-z_]+[}]', '{}', route)}" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    targets = re.findall(
        r"\]\((?!https?:|#)([^)#\s]+)", re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    )
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []
