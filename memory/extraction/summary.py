"""One memory in plain language. A summary is derived, and never stored as a memory."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone

from memory.access import OPERATOR, Grant
from memory.db import writing
from memory.extraction.prompts import summary as prompt
from memory.extraction.related import neighbours_of
from memory.llm import gateway
from memory.llm.health import not_answered
from memory.llm.setup import named_model
from memory.llm.structured import SHOWN_LENGTH, shown
from memory.models import Action, CachedSummary, Event, Kind, Memory, Message, Space, State
from memory.predicates.failures import Failure
from memory.predicates.model_budget import Purpose
from memory.predicates.redaction import clean
from memory.receipts import uses

TIMEOUT = 20
SOURCES = 5
QUOTED_LENGTH = 280


@dataclass(frozen=True)
class Summary:
    text: str
    by: str
    note: str = ""


def summarize(memory: Memory, grant: Grant = OPERATOR, *, ask_model: bool = True) -> Summary:
    if memory.state == State.ERASED:
        return Summary("This memory was erased. Its text is gone.", "record", "Composed from the record.")
    cached = CachedSummary.objects.filter(memory=memory, changed=memory.changed).first()
    if cached:
        written = cached.text
    elif not named_model():
        return _from_record(memory, grant, "No model is named.")
    elif not ask_model:
        return _from_record(memory, grant, "The model has not been asked yet.")
    elif isinstance(answer := _write(memory), Failure):
        return _from_record(memory, grant, not_answered(answer).message)
    else:
        written = answer
    # Use changes with every turn while the memory does not, so it is never part of what is cached.
    return Summary(f"{written} {_use(memory, grant)}", "model")


def _write(memory: Memory) -> str | Failure:
    space = Space.objects.filter(id=memory.space_id)
    generation = space.values_list("generation", flat=True).first()
    request = prompt.request(_document(memory))
    answers = gateway.ask_for(prompt.Answer, Purpose.SUMMARY, request, memory.space_id, TIMEOUT)
    if isinstance(answers, Failure):
        return answers
    text = " ".join(clean(answers[0].summary).split())
    with writing():
        # If something was erased during the call, its purge may be over, and this text may quote it.
        exists = space.select_for_update(no_key=True).first()
        erased = Memory.objects.filter(
            space_id=memory.space_id, changed__gt=generation or 0, state=State.ERASED
        )
        if exists and not erased.exists():
            CachedSummary(memory=memory, changed=memory.changed, text=text).save()
    return text


def _document(memory: Memory) -> dict[str, Any]:
    messages = Message.objects.filter(sources__memory=memory, erased=False).order_by("-at")[:SOURCES]
    return {
        "memory": shown([memory])[0],
        "record": " ".join([_origin(memory), *_history(memory)]),
        "sources": [
            {"speaker": message.speaker, "date": _day(message.at), "text": message.text[:SHOWN_LENGTH]}
            for message in messages
        ],
        "neighbours": shown(neighbours_of(memory)),
    }


def _from_record(memory: Memory, grant: Grant, reason: str) -> Summary:
    sentences = [_origin(memory), *_history(memory), _use(memory, grant)]
    return Summary(" ".join(sentences), "record", f"Composed from the record. {reason}")


def _origin(memory: Memory) -> str:
    day, words, who = _day(memory.first_at), _quoted(memory.text), _who(memory)
    place = f" in the conversation “{memory.conversation.name}”" if memory.conversation else ""
    if memory.kind == Kind.QUOTE:
        return f"On {day}, {who or 'someone'} said{place}: {words}"
    if memory.kind == Kind.EPISODE:
        return f"The record of what was done from {day}{place}: {words}"
    if memory.kind == Kind.FACT:
        source = f", drawn from what {who} said{place}" if who else ""
        return f"A fact dated {day}{source}: {words}"
    lane = f" through the “{memory.lane}” lane" if memory.lane else ""
    return f"A note dated {day}, saved{f' by {who}' if who else ''}{lane}: {words}"


def _history(memory: Memory) -> list[str]:
    sentences = []
    if repeats := Event.objects.filter(memory=memory, action=Action.SAID_AGAIN).count():
        sentences.append(f"It was said again {_times(repeats)}, most recently on {_day(memory.at)}.")
    if earlier := memory.replaces.exclude(state=State.ERASED).order_by("at").last():
        sentences.append(f"It replaced this, from {_day(earlier.first_at)}: {_quoted(earlier.text)}")
    if memory.state != State.CURRENT and memory.ended_at:
        later = memory.replaced_by
        if later and later.state != State.ERASED:
            sentences.append(f"On {_day(memory.ended_at)} it was replaced by: {_quoted(later.text)}")
        else:
            sentences.append(f"It left recall on {_day(memory.ended_at)}.")
    if memory.pinned:
        sentences.append("It is pinned.")
    if memory.expires_at:
        sentences.append(f"Its expiry date is {_day(memory.expires_at)}.")
    return sentences


def _use(memory: Memory, grant: Grant) -> str:
    count = uses.use_counts(memory.space_id, [memory.id]).get(memory.id, 0)
    if not count:
        return "No turn has used it yet."
    latest = next(iter(uses.turns_that_used(memory, grant, limit=1)), None)
    when = f", most recently on {_day(latest.created_at)} in the “{latest.lane}” lane" if latest else ""
    return f"It has been given to an agent {_times(count)}{when}."


def _who(memory: Memory) -> str:
    name = memory.speaker or memory.role
    return f"the {name}" if name in ("user", "assistant") else name


def _quoted(text: str) -> str:
    line = " ".join(text.split())
    if len(line) > QUOTED_LENGTH:
        line = line[:QUOTED_LENGTH].rstrip() + "…"
    return f"“{line}”" if line.endswith((".", "!", "?", "…", "。")) else f"“{line}”."


def _day(moment: datetime) -> str:
    local = timezone.localtime(moment)
    return f"{local.day} {local:%B %Y}"


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
