"""A file whose format has been told, with the records that its reader will give."""

from collections.abc import Iterator
from typing import NamedTuple

from memory.formats.records import Record, RefusedFile, Skipped, Unreadable
from memory.formats.sources import SourceFile

MARKDOWN_SUFFIXES = (".md", ".markdown")
TABLE_SUFFIXES = (".csv", ".tsv")


class ParsedFile(NamedTuple):
    format: str  # "" if the file was not recognised
    records: Iterator[Record]
    lane: str = "import"
    forks: bool = False  # other conversations may hold copies of its messages, under the same ids
    edited: bool = False  # its owner goes on editing it, so `--sync` follows it
    name: str = ""  # as shown to the user
    source: SourceFile | None = None
    followed_as: str = ""  # the absolute path of a file whose lines a later `--sync` looks for
    refers_to: tuple[str, ...] = ()  # the names of files beside it that belong to it


def unparsed(cause: Skipped | Unreadable | RefusedFile) -> ParsedFile:
    return ParsedFile("", iter([cause]))


def unknown(source: SourceFile, cause: str) -> ParsedFile:
    # Exports and tools' folders hold many files that are nobody's memory.
    expected = source.named or source.suffix in (*TABLE_SUFFIXES, *MARKDOWN_SUFFIXES)
    return unparsed(RefusedFile(cause) if expected else Skipped("files in no known format"))
