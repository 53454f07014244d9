"""Finds a folder's git repository by reading its files: git may be absent, and is slow to start."""

import re
from pathlib import Path
from typing import NamedTuple

SECTION = re.compile(r'\[\s*([\w.-]+)(?:\s+"(.*)")?\s*\]')
ENTRY = re.compile(r'([\w-]+)\s*=\s*(?:"(.*?)"|([^#;]*))')


class Repository(NamedTuple):
    git_directory: Path
    """The one that all worktrees share."""
    config: dict[str, str]

    @property
    def root(self) -> Path:
        return self.git_directory.parent if self.git_directory.name == ".git" else self.git_directory

    @property
    def remote(self) -> str | None:
        """The address of `origin`, else of the first remote."""
        addresses = (value for key, value in self.config.items() if re.fullmatch(r"remote\..+\.url", key))
        return self.config.get("remote.origin.url") or next(addresses, None)


def repository_of(folder: Path) -> Repository | None:
    home = Path.home().resolve()
    for candidate in (folder, *folder.parents):
        # A repository of dotfiles in the home folder must not join every project below it into one.
        if candidate == home and folder != home:
            return None
        if repository := repository_at(candidate):
            return repository
    return None


def repository_at(folder: Path) -> Repository | None:
    """The repository of which `folder` is a checkout's top."""
    git_directory = _git_directory(folder / ".git")
    if git_directory is None:
        return None
    return Repository(git_directory, _parse_config(text_of_file(git_directory / "config")))


def _git_directory(marker: Path) -> Path | None:
    if pointer := text_of_file(marker):  # In a worktree or a submodule, .git is a file that points elsewhere.
        marker = marker.parent / pointer.removeprefix("gitdir:").strip()
        if not text_of_file(marker / "HEAD") and marker.parent.name == "worktrees":
            return marker.parent.parent.resolve()
    if not text_of_file(marker / "HEAD"):
        return None
    return (marker / text_of_file(marker / "commondir").strip()).resolve()


def text_of_file(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError):
        return ""


def _parse_config(text: str) -> dict[str, str]:
    config: dict[str, str] = {}
    section = ""
    for line in map(str.strip, text.splitlines()):
        if header := SECTION.match(line):
            section = ".".join(filter(None, (header[1].lower(), header[2])))
        elif entry := ENTRY.match(line):
            config.setdefault(f"{section}.{entry[1].lower()}", entry[2] or (entry[3] or "").strip())
    return config
