"""Everything that a space holds about a subject: by its words, by its meaning, and as echoes of those."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from django.db.models import Q
from more_itertools import sliced

from memory.index.keys import KeyKind
from memory.index.open_views import view_of
from memory.index.terms import QueryWord, query_words, terms
from memory.intake.endings import quotes_behind
from memory.intake.fingerprints import telling_terms
from memory.models import Kind, Memory, Message, Space, State
from memory.predicates import validation
from memory.predicates.forgetting import MOST_MEMORIES, SUBJECT_LENGTH
from memory.predicates.passages import sentence_spans
from memory.recall.profiles import ANSWER
from memory.recall.request import RecallRequest
from memory.recall.search import search

PROFILE = replace(ANSWER, name="forget", limit=200, least_need=0.0, pinned_share=0.0, rerank=0)
MOST_PARTS = 6
# On the scale of `Embedder.closeness`. Below the first, a word is there in another sense, and a memory without the
# word is not listed. From the second the closest memory is surely meant, and from the third any.
RELATED_FROM, CLOSEST_FROM, MEANT_FROM = 0.22, 0.35, 0.5
# To a sure match: from the first an echo is listed, and from the second it is sure too.
ECHO_FROM, SURE_ECHO_FROM = 0.3, 0.4
# An echo is known by a word that at most so many memories hold, or one in a hundred.
FEW_MEMORIES = 12
MOST_ECHOED = 40

_PARTS = re.compile(r"[,;、]|\s(?:and|or|und|et|y)\s", re.IGNORECASE)


class Reason(StrEnum):
    WORDS = "words"
    MEANING = "meaning"
    ECHO = "echo"
    SOURCE = "source"


@dataclass(frozen=True)
class Found:
    memory: Memory
    reason: Reason
    # False where it is only related, which a person has to judge.
    sure: bool = True


@dataclass(frozen=True)
class Listing:
    items: list[Found]
    # There are more than one listing holds. Once these are erased, the next shows them.
    more: bool = False
    notices: tuple[str, ...] = ()


def memories_about(space: Space, about: str, apart_from: Collection[int] = ()) -> Listing:
    """Retired memories and earlier versions too, where they have the subject's words. It changes nothing."""
    about = validation.checked_name(" ".join(about.split()), "about", SUBJECT_LENGTH)
    finder = _Finder(space, apart_from)
    for part in [part for part in _PARTS.split(about) if query_words(part)][:MOST_PARTS] or [about]:
        finder.add_matches(part.strip())
    finder.add_echoes(query_words(about))
    return finder.listing()


def with_echoes(space: Space, memories: Sequence[Memory]) -> Listing:
    finder = _Finder(space, ())
    for memory in memories:
        finder.add(memory, Reason.WORDS)
    finder.add_echoes([])
    return finder.listing()


def replies_to(message: Message) -> list[Memory]:
    """The assistant's quotes from there to the user's next words."""
    later = Message.objects.filter(conversation_id=message.conversation_id, position__gt=message.position)
    end = (
        later.filter(role="user")
        .exclude(text="")
        .order_by("position")
        .values_list("position", flat=True)
        .first()
    )
    replies = later.filter(role="assistant", **({} if end is None else {"position__lt": end}))
    return list(Memory.objects.filter(message__in=replies).exclude(state=State.ERASED))


