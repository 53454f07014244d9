import os
import subprocess
import sys

import pytest

from memory.recall.profiles import PROFILES
from tests.recall.pinned_blocks import PINNED
from tests.support.environment import ROOT


@pytest.mark.parametrize("seed", ["0", "1", "4242"])
def test_each_profile_gives_its_pinned_block(embedding_model, tmp_path, seed):
    """After a deliberate change, see pinned_blocks.py for how to pin the new ones."""
    command = [sys.executable, "-m", "tests.recall.pinned_blocks", tmp_path]
    subprocess.run(command, cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed}, check=True, timeout=300)
    for name in PROFILES:
        given, pinned = ((folder / f"{name}.txt").read_bytes().decode() for folder in (tmp_path, PINNED))
        assert given == pinned != "", name
