"""Precision and recall: of telling a request, beside two baselines, and of what a request takes out of recall."""

from collections.abc import Callable, Sequence
from pathlib import Path

import yaml

from benchmarks.speed import corpus
from memory.embedding import embedder
from memory.embedding.probes import SentenceKind, examples
from memory.flush import flush
from memory.forgetting import requests
from memory.intake.capture import Incoming, capture
from memory.intake.forget_requests import requests_in
from memory.models import ForgetRequest, Memory, State
from memory.predicates.forgetting import candidates, is_request

DATA = Path(__file__).parents[1] / "data" / "forget_requests"
SPACE = "subjects"


def labelled(part: str) -> list[tuple[bool, str]]:
    lines = (line.split("\t") for line in (DATA / f"{part}.tsv").read_text(encoding="utf-8").splitlines())
    return [(label == "request", text) for label, text in lines]


def by_wording(text: str) -> bool:
    return any(is_request(asked, None) for asked in candidates(text))


def by_classifier(text: str) -> bool:
    model = embedder.current()
    assert model is not None
    return bool(model.probes.kinds(model.embed([text]), [text])[0].argmax() == SentenceKind.FORGET)


JUDGES: dict[str, Callable[[str], object]] = {
    "Holdfast": requests_in,
    "Holdfast without an embedder": by_wording,
    "the classifier alone": by_classifier,
    "any text with “forget”": lambda text: "forget" in text.lower(),
}


def report(parts: Sequence[str], show_errors: bool, locomo: Path | None) -> None:
    if not (status := embedder.prepare()).ready:
        raise SystemExit(status.message)
    print("| part | | precision | recall |\n|---|---|---|---|")
    for part in parts:
        for name, judge in JUDGES.items():
            verdicts = [(wanted, bool(judge(text)), text) for wanted, text in labelled(part)]
            wanted, found = ({each[2] for each in verdicts if each[column]} for column in (0, 1))
            _row(part, name, wanted, found, show_errors and part == "tuning" and name.startswith("Holdfast"))
    _subjects(parts, show_errors)
    others = examples("kinds")["forget"]
    print(
        f"\nBy wording alone: {sum(map(by_wording, others))} of the classifier's {len(others)} examples of requests."
    )
    if locomo:
        turns = corpus.read(locomo)[0]
        print(
            f"Requests found in LoCoMo's {len(turns):,} turns: {sum(bool(requests_in(t.text)) for t in turns)}."
        )


def _subjects(parts: Sequence[str], show_errors: bool) -> None:
    data = yaml.safe_load((DATA / "subjects.yaml").read_text(encoding="utf-8"))
    for topic, exchanges in data["exchanges"].items():
        for number, (said, reply) in enumerate(exchanges):
            capture(
                SPACE,
                f"{topic} {number}",
                [Incoming("user", said), Incoming("assistant", reply)],
                lane="chat",
            )
    for part in parts:
        wanted, found = set(), set()
        for asked, topic in data[part].items():
            capture(SPACE, asked, [Incoming("user", asked)], lane="chat")
            flush(SPACE, wait=True, timeout=60)
            gone = Memory.objects.filter(state=State.RETIRED).exclude(text=asked)
            wanted |= {f"{topic}: {text}" for exchange in data["exchanges"][topic] for text in exchange}
            found |= {f"{topic}: {memory.text}" for memory in gone}
            for request in ForgetRequest.objects.all():
                requests.erase(request, [each.id for each in Memory.objects.filter(text=asked)], "benchmark")
        _row(part, "memories taken out of recall", wanted, found, show_errors and part == "tuning")


def _row(part: str, name: str, wanted: set[str], found: set[str], show_errors: bool) -> None:
    right = len(wanted & found)
    shares = (f"{right} of {len(whole)} ({right / max(len(whole), 1):.0%})" for whole in (found, wanted))
    print(f"| {part.replace('_', ' ')} | {name} | {' | '.join(shares)} |")
    for text in sorted(wanted ^ found) if show_errors else ():
        print(f"    {'missed' if text in wanted else 'wrong'}: {text}")
