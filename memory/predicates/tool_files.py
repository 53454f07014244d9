"""Which paths and sizes the files of Anthropic's memory tool may have."""

from memory.errors import Invalid, TooLarge
from memory.predicates.validation import checked_name

ROOT = "/memories"
FILE_LENGTH = 100_000
# Rewording every line of a file holds the space's lock for about a millisecond a line.
FILE_LINES = 1_000
# Folders count too.
FILES_PER_SPACE = 1_000


def checked_path(path: str, field: str = "path") -> str:
    """As it is stored: with no empty or `.` step, and no slash at its end."""
    steps = [step for step in checked_name(path, field).split("/") if step not in ("", ".")]
    if not path.startswith("/") or steps[:1] != [ROOT[1:]] or ".." in steps:
        raise Invalid(field, f"must be {ROOT} or lie under it, with no `..`")
    if not path.isprintable():
        raise Invalid(field, "must not hold control characters")
    return "/" + "/".join(steps)


def check_file_size(text: str) -> None:
    if len(text) > FILE_LENGTH or text.count("\n") > FILE_LINES:
        raise TooLarge(f"A file holds at most {FILE_LENGTH:,} characters and {FILE_LINES:,} lines. Split it.")


def check_file_count(count: int) -> None:
    if count > FILES_PER_SPACE:
        raise TooLarge(f"A space holds at most {FILES_PER_SPACE:,} files and folders. Delete or merge some.")
