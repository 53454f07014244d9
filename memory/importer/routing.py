"""Which space an imported item goes to."""

import re
from dataclasses import dataclass
from functools import lru_cache

from memory.formats.records import ExportLine, ImportedMessage, Note, digest
from memory.projects.spaces import current_space

_PLAIN_ID = re.compile(r"[\w@+-][\w.@+-]{0,99}")


@dataclass(frozen=True)
class Routing:
    chosen: str | None  # everything goes here, if it is given
    fallback: str  # for what names no folder, user or space

    def space_of(self, record: ImportedMessage | Note | ExportLine) -> str:
        if self.chosen is not None:
            return self.chosen
        if isinstance(record, ExportLine):
            return record.space
        if record.user:
            return _owner_space(record.user)
        return _folder_space(record.folder) or self.fallback


def _owner_space(owner: str) -> str:
    """An id stays one part of the name, and two ids never share a space."""
    kind, _, owner_id = owner.partition("/")
    if _PLAIN_ID.fullmatch(owner_id):
        return owner
    readable = re.sub(r"\W+", "-", owner_id)[:60].strip("-")
    return f"{kind}/{readable}~{digest(owner_id)[:12]}"


@lru_cache(maxsize=4096)
def _folder_space(folder: str) -> str:
    if not folder or not folder.isprintable() or len(folder) > 1024:
        return ""
    # A path from Windows would otherwise be resolved against the folder in which the import runs.
    return current_space(folder if folder.startswith("/") else f"/{folder}")
