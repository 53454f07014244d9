"""The doctor's look through a store for what today's redaction would have removed, and the remedy."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from memory.db import writing
from memory.health.finding import Finding, Severity
from memory.intake import stored_secrets as in_spaces
from memory.models import InboxEntry, Memory, Message, Question, Refusal, Source, Space
from memory.predicates.redaction import REDACTED, clean
from memory.receipts import stored_secrets as in_receipts
from memory.wording import counted, one_line

KEY = "stored-secrets"
EXAMPLES = 3
EXAMPLE_MARGIN = 40
_NOUNS = {
    Message: "message",
    Memory: "memory",
    InboxEntry: "inbox entry",
    Source: "source",
    Refusal: "refusal",
}


def look() -> list[Finding]:
    """One finding for each space. Its examples are already redacted."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    examples: dict[str, list[str]] = defaultdict(list)
    for space, noun, example in _everywhere():
        counts[space][noun] += 1
        if len(examples[space]) < EXAMPLES and example not in examples[space]:
            examples[space].append(example)
    return [
        Finding(
            KEY,
            Severity.WARNING,
            f"In “{space}”, what looks like a secret is stored in "
            f"{', '.join(counted(count, noun) for noun, count in places.items())}. "
            f"Redacted, it would read: {' '.join(f'“{example}”' for example in examples[space])}",
            "`holdfast doctor --redact` takes it out for good. Change the secrets too: backups still hold them.",
            space=space,
        )
        for space, places in sorted(counts.items())
    ]


def redact() -> str:
    """Says what it did. A purge is then owed."""
    count = in_receipts.redact()
    for question, redacted in _watch_questions():
        with writing():
            count += Question.objects.filter(id=question.id).update(**redacted)
    count += sum(in_spaces.redact(space) for space in Space.objects.order_by("name"))
    return f"Redacted {counted(count, 'record')}."


def _everywhere() -> Iterator[tuple[str, str, str]]:
    """Each find's space, what holds it, and an example."""
    for space in Space.objects.order_by("name"):
        for row, redacted in in_spaces.find(space):
            column = next(iter(redacted))
            yield space.name, _NOUNS[type(row)], _example(getattr(row, column), redacted[column])
    for found in in_receipts.find():
        yield found.space, "query", _example(found.query, found.redacted)
    for question, redacted in _watch_questions():
        example = _example(f"{question.ask} {question.phrase}", " ".join(redacted.values()))
        yield question.watch.space.name, "watch question", example


def _watch_questions() -> Iterator[tuple[Question, dict[str, str]]]:
    for question in Question.objects.filter(watch__space__erased=False).select_related("watch__space"):
        redacted = {"ask": clean(question.ask), "phrase": clean(question.phrase)}
        if (redacted["ask"], redacted["phrase"]) != (question.ask, question.phrase):
            yield question, redacted


def _example(stored: Any, redacted: Any) -> str:
    """Only what leads up to the first change, which tells a true find from a false one."""
    texts = [
        each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in (stored, redacted)
    ]
    same = next((at for at, (old, new) in enumerate(zip(*texts, strict=False)) if old != new), len(texts[1]))
    before = texts[1][:same].removesuffix(REDACTED)
    return one_line(f"{'…' * (len(before) > EXAMPLE_MARGIN)}{before[-EXAMPLE_MARGIN:]}{REDACTED}")
