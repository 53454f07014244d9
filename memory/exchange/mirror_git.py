"""Commits the mirror's own files, and leaves everything else in the repository as it is."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from memory.formats.markdown import MIRROR_MARK
from memory.outcomes import Done, Failed, Refused

_SECONDS = 60
_FALLBACK_IDENTITY = ("-c", "user.name=Holdfast", "-c", "user.email=holdfast@localhost")
# Set when we are called from another repository's hook.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


def commit(folder: Path, ours: set[str]) -> Done | Refused | Failed:
    """Goes by what git sees as changed, so a run that was killed before its commit is made up for."""
    if not shutil.which("git"):
        return Refused("no_git")
    try:
        prefix = _git(folder, "rev-parse", "--show-prefix", check=False)
        if "safe.directory" in prefix.stderr:  # It is a repository, but another user's.
            prefix.check_returncode()
        if prefix.returncode:
            return Refused("no_repository")
        paths = _changed(folder, prefix.stdout.removesuffix("\n"), ours)
        if not paths:
            return Refused("nothing_changed")
        listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
        if present := [path for path in paths if path in ours]:
            _git(folder, "add", *listed, paths=present)
        has_identity = _git(folder, "var", "GIT_COMMITTER_IDENT", check=False).returncode == 0
        identity = () if has_identity else _FALLBACK_IDENTITY
        _git(folder, *identity, "commit", "--only", "-m", "Update the memory mirror", *listed, paths=paths)
    except subprocess.CalledProcessError as error:
        return Failed("git", " ".join((error.stderr or error.stdout).split())[:300])
    except subprocess.TimeoutExpired:
        return Failed("git", f"git did not finish in {_SECONDS} seconds")
    return Done()


def _changed(folder: Path, prefix: str, ours: set[str]) -> list[str]:
    status = _git(folder, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
    changed = {line[3:].removeprefix(prefix) for line in status.stdout.split("\0") if line}
    marked = _git(folder, "grep", "-l", "-z", "-F", MIRROR_MARK, "HEAD", "--", ".", check=False)
    once_ours = {name.removeprefix("HEAD:") for name in marked.stdout.split("\0") if name.endswith(".md")}
    removed = {name for name in once_ours if name.count("/") < 2 and not (folder / name).exists()}
    return sorted(changed & (ours | removed))


def _git(
    folder: Path, *arguments: str, paths: Sequence[str] = (), check: bool = True
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["git", "--literal-pathspecs", *arguments],
        cwd=folder,
        env={name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES},
        input="\0".join(paths),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=_SECONDS,
        check=check,
    )
