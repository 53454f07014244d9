"""Runs a long computation in a process of its own, on one core and at the lowest priority.

A thread could do neither: it would compete with flushes for the interpreter, and could not be stopped.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

Result = TypeVar("Result")

_NICENESS = 19
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
_TICK_SECONDS = 1.0


class ChildFailed(RuntimeError):
    pass


def run_in_subprocess(work: Callable[[], Result], meanwhile: Callable[[], None]) -> Result:
    """The result of `work`, which pickles. `meanwhile` is called each second, and may raise to stop it."""
    # A file with no name: the result holds words of memories, and must not outlive a crash.
    with tempfile.TemporaryFile() as answer:
        child = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=answer,
            cwd=Path(__file__).parents[2],
            env=os.environ | _ONE_THREAD,
        )
        assert child.stdin is not None
        try:
            # If the pipe breaks, the child has died, and its status says so below.
            with suppress(BrokenPipeError):
                pickle.dump(work, child.stdin, pickle.HIGHEST_PROTOCOL)
                child.stdin.flush()
            while child.poll() is None:
                meanwhile()
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_TICK_SECONDS)
        finally:
            child.kill()
            child.wait()
            with suppress(BrokenPipeError):
                child.stdin.close()
        if child.returncode:
            raise ChildFailed(f"The map's layout process ended with status {child.returncode}.")
        answer.seek(0)
        return cast(Result, pickle.load(answer))


def _end_with_parent() -> None:
    """The parent holds our input open for as long as it lives."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _main() -> None:
    os.nice(_NICENESS)
    answer, sys.stdout = sys.stdout.buffer, sys.stderr
    work = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    pickle.dump(work(), answer)
    answer.flush()


if __name__ == "__main__":
    # Ctrl-C reaches the whole process group, and the parent has the last word on it.
    with suppress(KeyboardInterrupt):
        _main()
