"""The product's settings in a temporary home, with none of the developer's own."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from tests.support.environment import isolate

_root = Path(tempfile.mkdtemp(prefix="holdfast-tests-"))
atexit.register(shutil.rmtree, _root, ignore_errors=True)
isolate(os.environ, _root)

from holdfast.settings import *  # noqa: E402, F403
from holdfast.settings import DATABASES  # noqa: E402

# On files, as in production: an in-memory database has neither WAL nor locks.
for _database in DATABASES.values():
    _name = _database["NAME"]
    _database["TEST"] = {
        "NAME": str(_name) if isinstance(_name, Path) else f"test_{os.getpid()}",
        "DEPENDENCIES": [],
    }
