"""Everything under some paths, as one stream of records."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memory.formats import recognise, sources
from memory.formats.dates import DateOrder
from memory.formats.recognise import ParsedFile
from memory.formats.records import Record
from memory.formats.sources import SourceFile


class File(NamedTuple):
    name: str
    reading: ParsedFile
    source: SourceFile | None = None
    followed_as: str = ""  # the absolute path of a file whose lines a later `--sync` looks for


def records_under(path: Path, order: DateOrder | None, shown_as: str = "") -> Iterator[tuple[File, Record]]:
    for name, found in sources.find(path, shown_as):
        if not isinstance(found, SourceFile):
            yield File(name, ParsedFile("", iter(()))), found
            continue
        reading = recognise.read(found, order)
        followed = (
            reading.edited and not shown_as and found.path is not None and found.path.is_relative_to(path)
        )
        file = File(name, reading, found, followed_path(path, found.path) if followed and found.path else "")
        yield from ((file, record) for record in reading.records)


def followed_path(root: Path, path: Path) -> str:
    """A file by its place under the root, even where it is a link to somewhere else."""
    return str(root.resolve() / path.relative_to(root)).encode(errors="replace").decode()
