"""Other places in a space that repeat an erased text: messages, recalled blocks, notes, drafts and refusals."""

import json
from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from django.db.models import Max, Model, Q, QuerySet, TextField
from django.db.models.functions import Cast
from more_itertools import sliced

from memory.db import writing
from memory.intake import inbox
from memory.intake.cutting import cut_message, cut_statement, rest_of
from memory.intake.endings import quotes_behind
from memory.intake.fingerprints import Fingerprints, phrases_of, telling_terms, without, words_of
from memory.models import InboxEntry, Kind, Memory, Message, Purge, Refusal, State
from memory.predicates.admission import CUT_MARK, RECORDS_HEADER, STANDING_HEADER

# Each is one more comparison with every row. Past this many, it is quicker to read them all.
MOST_NEEDLES = 100
PAGE = 200
ROWS_PER_COMMIT = 2

Row = TypeVar("Row", bound=Model)


@dataclass
class Copies:
    # As they are without the erased text. Not saved yet.
    messages: list[Message] = field(default_factory=list)
    # Each with what is left of its text, which may be only the mark.
    memories: dict[Memory, str] = field(default_factory=dict)
    drafts: list[InboxEntry] = field(default_factory=list)


def newest_rows() -> dict[type[Model], int]:
    """Read under a space's lock, these ids are below those of all that the space takes in afterwards."""
    tables = (Message, Memory, InboxEntry)
    return {table: table.objects.aggregate(last=Max("id"))["last"] or 0 for table in tables}


class ErasedTextCopies:
    """Made outside the space's lock, since it looks through the whole space."""

    def __init__(self, space_id: int, erased: Fingerprints, texts: Collection[str], *, spoken: bool) -> None:
        """`texts` narrow the search. Unless they count as `spoken`, only recalled blocks are searched."""
        self._space_id = space_id
        needles = _needles(texts)
        likely = _holding(needles, "text") | _holding(needles, "raw", as_json=True)
        messages = Message.objects.filter(conversation__space_id=space_id, erased=False)
        messages = messages.alias(raw=Cast("blocks", TextField())).filter(
            likely, Q() if spoken else _recalled()
        )
        self._suspects: dict[type[Model], list[int]] = {
            Message: [row.id for row in _paged(messages) if cut_message(row, erased, erased)]
        }
        if spoken:
            # A quote is reached through its message, unless its pin has kept it longer than that.
            stated = Memory.objects.filter(~Q(kind=Kind.QUOTE) | Q(pinned=True), space_id=space_id)
            drafts = (
                inbox.owed().filter(space_id=space_id, message=None).alias(raw=Cast("draft", TextField()))
            )
            self._suspects |= {
                Memory: [
                    row.id
                    for row in _paged(stated.filter(_holding(needles, "text")))
                    if erased.spans(row.text)
                ],
                InboxEntry: [
                    row.id
                    for row in _paged(drafts.filter(_holding(needles, "raw", as_json=True)))
                    if _draft_holds(row, erased)
                ],
            }

    def split_off(self, but: dict[type[Model], set[int]]) -> Iterator[Self]:
        """Searches for a few rows each, which this one then leaves out."""
        for table, ids in list(self._suspects.items()):
            kept = but.get(table, set())
            self._suspects[table] = [key for key in ids if key in kept]
            for some in sliced([key for key in ids if key not in kept], ROWS_PER_COMMIT):
                part = copy(self)
                part._suspects = {table: some}
                yield part

    def find(self, erased: Fingerprints, newest: dict[type[Model], int] | None = None) -> Copies:
        """As they are now. `newest` is from before the search, so that what came in meanwhile is looked at too."""

        def suspects(rows: QuerySet[Row], space_path: str) -> Iterator[Row]:
            if rows.model not in self._suspects:
                return
            # The space is compared here: given the choice, SQLite would walk its index and not these few ids.
            ids = self._suspects[rows.model]
            later = rows.filter(pk__gt=newest[rows.model]).values_list("pk", space_path) if newest else ()
            for some in sliced([*ids, *(key for key, space in later if space == self._space_id)], PAGE):
                yield from rows.filter(pk__in=some)

        copies = Copies()
        for message in dict.fromkeys(suspects(Message.objects.all(), "conversation__space_id")):
            said = message.text
            if cut_message(message, erased, erased):
                copies.messages.append(message)
                copies.memories |= _drawn_from(message, said, erased)
        for memory in suspects(Memory.objects.all(), "space_id"):
            if (rest := cut_statement(memory.text, erased)) != memory.text:
                copies.memories.setdefault(memory, rest)
        waiting = dict.fromkeys(suspects(InboxEntry.objects.all(), "space_id"))
        copies.drafts = [entry for entry in waiting if _draft_holds(entry, erased)]
        return copies


