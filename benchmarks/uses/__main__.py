"""Precision and recall of the estimate of use, beside "shares any word that the prompt lacks".

    python -m benchmarks.uses LOCOMO_JSON MTRAG_JSONL [--half first|second]

It needs no model. Each block is filled with the passages that share most words with the prompt.
"""

import argparse
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from memory.index.terms import terms
from memory.receipts.estimate import drawn_on

BLOCK = 6
Estimator = Callable[[str, str, Mapping[int, str]], set[int]]


class LabelledReply(NamedTuple):
    prompt: str
    reply: str
    shown: dict[int, str]
    used: set[int]


class Passages:
    def __init__(self, texts: list[str]) -> None:
        self.texts, self._words = texts, [set(terms(text)) for text in texts]
        self._counts = Counter(word for words in self._words for word in words)

    def nearest(self, prompt: str, without: set[int], count: int) -> dict[int, str]:
        asked, size = set(terms(prompt)), len(self.texts)
        scores = {
            key: sum(math.log(size / self._counts[word]) for word in sorted(words & asked))
            for key, words in enumerate(self._words)
            if key not in without
        }
        return {key: self.texts[key] for key in sorted(scores, key=lambda key: -scores[key])[:count]}


def locomo(path: Path, half: int) -> Iterator[LabelledReply]:
    """The answer is the reply, and drew on its evidence. Each is also shown a block without that evidence."""
    for sample in json.loads(path.read_text())[5 * half : 5 * half + 5]:
        said = [turn for part in sample["conversation"].values() if isinstance(part, list) for turn in part]
        places = {turn["dia_id"]: place for place, turn in enumerate(said)}
        passages = Passages([turn["text"] for turn in said])
        for item in sample["qa"]:
            used = {places[key] for key in item.get("evidence", ()) if key in places}
            if used and "answer" in item:
                others = passages.nearest(item["question"], used, BLOCK)
                block = dict(list(others.items())[: max(BLOCK - len(used), 0)])
                block |= {key: passages.texts[key] for key in used}
                yield LabelledReply(item["question"], str(item["answer"]), dict(sorted(block.items())), used)
                yield LabelledReply(item["question"], str(item["answer"]), others, set())


def mtrag(path: Path, half: int) -> Iterator[LabelledReply]:
    """The answers' sources are not in the file, so one sentence of an answer stands for the memory it drew on.

    That makes recall an upper bound. The others are answers of other conversations, which it cannot have used.
    """
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    rows = [row for row in rows if row["collection"] == ("fiqa", "govt")[half]]
    passages = Passages([row["answer"] for row in rows])
    openers = [row["before"][0]["content"] if row["before"] else row["turn"] for row in rows]
    for place, row in enumerate(rows):
        own = {key for key, opener in enumerate(openers) if opener == openers[place]}
        prompt = "\n".join([*(said["content"] for said in row["before"][-5:]), row["turn"]])
        others = passages.nearest(row["turn"], own, BLOCK)
        sentences = re.split(r"(?<=[.!?])\s+", row["answer"])
        block = dict(list(others.items())[:-1]) | {place: sentences[len(sentences) // 2]}
        yield LabelledReply(prompt, row["answer"], dict(sorted(block.items())), {place})
        yield LabelledReply(prompt, row["answer"], others, set())


def any_new_word(reply: str, prompt: str, shown: Mapping[int, str]) -> set[int]:
    new = set(terms(reply)) - set(terms(prompt))
    return {key for key, text in shown.items() if new.intersection(terms(text))}


def figures(estimator: Estimator, cases: list[LabelledReply]) -> str:
    marked = [(estimator(case.reply, case.prompt, case.shown), case.used) for case in cases]
    right = sum(len(found & used) for found, used in marked)
    fed, unfed = ([bool(found) for found, used in marked if bool(used) is kind] for kind in (True, False))
    return (
        f"precision {right / max(sum(len(found) for found, _ in marked), 1):.2f}  "
        f"recall {right / sum(len(used) for _, used in marked):.2f}  "
        f"turns seen to use {sum(fed) / len(fed):.2f}  false alarms {sum(unfed) / len(unfed):.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("mtrag", type=Path)
    parser.add_argument(
        "--half", choices=("first", "second"), default="second", help="Tune on the first only."
    )
    given = parser.parse_args()
    half = int(given.half == "second")
    for name, cases in (
        ("LoCoMo", list(locomo(given.locomo, half))),
        ("MTRAG", list(mtrag(given.mtrag, half))),
    ):
        print(f"{name}, {len(cases) // 2} replies")
        for estimator in (drawn_on, any_new_word):
            print(f"  {estimator.__name__:13} {figures(estimator, cases)}")


if __name__ == "__main__":
    main()
