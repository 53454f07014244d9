"""Finds the repository of a worktree that has been removed, by what git still knows of it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memory.projects.repository import Repository, repository_at, text_of_file

# Every repository has one of these, so a folder of that name is no evidence.
TRUNKS = {"main", "master", "trunk", "develop", "dev"}
BRANCH_IN_A_LOG = re.compile(r"refs/heads/(\S+)|\tmerge (\S+):|\tcheckout: moving from (\S+) to (\S+)")


def repository_of_removed(folder: Path) -> Repository | None:
    """The one repository nearby that lists `folder` as a worktree, or has the branch that it is named after.

    A like name alone is not enough: `api-docs` may have been a project of its own beside `api`.
    """
    existing = next(parent for parent in folder.parents if os.path.isdir(parent))
    nearby = {found.git_directory: found for found in _repositories_near(existing)}.values()
    listing = [found for found in nearby if any(map(folder.is_relative_to, _listed_worktrees(found)))]
    owners = listing or [found for found in nearby if _is_named_after_a_branch(folder, found)]
    return owners[0] if len(owners) == 1 else None


def _repositories_near(folder: Path) -> Iterator[Repository]:
    # One level up too, for worktrees that are kept together in a folder such as `api.worktrees`.
    for parent in {folder, folder.parent}:
        with suppress(OSError):
            yield from filter(None, map(repository_at, parent.iterdir()))


def _listed_worktrees(repository: Repository) -> list[Path]:
    """Git lists a folder that was deleted by hand until it is pruned."""
    records = repository.git_directory.glob("worktrees/*/gitdir")
    pointers = ((record, text_of_file(record).strip()) for record in records)
    return [(record.parent / pointer).resolve().parent for record, pointer in pointers if pointer]


def _is_named_after_a_branch(folder: Path, repository: Repository) -> bool:
    """Beside a repository `api`: `login` or `api-login` if it has that branch, and all in `api.worktrees`."""
    if not folder.is_relative_to(repository.root.parent) or folder == repository.root.parent:
        return False
    first, *inner = folder.relative_to(repository.root.parent).parts
    suffix = re.fullmatch(rf"{re.escape(repository.root.name)}[-_.]+(.+)", first)
    names = {first, suffix[1]} if suffix else {first}
    if suffix and suffix[1] in ("worktrees", "wt"):
        return True
    if first.lstrip(".") == "worktrees" and inner[:1] == [repository.root.name]:
        return True
    return not names.isdisjoint(_branch_names(repository.git_directory) - TRUNKS)


def _branch_names(git_directory: Path) -> set[str]:
    """Present branches and merged ones, spelled as folders are: `fix/login` as `fix-login` and `login`."""
    heads = git_directory / "refs" / "heads"
    branches = {path.relative_to(heads).as_posix() for path in heads.rglob("*") if path.is_file()}
    for name in ("packed-refs", "logs/HEAD"):
        for found in BRANCH_IN_A_LOG.findall(text_of_file(git_directory / name)):
            branches.update(filter(None, found))
    return {name for branch in branches for name in (branch.replace("/", "-"), branch.rpartition("/")[2])}
