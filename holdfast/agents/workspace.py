"""Which project an MCP server is for. An editor need not start it in the project's folder."""

import os
from pathlib import Path

from memory.projects.spaces import current_space

# Claude Code and Cursor set these for the programs that they start.
FOLDER_VARIABLES = ("CLAUDE_PROJECT_DIR", "WORKSPACE_FOLDER_PATHS")


def space_and_warning(space: str | None, folder: str | None) -> tuple[str, str]:
    """The space, and a warning if it is no project's."""
    if space is not None:
        return space, ""
    # An editor with no open folder leaves its variable as it was written, or puts nothing in its place.
    named = Path(folder).expanduser() if folder and "${" not in folder else None
    candidates = [*filter(None, [named]), Path(), *_folders_from_variables()]
    project = next(filter(_may_be_a_project, candidates), None)
    space = current_space(project or named or ".")
    if os.environ.get("HOLDFAST_SPACE"):
        return space, ""
    if project is None:
        return space, (
            f"Holdfast was started in {(named or Path()).resolve()}, which is no project, so the memory of "
            f"every project would share the space {space}. Add `--folder PATH` or `--space NAME` to its "
            "entry in the MCP settings."
        )
    if not project.is_dir():
        return space, f"Holdfast's --folder {project} does not exist. It uses the space {space}."
    return space, ""


def _folders_from_variables() -> list[Path]:
    values = (os.environ.get(name, "") for name in FOLDER_VARIABLES)
    folders = (Path(value.partition(",")[0]).expanduser() for value in values if value)
    return [folder for folder in folders if folder.is_dir()]


def _may_be_a_project(folder: Path) -> bool:
    home = Path.home().resolve()
    return folder.resolve() not in (home, *home.parents, home / ".cursor")
