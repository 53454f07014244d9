"""Who uses the server: agents that talk, someone who tidies memory, and an operator in the console."""

import itertools
import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random
from urllib.parse import urlencode

from benchmarks.speed.corpus import Turn
from benchmarks.speed.serving import Client, Refused
from benchmarks.speed.store import SPACE
from memory.credentials import create_login_code

LANE = "load"
TURNS_PER_CONVERSATION = 20
ERASE_EVERY = 12
# An erasure cuts its words out of quotes. What is left of those is found by its words until it is embedded again.
EMBEDDED_AGAIN_SECONDS = 5

# A user is a generator: each step does something, and yields the seconds to wait before the next.
User = Iterator[float]


@dataclass
class Tally:
    """Only appended to, so threads can share it."""

    times: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: list[str] = field(default_factory=list)
    accepted: list[int] = field(default_factory=list)
    # Until when, after each erasure, a recall may say that memories lack their vectors.
    excused_until: list[float] = field(default_factory=lambda: [0.0])

    @contextmanager
    def timing(self, action: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        except Refused as error:
            self.errors.append(str(error))
        else:
            self.times[action].append(1000 * (time.perf_counter() - started))


def agent(api: Client, tally: Tally, seed: int, turns: Sequence[Turn], queries: Sequence[str]) -> User:
    dice = Random(seed)
    for number in itertools.count():
        talk = {
            "space": SPACE,
            "lane": LANE,
            "conversation": f"agent-{seed}-{number // TURNS_PER_CONVERSATION}",
        }
        profile = dice.choices(("live", "answer", "topic"), (17, 2, 1))[0]
        profile = profile if number % TURNS_PER_CONVERSATION else "opening"
        with tally.timing(f"recall, `{profile}`"):
            reply = api.call("POST", "recall", **talk, profile=profile, query=dice.choice(queries))
            is_excused = time.monotonic() < tally.excused_until[-1]
            notices = [
                each for each in reply["notices"] if not (is_excused and "keywords only until" in each)
            ]
            if reply["outcome"] in ("timeout", "error") or notices:
                raise Refused(f"A recall was not whole: {reply['outcome']} {reply['notices']}")
        messages = [
            {"role": role, "content": dice.choice(turns).text, "id": f"{number}-{role}"}
            for role in ("user", "assistant")
        ]
        with tally.timing("capture"):
            tally.accepted.append(api.call("POST", "capture", **talk, messages=messages)["accepted"])
        yield dice.uniform(0.5, 1.5)


def curator(api: Client, tally: Tally, turns: Sequence[Turn]) -> User:
    dice = Random(0)
    for number in itertools.count(1):
        text, note = f"Note {number}: {dice.choice(turns).text}", None
        with tally.timing("remember"):
            note = api.call("POST", "remember", space=SPACE, lane=LANE, text=text)["id"]
        yield 2.5
        if note and number % 2 == 0:
            if erase := number % ERASE_EVERY == 0:
                tally.excused_until.append(math.inf)
            with tally.timing("erase" if erase else "retire"):
                api.call("DELETE", f"memories/{note}?{urlencode({'erase': erase})}")
            if erase:
                tally.excused_until.append(time.monotonic() + EMBEDDED_AGAIN_SECONDS)
            with tally.timing("flush"):
                api.call("POST", "flush", space=SPACE, wait=True)
        yield 2.5


def operator(browser: Client, tally: Tally, queries: Sequence[str]) -> User:
    browser.request("GET", f"/signin/link?code={create_login_code()}", status=302)
    for query in itertools.cycle(queries):
        pages: dict[str, dict[str, str]] = {
            "/": {},
            "/lanes/": {},
            "/receipts/": {},
            "/pipeline/": {},
            "/map/": {},
            "/map/points/": {},
            "/memories/": {"q": max(query.split(), key=len)},
            "/conversations/": {},
            "/entities/": {},
            "/playground/": {"query": query},
            "/spaces/": {},
            "/watch/": {},
        }
        for path, given in pages.items():
            with tally.timing(f"console, `{path}`"):
                browser.request("GET", f"{path}?{urlencode({'space': SPACE, **given})}")
            yield 1.0
