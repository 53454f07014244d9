"""Writes a conversation's episode from its current quotes and from what its tool calls did."""

import re
from collections.abc import Iterator, Sequence

from django.db.models import QuerySet

from memory.episodes import commands
from memory.episodes.lines import CHAT, WORK, Label, Line, with_remark
from memory.episodes.work import Work
from memory.models import Conversation, Kind, Memory, Message
from memory.predicates import narration
from memory.predicates.admission import own_words
from memory.predicates.dedup import digest_of
from memory.predicates.harness import APPROVED_PLAN, MAIN_AGENT
from memory.predicates.limits import EPISODE_LENGTH
from memory.predicates.passages import sentence_spans
from memory.predicates.redaction import clean, clean_json
from memory.predicates.standing import Standing
from memory.wording import one_line

LENGTHS = {Label.ASKED: 260, Label.THEN: 170, Label.PLAN: 400, Label.ENDED: 480, Label.STOPPED: 200}
MOST_LINES = {Label.THEN: 3, Label.COMMIT: 4, Label.FAILS: 2, Label.TO_DO: 4, Label.WORKED: 8}
FILES_NAMED = 12
QUOTES_READ = 400
# A shorter reply, such as "You're welcome!", does not say how things ended if one just before it does.
LEAST_ENDING = 60
LONGEST_GOODBYE = 100

_MARKUP = re.compile(
    r"```.*?(?:```|\Z)|^\s*#{1,6} |\*\*|\\$|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]", re.S | re.M
)
_PASTED = re.compile(r"\n\s*(?:diff --git|Traceback|[-=_]{4}).*", re.DOTALL)


def compose(conversation: Conversation, work: Work) -> Memory | None:
    """None for a conversation that has no exchange yet, or that is a subagent's."""
    quotes = Memory.objects.in_force().filter(conversation=conversation, kind=Kind.QUOTE)
    requests = _in_order(quotes.filter(role="user", part=0))
    first, last = requests.first(), list(_in_order(quotes).reverse()[:QUOTES_READ])[::-1]
    if first is None or first.speaker == MAIN_AGENT:
        return None
    if work.acted:
        last = _without_goodbyes(last, work)
        requests = requests.filter(position__lte=last[-1].position or 0)
    replies = [quote for quote in last if quote.role == "assistant" and quote.speaker != APPROVED_PLAN]
    if not replies and not work.acted:
        return None
    later = list(requests.exclude(id=first.id).reverse()[: MOST_LINES[Label.THEN] if work.acted else 1])[::-1]
    asked_at = (later or [first])[-1].position or 0
    plan = _in_order(quotes.filter(speaker=APPROVED_PLAN, part=0)).last()
    ending = _ending([reply for reply in replies if (reply.position or 0) > asked_at])
    lines = [
        _said(Label.ASKED, [first]),
        *(_said(Label.THEN, [request]) for request in later),
        *([_said(Label.PLAN, [plan])] if plan else []),
        *([_said(_label_of_ending(conversation, ending), ending)] if ending else []),
        *_done(work, asked_at),
    ]
    text = _within_limit(lines)
    latest = Message.objects.filter(conversation=conversation, position__lt=work.position).order_by(
        "position"
    )
    at, recorded_at = latest.values_list("at", "recorded_at").last() or (first.at, first.recorded_at)
    # Under a filter by metadata, it may show only where all that it quotes would.
    shared = dict(set.intersection(*(set(quote.metadata.items()) for quote in (first, *later, *ending))))
    files = dict.fromkeys(path.rpartition("/")[2] for path in reversed(work.files))
    return Memory(
        kind=Kind.EPISODE,
        text=text,
        digest=digest_of(text, shared),
        category=WORK if work.acted else CHAT,
        lane=conversation.lane,
        standing=Standing.PASSING,
        metadata=shared,
        conversation=conversation,
        first_at=min(first.at, at),
        at=at,
        recorded_at=recorded_at,
        expires_at=min((each.expires_at for each in (first, *later, *last) if each.expires_at), default=None),
        about={
            "entities": [{"name": clean(name), "kind": "file"} for name in files],
            "work": clean_json(work.model_dump(mode="json")),
        },
    )


