"""The map at 100,000 memories, beside the same at 1,000, and the job's cost when idle.

    python -m benchmarks.map.scale LOCOMO_JSON

It works in a temporary home, with the embedding model in HOLDFAST_MODELS_DIR or a fresh download,
and needs Playwright with a `chromium` on the PATH.
"""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
from playwright.sync_api import Page, sync_playwright

from holdfast.server.boot import open_store

BASELINE = 1000
IDLE_SPACES = 10_000
LOADS = 3
READY = "#map[aria-busy=false]"


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def drain() -> None:
    from memory.map import jobs

    while jobs.lay_out():
        pass


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def family_cpu_seconds() -> float:
    """Of the server and the browser together, which other work on the machine changes less than the clock."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def build(locomo: Path, sizes: list[int]) -> None:
    from benchmarks.map.crowd import Crowd
    from benchmarks.map.neighbourhood import read_turns
    from memory.embedding import embedder
    from memory.index import snapshots
    from memory.models import Space

    status = embedder.prepare()
    if (model := embedder.current()) is None:
        raise SystemExit(status.message)
    crowd = Crowd(read_turns(locomo), model)
    for size in sizes:
        crowd.add(f"crowd-{size}", range(size))
        # Or the server's own warming would compete with the browser.
        snapshots.fold(Space.objects.get(name=f"crowd-{size}"))


def lay_out(size: int) -> None:
    from memory.intake.drafts import Draft
    from memory.intake.remember import remember
    from memory.map import layout, store
    from memory.models import Space

    space = Space.objects.get(name=f"crowd-{size}")
    # Only this space is owed a layout.
    for other in Space.objects.filter(spacemap=None):
        store.create(other)
        layout.postpone(other, timedelta(hours=1))
    store.discard(space.id)
    before = cpu_seconds()
    seconds = timed(drain)
    cpu = cpu_seconds() - before
    remember(f"crowd-{size}", Draft(f"The puppy went to the vet at {time.ctime()}."), lane="chat")
    print(f"{size:>7,}: layout {seconds:.1f} s ({cpu:.1f} s of CPU), one more placed in {timed(drain):.2f} s")


def idle() -> None:
    from memory.map.layout import wanted_basis
    from memory.models import Space, SpaceMap

    few = statistics.median(timed(drain) for _ in range(50))
    spaces = Space.objects.bulk_create(Space(name=f"user/{n}", generation=1) for n in range(IDLE_SPACES))
    basis = wanted_basis()
    SpaceMap.objects.bulk_create(
        SpaceMap(space=space, generation=1, layout=1, basis=basis) for space in spaces
    )
    many = statistics.median(timed(drain) for _ in range(50))
    Space.objects.filter(name__startswith="user/").delete()
    print(f"An idle round: {few * 1000:.1f} ms, and {many * 1000:.1f} ms with {IDLE_SPACES:,} more spaces")


def is_ready(home: Path) -> bool:
    try:
        with build_opener(ProxyHandler({})).open(f"{(home / 'url').read_text().strip()}/readyz"):
            return True
    except (OSError, ValueError):
        return False


@contextmanager
def signed_in(home: Path) -> Iterator[tuple[Page, str]]:
    from holdfast.server.embedded import sign_in_link

    (home / "url").unlink(missing_ok=True)
    command = [sys.executable, "-m", "holdfast", "up", "--port", "0", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server, sync_playwright() as playwright:
        try:
            while not is_ready(home):
                if server.poll() is not None:
                    raise SystemExit("The server did not start.")
                time.sleep(0.2)
            flags = ["--enable-unsafe-swiftshader", "--disable-background-networking"]
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.set_default_timeout(300_000)
            # Playwright runs an event loop in this thread, and Django takes that for asynchronous code.
            os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
            page.goto(sign_in_link())
            yield page, (home / "url").read_text().strip()
        finally:
            server.terminate()


def load(page: Page, address: str) -> None:
    """Until the points are drawn and named, and the browser has painted that."""
    page.goto(address, wait_until="commit")
    page.wait_for_selector(READY)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def open_memory(page: Page) -> None:
    label = page.locator(".map-labels .major.placed").first.bounding_box()
    assert label is not None
    page.mouse.click(label["x"] + label["width"] / 2, label["y"] + label["height"] / 2)
    page.wait_for_selector("#memory-panel")


def browse(home: Path, sizes: list[int]) -> None:
    with signed_in(home) as (page, url):
        for size in sizes:
            points = len(page.request.get(f"{url}/map/points/?space=crowd-{size}").body())
            before = family_cpu_seconds()
            loads = [timed(partial(load, page, f"{url}/map/?space=crowd-{size}")) for _ in range(LOADS)]
            cpu = (family_cpu_seconds() - before) / LOADS
            drawn = page.evaluate(
                "document.querySelector('.map-plot').data.reduce((n, t) => n + t.x.length, 0)"
            )
            print(
                f"{size:>7,}: {drawn:,} drawn, {points / 1e6:.2f} MB, interactive in {statistics.median(loads):.2f} s"
                f" (first {loads[0]:.2f} s, mean CPU {cpu:.2f} s),"
                f" panel in {timed(partial(open_memory, page)):.2f} s"
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the store")
    parser.add_argument("--only", choices=["build", "job", "browser"], help="one step, on a kept store")
    options = parser.parse_args()
    sizes = [BASELINE, options.size]

    with tempfile.TemporaryDirectory() as temporary:
        home = options.keep or Path(temporary)
        for name in [name for name in os.environ if name.startswith("HOLDFAST_")]:
            if name != "HOLDFAST_MODELS_DIR":
                del os.environ[name]
        os.environ["HOLDFAST_HOME"] = str(home)
        open_store()
        if options.only in (None, "build"):
            build(options.locomo, sizes)
        if options.only in (None, "job"):
            for size in sizes:
                lay_out(size)
            idle()
        if options.only in (None, "browser"):
            browse(home, sizes)


if __name__ == "__main__":
    main()
