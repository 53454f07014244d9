"""Names the space of a project and the space of the person at the keyboard."""

import getpass
import hashlib
import os
import re
from pathlib import Path

from memory.projects.repository import repository_of

URL_REMOTE = re.compile(
    r"(?!file:)[\w+.-]+://(?:[^/]*@)?(?P<host>\[.*?\]|[^/:]+)(?::\d*)?/(?P<path>[^?#]+).*"
)
SCP_REMOTE = re.compile(r"(?!file:)(?:[^/]*@)?(?P<host>[^/:]{2,}):(?P<path>.+)")
PLAIN_SEGMENT = re.compile(r"[a-z0-9][a-z0-9._-]*")
LONGEST_READABLE_NAME = 100


def current_space(folder: Path | str = ".") -> str:
    """The space of a command that runs in `folder`: HOLDFAST_SPACE, else the folder's own."""
    return os.environ.get("HOLDFAST_SPACE") or project_space(folder)


def project_space(folder: Path | str) -> str:
    """Named by the repository's override, remote or path, else by the folder's path. It need not exist."""
    folder = Path(folder).resolve()
    repository = repository_of(folder)
    if repository is None and not os.path.exists(folder):
        from memory.projects.worktrees import repository_of_removed  # Hooks hardly ever need it.

        repository = repository_of_removed(folder)
    if repository is None:
        return _local_space(folder)
    if chosen := repository.config.get("holdfast.space"):
        return chosen
    if repository.remote is None:
        return _local_space(repository.root)
    return _remote_space(repository.remote, repository.root)


def is_stray(folder: str, space: str) -> bool:
    """Whether `space` is named after the path of a folder that is gone, for want of its repository."""
    return space.startswith("project/local/") and (
        space == _local_space(Path(folder).resolve()) and not os.path.exists(folder)
    )


def person_space() -> str | None:
    """HOLDFAST_PERSON_SPACE, else `user/<login>`. Setting the variable to nothing switches it off."""
    if (chosen := os.environ.get("HOLDFAST_PERSON_SPACE")) is not None:
        return chosen or None
    try:
        login = getpass.getuser().lower()
    except (KeyError, OSError):  # A container can run under a user id that has no name.
        login = "me"
    return f"user/{login if PLAIN_SEGMENT.fullmatch(login) else _fingerprinted(login, login)}"


def spaces_beside(space: str) -> list[str]:
    """The spaces that join a recall in `space`."""
    person = person_space()
    return [person] if person and person != space else []


def _remote_space(remote: str, root: Path) -> str:
    address = URL_REMOTE.fullmatch(remote) or SCP_REMOTE.fullmatch(remote)
    if address is None:
        origin = (root / remote.removeprefix("file://")).resolve()
        return _local_space(origin.parent if origin.name == ".git" else origin)
    # Scheme, credentials and port are left out, so that clones over SSH and HTTPS agree.
    name = f"{address['host']}/{address['path'].strip('/')}".lower().removesuffix(".git")
    segments = name.split("/")
    if len(name) <= LONGEST_READABLE_NAME and all(map(PLAIN_SEGMENT.fullmatch, segments)):
        return f"project/{name}"
    return f"project/remote/{_fingerprinted(segments[-1], name)}"


def _local_space(path: Path) -> str:
    return f"project/local/{_fingerprinted(path.name, str(path))}"


def _fingerprinted(label: str, identity: str) -> str:
    """A readable label, and a digest that keeps apart two things which the label would confuse."""
    readable = re.sub(r"[^a-z0-9]+", "-", label.lower())[:40].strip("-")
    digest = hashlib.sha256(os.fsencode(identity)).hexdigest()[:12]
    return f"{readable}-{digest}" if readable else digest
