import os
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from memory.map.isolation import ChildFailed, run_in_subprocess


def layout_children(pid):
    return [child for child in psutil.Process(pid).children() if "memory.map.isolation" in child.cmdline()]


def test_long_work_runs_at_low_priority():
    assert run_in_subprocess(partial(os.nice, 0), lambda: None) > os.nice(0)


def test_a_child_that_fails_is_an_error_and_not_an_empty_result():
    with pytest.raises(ChildFailed, match="status 3"):
        run_in_subprocess(partial(os._exit, 3), lambda: None)


def test_giving_up_ends_the_child():
    def give_up():
        raise TimeoutError

    started = time.monotonic()
    with pytest.raises(TimeoutError):
        run_in_subprocess(partial(time.sleep, 60), give_up)
    assert time.monotonic() - started < 50
    assert not layout_children(os.getpid())


def test_the_child_does_not_outlive_a_killed_worker():
    script = (
        "import functools, time; from memory.map.isolation import run_in_subprocess;"
        "run_in_subprocess(functools.partial(time.sleep, 60), lambda: print('sent', flush=True))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as worker:
        worker.stdout.readline()
        (child,) = layout_children(worker.pid)
        worker.kill()
    deadline = time.monotonic() + 30
    try:
        while child.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
    except psutil.NoSuchProcess:
        pass
