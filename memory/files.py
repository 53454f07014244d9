"""Files that no reader ever sees half written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO


@contextmanager
def replacing(path: Path, *, overwrite: bool = True) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that takes the name `path` once it is whole and on disk."""
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as draft:
        try:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            (os.replace if overwrite else os.link)(draft.name, path)
        finally:
            Path(draft.name).unlink(missing_ok=True)
