"""Whether time and memory grow in line with the input, on texts made to trip each pattern.

`python -m benchmarks.growth` prints each step's worst text, and fails if ten times the text costs over 25 times.
"""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any

from memory.predicates.admission import admit, own_words
from memory.predicates.dedup import same_claim
from memory.predicates.passages import cut
from memory.predicates.redaction import clean

SMALL = 20_000
FACTOR = 10
MOST_GROWTH = 25
# Below this, a ratio is the clock's noise.
LEAST_SECONDS = 0.0005
# Each is an opening and what is repeated after it: mostly the start of a pattern that never gets its end.
TEXTS = [
    *(
        ("", unit)
        for unit in ("The ladder is in the garage. ", "a", " ", "\n", "a\n", ". ", "1", "字", "\\", '"')
    ),
    *(
        ("", unit)
        for unit in ("<private>", "</private>", "<private", "<system-reminder>", "<holdfast-memory>")
    ),
    *(
        ("", unit)
        for unit in ("password=", "password is ", 'token="', "Bearer ", "://a:", "sk-", "sk-ant-", "SG.")
    ),
    *(
        ("", unit)
        for unit in ("eyJ", "eyJaaaaaaaaa.", "ghp_", "-----BEGIN PRIVATE KEY-----", "```\n", "{a} ", "{")
    ),
    *(("", unit) for unit in ("a.", "a/", "  at a ", "a::", "=====", "return ", "<holdfast-memory>\n", "[")),
    *(
        ("", unit)
        for unit in ("key", "key ", "pw:", "密码", "password for a ", "token\n", "mysql ", "echo a:", "curl ")
    ),
    *(
        ("", unit)
        for unit in ("a<Private> ", "```\n<private>\n", "<hook_prompt ", "<skill>\n", "</skill>", "key=a1B")
    ),
    ("-----BEGIN PRIVATE KEY-----", " "),
    ("password=", ")"),
    ("You are a helpful assistant.", "\n\nAlways answer."),
    ("password=", "a."),
    ("password=", "A_"),
    ("You are a ", "always "),
    ("Extract ", "return only "),
    ('{"a": ', '"\\'),
    ("a", " "),
]
STEPS: dict[str, Callable[[str], Any]] = {
    "redaction": clean,
    "admission": lambda text: admit(own_words(text)[0]),
    "passages": cut,
    "dedup": lambda text: same_claim(f"{text} {time.time_ns()}", "The fan is on"),
}


def cost(step: Callable[[str], Any], text: str) -> tuple[float, int]:
    """The least CPU seconds of three runs, and the peak of bytes allocated."""
    seconds = []
    for _ in range(3):
        started = time.process_time()
        step(text)
        seconds.append(time.process_time() - started)
    tracemalloc.start()
    step(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return max(min(seconds), LEAST_SECONDS), max(peak, len(text))


def main() -> None:
    print(f"{len(TEXTS)} texts, at {SMALL:,} and {SMALL * FACTOR:,} characters\n")
    print("| step | prose | slowest text | most growth in time | in memory |\n|---|---|---|---|---|")
    too_steep = []
    for name, step in STEPS.items():
        rows = []
        for opening, unit in TEXTS:
            small, large = (
                cost(step, f"{opening}{unit * (size // len(unit))}!") for size in (SMALL, SMALL * FACTOR)
            )
            rows.append((large[0], large[0] / small[0], large[1] / small[1]))
            if max(rows[-1][1:]) > MOST_GROWTH:
                too_steep.append(f"{name}: {opening + unit!r}")
        slowest, in_time, in_memory = map(max, zip(*rows, strict=True))
        print(
            f"| {name} | {rows[0][0] * 1000:.0f} ms | {slowest * 1000:.0f} ms | {in_time:.0f}× | {in_memory:.0f}× |"
        )
    if too_steep:
        raise SystemExit("Too steep:\n" + "\n".join(too_steep))


if __name__ == "__main__":
    main()
