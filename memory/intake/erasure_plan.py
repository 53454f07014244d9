"""All that erasing some memories takes with it. The confirmation and the erasure itself both ask here."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from django.db.models import Model

from memory.index.open_views import view_of
from memory.intake.endings import earlier_versions, latest_version, quotes_behind
from memory.intake.erased_copies import Copies, ErasedTextCopies
from memory.intake.fingerprints import Fingerprints, telling_terms
from memory.models import Kind, Memory, Message, Source, Space, State


@dataclass
class Lineage:
    """Memories with their copies and earlier versions, the passages that facts came from, and quotes' facts."""

    named: list[Memory]
    versions: set[Memory]
    quotes: set[Memory]
    facts: set[Memory]
    # Every way in which the named ones were put, and the texts of their later versions, which stay.
    wordings: set[str]
    staying: set[str]

    @property
    def memories(self) -> set[Memory]:
        return self.versions | self.quotes | self.facts

    @property
    def texts(self) -> set[str]:
        return self.wordings | {memory.text for memory in self.memories}

    @property
    def passages(self) -> dict[int, list[str]]:
        """By the id of their message."""
        passages: dict[int, list[str]] = defaultdict(list)
        for quote in self.quotes:
            passages[quote.message_id or 0].append(quote.text)
        return passages

    @property
    def unquoted_messages(self) -> list[int]:
        """With quotes switched off, nothing says which part of a message a fact came from, so all of it goes."""
        cited = Message.objects.filter(sources__memory__in=self.versions, quotes=None)
        return list(cited.values_list("id", flat=True))


class ErasurePlan:
    """Made outside the space's lock, since it looks through the whole space. It writes nothing."""

    def __init__(self, space: Space, memory_ids: Collection[int]) -> None:
        self.space, self._memory_ids = space, memory_ids
        self.trace()
        self._search = ErasedTextCopies(space.id, self.fingerprints, self.lineage.texts, spoken=True)
        self.copies: Copies = self._search.find(self.fingerprints)
        going = self.lineage.memories | self.copies.memories.keys()
        terms = vanishing_terms(
            space, self.lineage.texts, [memory.id for memory in going], self.copies.memories.values()
        )

        # What the purge looks for.
        self.traces = self.fingerprints.with_terms(terms)

    def copies_in_parts(self) -> Iterator[ErasedTextCopies]:
        """A text can stand in hundreds of places, and other writers wait for each commit."""
        own = {memory.id for memory in self.lineage.memories}
        return self._search.split_off(but={Message: set(self.lineage.passages), Memory: own})

    def find_copies(self, newest: dict[type[Model], int]) -> Copies:
        """Under the space's lock: those that no part had, and those that have come in since `newest`."""
        return self._search.find(self.fingerprints, newest)

    def trace(self) -> None:
        """Again under the space's lock: a flush may have added a copy or a fact."""
        self.lineage = lineage = _lineage(self.space, self._memory_ids)
        self.fingerprints = Fingerprints.of(lineage.wordings, lineage.texts, lineage.staying)


def vanishing_terms(
    space: Space, texts: Iterable[str], going: Collection[int], rests: Iterable[str] = ()
) -> set[str]:
    """The words of these texts that no memory of the space holds, once those that are `going` are gone."""
    view = view_of(space)
    staying = view.alive & ~np.isin(view.id, list(going))
    words = {term for text in texts for term in telling_terms(text)}
    words -= {term for rest in rests for term in telling_terms(rest)}
    return {term for term in words if not staying[view.postings(term)[0]].any()}


def _lineage(space: Space, memory_ids: Collection[int]) -> Lineage:
    named = [memory for memory in Memory.objects.filter(id__in=memory_ids) if memory.state != State.ERASED]
    versions = {version for memory in named for version in earlier_versions(memory) if version.text}
    versions.update(named)
    versions.update(
        Memory.objects.filter(space=space, digest__in=[each.digest for each in named]).exclude(text="")
    )
    quotes = {version for version in versions if version.kind == Kind.QUOTE}
    drawn = Memory.objects.filter(sources__message__in=[quote.message_id for quote in quotes]).distinct()
    facts = {fact for fact in drawn if quotes.intersection(quotes_behind(fact))}
    sources = list(
        Source.objects.filter(memory__in=versions).values_list("memory_id", "message_id", "wording")
    )
    citing = {memory_id for memory_id, message_id, _ in sources if message_id}
    quotes.update(quote for version in versions if version.id in citing for quote in quotes_behind(version))
    wordings = {version.text for version in versions} | {wording for _, _, wording in sources if wording}
    later = (latest_version(memory) for memory in named)
    staying = {memory.text for memory in later if memory and memory not in versions}
    return Lineage(named, versions, quotes, facts, wordings, staying)