def refusals_showing(space_id: int, erased: Fingerprints) -> list[int]:
    excerpts = Refusal.objects.filter(space_id=space_id).exclude(excerpt="")
    return [refusal.id for refusal in _paged(excerpts) if erased.shows_in(refusal.excerpt)]


def purge(erased: Purge) -> None:
    if erased.fingerprints and not erased.whole_space:
        for some in sliced(refusals_showing(erased.space_id, Fingerprints.unpack(erased.fingerprints)), PAGE):
            with writing():
                Refusal.objects.filter(id__in=some).update(excerpt="")


def _drawn_from(message: Message, said: str, erased: Fingerprints) -> dict[Memory, str]:
    """Its quotes that hold any of what is cut, and the facts that are about that more than about the rest."""
    spans, found = erased.spans(said), {}
    for quote in Memory.objects.filter(message=message).exclude(state=State.ERASED) if spans else ():
        # By its place in the message: a long text is cut into passages that each hold only a part of it.
        at, size = said.find(quote.text), len(quote.text)
        within = [(max(start - at, 0), end - at) for start, end in spans if start < at + size and at < end]
        if own := (within if at >= 0 else []) + erased.spans(quote.text):
            found[quote] = rest_of(without(quote.text, own))
    if found:
        gone = {term for start, end in spans for term in telling_terms(said[start:end])}
        left = {term for rest in found.values() for term in telling_terms(rest)}
        for fact in Memory.objects.filter(kind=Kind.FACT, sources__message=message).distinct():
            words = telling_terms(fact.text)
            if len(words & gone) >= len(words & left) and found.keys() & set(quotes_behind(fact)):
                found[fact] = CUT_MARK
    return found


def _draft_holds(entry: InboxEntry, erased: Fingerprints) -> bool:
    draft: dict[str, Any] = entry.draft or {"text": ""}
    return bool((erased.spans if draft.get("kind") == Kind.FACT else erased.whole_spans)(draft["text"]))


def _needles(texts: Collection[str]) -> set[tuple[str, ...]] | None:
    """For each phrase, the words that a row must have to hold it. None if they are too many to be of use."""
    needles: set[tuple[str, ...]] = set()
    for text in texts:
        for phrase in list(phrases_of(text)) or [words_of(text)]:
            # SQLite folds the case of ASCII only, so such words come first.
            needles.add(tuple(sorted(phrase, key=lambda word: (not word.isascii(), -len(word)))[:3]))
            if len(needles) > MOST_NEEDLES:
                return None
    return needles - {()}


def _holding(needles: set[tuple[str, ...]] | None, column: str, *, as_json: bool = False) -> Q:
    if needles is None:
        return Q()
    likely = Q(pk__in=[])
    for words in needles:
        # SQLite holds JSON with escapes for all that is not ASCII, and PostgreSQL without.
        for spelled in {words, tuple(json.dumps(word)[1:-1] for word in words) if as_json else words}:
            likely |= Q(*((f"{column}__icontains", word) for word in spelled))
    return likely


def _recalled() -> Q:
    marks = ("holdfast-memory", RECORDS_HEADER, STANDING_HEADER)
    return Q(
        *((f"{column}__contains", mark) for column in ("text", "raw") for mark in marks), _connector=Q.OR
    )


def _paged(rows: QuerySet[Row]) -> Iterator[Row]:
    """No cursor stays open meanwhile, which would keep SQLite from emptying its log."""
    for some in sliced(list(rows.values_list("pk", flat=True)), PAGE):
        yield from rows.model._default_manager.filter(pk__in=some)
