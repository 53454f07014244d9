"""`holdfast import` against a real server, beside another checkout: until found by words, and until all is done."""

import json
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.agents import server as servers
from benchmarks.speed.corpus import Turn
from benchmarks.speed.figures import RUNS, Figure, median
from benchmarks.speed.home import ROOT

SPACE = "imported"
PER_RUN = 1000
# Until each job has loaded its code, which it does once in the life of a server.
SETTLING_SECONDS = 8


def throughput(turns: Sequence[Turn], baseline: Path | None) -> Iterator[Figure]:
    """The other checkout runs in this environment, so its folder must hold any dependency that is not here."""
    ours: list[float] = []
    theirs: list[float] = []
    for start in range(0, RUNS * PER_RUN, PER_RUN):
        ours.append(_rates(ROOT, turns[start : start + PER_RUN])[1])
        if baseline:
            theirs.append(_rates(baseline, turns[start : start + PER_RUN])[1])
    beside, met = "no baseline was run", None
    if baseline:
        ratio = median([own / other for own, other in zip(ours, theirs, strict=True)])
        beside, met = f"{baseline.name}: {median(theirs):.0f} (ratio {ratio:.2f})", ratio >= 3
    yield Figure(
        "import until fully recallable", f"{median(ours):.0f} messages a second", beside, "≥ 3 x", met
    )
    by_words = _rates(ROOT, turns, only_words=True)[0]
    what = f"import of {len(turns):,} until found by words"
    yield Figure(what, f"{by_words:.0f} messages a second", "", "≥ 1,000", by_words >= 1000)


def _rates(checkout: Path, turns: Sequence[Turn], only_words: bool = False) -> tuple[float, float]:
    # Each with the weights that it fetches by itself.
    models = {} if checkout == ROOT else {"HOLDFAST_MODELS_DIR": str(checkout / "models")}
    with servers.running(PYTHONPATH=f"{checkout}:{checkout / 'client'}", **models) as server:
        server.api.capture("warm-up", "c", [{"role": "user", "content": "The workers load their model."}])
        _until_promoted(server, "warm-up")
        time.sleep(SETTLING_SECONDS)
        file = server.folder / "turns.jsonl"
        lines = (
            {"role": "user", "name": turn.speaker, "content": turn.text, "conversation": turn.conversation}
            for turn in turns
        )
        file.write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
        started = time.monotonic()
        command = [servers.HOLDFAST, "import", str(file), "--space", SPACE]
        with subprocess.Popen(command, env=server.environment, stdout=subprocess.DEVNULL) as importing:
            # The command itself goes on to wait for the vectors.
            while not _is_found_by_words(server, turns) and importing.poll() is None:
                time.sleep(0.25)
            _until_promoted(server, SPACE)
            by_words = time.monotonic() - started
        if importing.returncode:
            raise SystemExit("The import failed.")
        if not only_words and (
            server.api.flush(SPACE, timeout=600).pending
            or server.api.recall(SPACE, turns[-1].text).raw["notices"]
        ):
            raise SystemExit("The import did not become fully recallable.")
        return len(turns) / by_words, len(turns) / (time.monotonic() - started)


def _is_found_by_words(server: servers.Server, turns: Sequence[Turn]) -> bool:
    space = server.api.request("GET", "status", params={"space": SPACE})["space"]
    if not space or space["pending"] or space["conversations"] < len({turn.conversation for turn in turns}):
        return False
    found = server.api.recall(SPACE, turns[-1].text, profile="answer").raw["items"]
    return any(item["text"] in turns[-1].text for item in found)


def _until_promoted(server: servers.Server, space: str) -> None:
    while server.api.request("GET", "status", params={"space": space})["space"]["pending"]:
        time.sleep(0.25)
