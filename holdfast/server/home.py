"""Small private files in HOLDFAST_HOME."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def write_private(path: Path, text: str, *, overwrite: bool = True) -> None:
    """Write a file that only its owner can read, and that no reader ever sees half written."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        if overwrite:
            os.replace(draft, path)
        else:
            with suppress(FileExistsError):
                os.link(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def secret_key(home: Path) -> str:
    """The installation's own key. Processes that start together agree on the first one written."""
    path = home / "secret-key"
    if not path.exists():
        write_private(path, secrets.token_urlsafe(50), overwrite=False)
    return path.read_text(encoding="utf-8").strip()
