"""How a memory leaves recall, and which quotes go with it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from operator import itemgetter

from django.db.models import Q
from more_itertools import map_reduce

from memory.index.open_views import view_of
from memory.index.terms import query_words, terms
from memory.models import Event, Kind, Memory, State
from memory.predicates.claims import claim_of
from memory.predicates.dedup import same_claim
from memory.predicates.passages import sentence_spans

MOST_SENTENCES_LOOKED_FOR = 8


def end(
    memory: Memory, state: State, at: datetime, generation: int, by: str, sparing: Iterable[int] = ()
) -> None:
    """Under the space's lock: retire or revise. Quotes of the `sparing` messages stay: they hold the new value."""
    at = max(at, memory.first_at)
    Memory.objects.filter(id=memory.id).update(state=state, ended_at=at, changed=generation)
    Event.objects.create(memory=memory, action=state.value, by=by)
    if memory.kind == Kind.QUOTE:
        # A block shows identical texts once, so the next copy would take this one's place.
        copies = Memory.objects.filter(space_id=memory.space_id, digest=memory.digest)
        followers = [copy for copy in copies if copy.kind == Kind.QUOTE and copy.speaker == memory.speaker]
    else:
        spared = set(sparing)
        followers = [quote for quote in quotes_behind(memory) if quote.message_id not in spared]
    Memory.objects.filter(id__in=[quote.id for quote in followers if quote.state == State.CURRENT]).update(
        state=State.RETIRED, ended_at=at, ended_with=memory, changed=generation
    )


def quotes_that_say(statement: Memory) -> Iterator[tuple[Memory, list[str]]]:
    """The current quotes in which a note's words stand as sentences, each with what it says before and after them."""
    count = len(sentence_spans(statement.text))
    candidates = Memory.objects.filter(_may_say(statement), space_id=statement.space_id)
    # Asked to filter by state, SQLite takes an index that walks the whole space.
    quotes = (each for each in candidates if (each.kind, each.state) == (Kind.QUOTE, State.CURRENT))
    claimed = set(claim_of(statement.text))
    for quote in quotes if count <= MOST_SENTENCES_LOOKED_FOR else ():
        # Under other metadata the same words are about someone else.
        if not (
            claimed <= set(claim_of(quote.text)) and statement.metadata.items() <= quote.metadata.items()
        ):
            continue
        spans = sentence_spans(quote.text)
        for (start, _), (_, end) in zip(spans, spans[count - 1 :], strict=False):
            if same_claim(quote.text[start:end], statement.text):
                yield quote, [rest.strip() for rest in (quote.text[:start], quote.text[end:]) if rest.strip()]
                break


def _may_say(statement: Memory) -> Q:
    """Those that hold its rarest word, so that the cost does not grow with the space."""
    view, words = view_of(statement.space), query_words(statement.text)
    if view.missing or not words:
        return Q(text__icontains=statement.text[1:-1])
    rows = min((view.postings(word.spellings[0])[0] for word in words), key=len)
    later = Memory.objects.filter(space_id=statement.space_id, changed__gt=view.generation)
    return Q(id__in=[*view.id[rows].tolist(), *later.values_list("id", flat=True)])


def quotes_behind(statement: Memory) -> list[Memory]:
    """The passages that a fact came from. Of a long message, the parts about something else are left alone."""
    by_message: dict[int | None, list[Memory]] = defaultdict(list)
    for quote in (
        Memory.objects.filter(message__sources__memory=statement).exclude(state=State.ERASED).distinct()
    ):
        by_message[quote.message_id].append(quote)
    words, behind = set(terms(statement.text)), []
    for quotes in by_message.values():
        shared = [len(words.intersection(terms(quote.text))) for quote in quotes]
        behind += [quote for quote, count in zip(quotes, shared, strict=True) if 2 * count >= max(shared)]
    return behind


def latest_version(memory: Memory) -> Memory | None:
    """The current memory that this one has become, if there is one."""
    passed = {memory.id}
    while memory.state != State.CURRENT:
        if memory.replaced_by is None or memory.replaced_by.id in passed:
            return None
        memory = memory.replaced_by
        passed.add(memory.id)
    return memory


def earlier_versions(memory: Memory) -> list[Memory]:
    """What it replaced, and what those replaced, short of any that is current again."""
    ended = Memory.objects.exclude(state=State.CURRENT)
    if not ended.filter(replaced_by=memory).exists():
        return []
    # All links at once: a slot can have thousands of versions, each of which would be a query.
    links = ended.filter(space_id=memory.space_id, replaced_by__isnull=False).values_list("replaced_by", "id")
    replaced = map_reduce(links, itemgetter(0), itemgetter(1))
    found = [memory.id]
    for version_id in found:
        found += [key for key in replaced.pop(version_id, ()) if key != memory.id]
    versions = Memory.objects.in_bulk(found[1:])
    return [versions[key] for key in found[1:] if key in versions]