class _Finder:
    def __init__(self, space: Space, apart_from: Collection[int]) -> None:
        self._space, self._apart_from = space, set(apart_from)
        self._view = view_of(space)
        self._found: dict[int, Found] = {}
        self._notices: dict[str, None] = {}
        self._more = False

    def add(self, memory: Memory, reason: Reason, sure: bool = True) -> None:
        known = self._found.get(memory.id)
        if memory.id not in self._apart_from and (known is None or sure > known.sure):
            self._found[memory.id] = Found(memory, reason, sure)

    def add_matches(self, subject: str) -> None:
        words = query_words(subject)
        holders = [self._holding(word.spellings) for word in words]
        by_words = (set.intersection(*holders) if holders else set()) - self._apart_from
        self._more |= len(by_words) > MOST_MEMORIES
        by_words = set(sorted(by_words)[-MOST_MEMORIES:])
        searched = search(PROFILE, RecallRequest(self._space.name, subject))
        self._notices |= dict.fromkeys(searched.notices)
        others = {each.memory.id for each in searched.candidates} - by_words - self._apart_from
        close = self._closeness(subject, by_words | others)
        is_name = any(word.identifier or not word.text.islower() for word in words)
        for memory in (worded := list(_loaded(by_words))):
            self.add(memory, Reason.WORDS, is_name or close.get(memory.id, 1) >= RELATED_FROM)
        some_words = set().union(*holders)
        related = list(_loaded({key for key in others if close.get(key, key in some_words) >= RELATED_FROM}))
        stated = [close.get(memory.id, 0) for memory in (*worded, *related) if memory.role != "assistant"]
        meant_from = min(MEANT_FROM, max([CLOSEST_FROM, *stated]))
        for memory in related:
            self.add(memory, Reason.MEANING, close.get(memory.id, 0) >= meant_from)

    def add_echoes(self, subject: Sequence[QueryWord]) -> None:
        """What repeats a sure match in other words: "sertraline", where "medication" was asked for."""
        spellings = {spelling for word in subject for spelling in word.spellings}
        matches = [found.memory for found in self._found.values() if found.sure]
        # An assistant's reply ranges widely, and its words would lead away from the subject.
        stated = [each for each in matches if each.role != "assistant" or each.kind != Kind.QUOTE]
        for memory in stated[:MOST_ECHOED]:
            self._add_repeats(_sentences_on(memory.text, spellings))
        for found in [found for found in self._found.values() if found.sure and found.memory.role == "user"]:
            if found.memory.message:
                self._add_replies(found.memory.message, _sentences_on(found.memory.text, spellings))
        self._add_sources()

    def listing(self) -> Listing:
        items = sorted(
            self._found.values(), key=lambda found: (not found.sure, found.memory.at, found.memory.id)
        )
        return Listing(items[:MOST_MEMORIES], self._more or len(items) > MOST_MEMORIES, tuple(self._notices))

    def _add_repeats(self, said: str) -> None:
        few = max(FEW_MEMORIES, self._view.count // 100)
        holders = (self._holding([term]) for term in telling_terms(said))
        sharing = {key for keys in holders if len(keys) <= few for key in keys}
        close = self._closeness(said, sharing)
        for echo in _loaded({key for key in sharing if close.get(key, 1) >= ECHO_FROM}):
            self.add(echo, Reason.ECHO, close.get(echo.id, 0) >= SURE_ECHO_FROM)

    def _add_replies(self, message: Message, said: str) -> None:
        replies, words = replies_to(message), telling_terms(said)
        # A short reply to a message that is about nothing else is about it too, in whatever words.
        answers_it = len(replies) == 1 and said == message.text.strip()
        for reply in replies:
            self.add(reply, Reason.ECHO, answers_it or bool(words & telling_terms(reply.text)))

    def _add_sources(self) -> None:
        """The facts that were drawn from these quotes, and the quotes that these facts came from."""
        sure = {found.memory for found in self._found.values() if found.sure}
        citing = Q(sources__message__in=[memory.message_id for memory in sure if memory.message_id])
        facts = Memory.objects.filter(citing | Q(id__in=[each.id for each in sure if each.kind == Kind.FACT]))
        for fact in facts.select_related("space", "conversation").distinct():
            behind = quotes_behind(fact)
            if fact in sure:
                for quote in behind:
                    self.add(quote, Reason.SOURCE)
            elif sure.intersection(behind):
                self.add(fact, Reason.SOURCE)

    def _holding(self, spellings: Sequence[str]) -> set[int]:
        rows = np.concatenate([self._view.postings(spelling)[0] for spelling in spellings])
        return set(self._view.id[rows[self._view.alive[rows]]].tolist())

    def _closeness(self, text: str, memory_ids: Collection[int]) -> dict[int, float]:
        """By a memory's closest own key. One that has no vector is left out."""
        embedder, rows = self._view.embedder, self._view.rows_of(memory_ids)
        if embedder is None or not len(rows):
            return {}
        cosines = np.delete(self._view.cosines(embedder.embed_query(text), rows), KeyKind.CONTEXT, axis=1)
        best = embedder.closeness(np.fmax.reduce(cosines, axis=1))
        return {
            key: each
            for key, each in zip(self._view.id[rows].tolist(), best.tolist(), strict=True)
            if not np.isnan(each)
        }


def _sentences_on(text: str, spellings: set[str]) -> str:
    sentences = (text[start:end] for start, end in sentence_spans(text))
    return " ".join(each for each in sentences if spellings.intersection(terms(each))) or text


def _loaded(memory_ids: Collection[int]) -> Iterator[Memory]:
    # Not episodes: they leave with their sources.
    memories = Memory.objects.said().select_related("space", "conversation").exclude(state=State.ERASED)
    for some in sliced(sorted(memory_ids), 500):
        yield from memories.filter(id__in=some)
