"""Reads files as the importer does, with no server."""

import io
import zipfile
from pathlib import Path

from memory.formats.blocks import text_of
from memory.formats.recognise import records_under
from memory.formats.records import ImportedMessage, Note, RefusedFile, Unreadable

FIXTURES = Path(__file__).parent / "fixtures"
FILES = sorted(path for path in FIXTURES.rglob("*") if path.is_file())


def records_in(path, order=None):
    return [record for _, record in records_under(path, order)]


def only(kind, records):
    return [record for record in records if isinstance(record, kind)]


def texts(records):
    said = (
        r.text if isinstance(r, Note) else text_of(r.content) for r in only(Note | ImportedMessage, records)
    )
    return [text for text in said if text]


def flaws(records):
    return [(getattr(record, "line", 0), record.cause) for record in only(Unreadable | RefusedFile, records)]


def written(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