def _in_order(quotes: QuerySet[Memory]) -> QuerySet[Memory]:
    return quotes.order_by("position", "part")


def _without_goodbyes(quotes: list[Memory], work: Work) -> list[Memory]:
    """Short exchanges after the last tool call and its report say nothing of how the work ended."""
    while (
        len(quotes) > 3
        and [quote.role for quote in quotes[-3:]] == ["assistant", "user", "assistant"]
        and (quotes[-2].position or 0) > work.last_call
        and max(len(quote.text) for quote in quotes[-2:]) < LONGEST_GOODBYE
    ):
        quotes = quotes[:-2]
    return quotes


def _ending(replies: Sequence[Memory]) -> list[Memory]:
    """The passages of the last reply."""
    positions = list(dict.fromkeys(reply.position for reply in replies))[-2:]
    messages = [[reply for reply in replies if reply.position == position] for position in positions]
    if len(messages) == 2 and len(messages[1][0].text) < LEAST_ENDING <= len(messages[0][0].text):
        is_an_afterthought = not any(narration.announces(message[-1].text) for message in messages)
        return messages[0 if is_an_afterthought else 1]
    return messages[-1] if messages else []


def _label_of_ending(conversation: Conversation, ending: Sequence[Memory]) -> Label:
    went_on = conversation.message_count > (ending[-1].position or 0) + 1
    return Label.STOPPED if went_on and narration.announces(ending[-1].text) else Label.ENDED


def _said(label: Label, passages: Sequence[Memory]) -> Line:
    text = _PASTED.sub("", _MARKUP.sub("", "\n".join(passage.text for passage in passages[:2])))
    sentences = [text[start:end].strip() for start, end in sentence_spans(text)]
    if label is Label.ENDED:
        sentences = [each for each in sentences if not narration.is_exclamation(each)] or sentences
    return Line(label, one_line(" ".join(sentences) or passages[0].text, LENGTHS[label]))


def _done(work: Work, asked_at: int) -> Iterator[Line]:
    if work.files:
        others = len(work.files) - FILES_NAMED
        named = ", ".join(_told_apart(work.files)[-FILES_NAMED:]) + (
            f" and {others} more" if others > 0 else ""
        )
        yield Line(Label.CHANGED, named)
    yield from (Line(Label.COMMIT, subject) for subject in work.commits[-MOST_LINES[Label.COMMIT] :])
    # A failure that the user went on from was an attempt, not an open end.
    failing = [command for command, position in work.failing if position > asked_at]
    yield from (Line(Label.FAILS, with_remark(each, "")) for each in failing[-MOST_LINES[Label.FAILS] :])
    yield from (Line(Label.TO_DO, text) for _, text in work.to_do[: MOST_LINES[Label.TO_DO]])
    worked = [each for each in reversed(work.worked) if each[0] not in failing]
    # One for each tool comes before a second for any, and a general one before a narrow one.
    worked.sort(key=lambda each: sum(map(len, commands.selection(each[0]))))
    tools = [(commands.tool_of(command), commands.purpose_of(command)) for command, _ in worked]
    order = sorted(range(len(worked)), key=lambda index: tools[:index].count(tools[index]))
    yield from (
        Line(Label.WORKED, with_remark(*worked[index])) for index in order[: MOST_LINES[Label.WORKED]]
    )


def _told_apart(paths: Sequence[str]) -> list[str]:
    """Each with its folder, and with more where that is ambiguous. The way to the project says nothing."""
    short = ["/".join(path.split("/")[-2:]) for path in paths]
    return [name if short.count(name) == 1 else path for name, path in zip(short, paths, strict=True)]


def _within_limit(lines: Sequence[Line]) -> str:
    """Messages that an earlier release stored were redacted by its rules, so each line is cleaned again."""
    kept: list[str] = []
    for line in lines:
        written = str(line._replace(text=one_line(own_words(clean(line.text))[0])))
        if sum(map(len, kept)) + len(kept) + len(written) <= EPISODE_LENGTH:
            kept.append(written)
    return "\n".join(kept)
