"""The existing memories that a model is shown, found through the same search as any recall."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from more_itertools import sliced

from memory.models import Conversation, Kind, Memory, Message
from memory.recall.profiles import Profile
from memory.recall.request import Filter, RecallRequest
from memory.recall.search import search

# Patient, since a search that gave up would hide from the model the memory that it should correct.
RELATED = Profile("related", budget=8_000, limit=8, snippet=400, timeout=600.0)
STATEMENTS = Filter(kind=(Kind.NOTE.value, Kind.FACT.value))
QUERY_LENGTH = 600
QUERIES = 16
FROM_THIS_CONVERSATION = 20
FROM_SEARCH = 20
NEIGHBOURS = 4


def related_to(conversation: Conversation, messages: Sequence[Message], texts: Sequence[str]) -> list[Memory]:
    """The notes and facts that these messages may repeat or correct, oldest first."""
    current = Memory.objects.in_force().statements().filter(space_id=conversation.space_id)
    if not current.exists():
        return []
    # "No, make that Tuesday" resembles nothing, so this conversation's latest facts are always shown.
    own = current.filter(sources__message__conversation=conversation).distinct().order_by("-id")
    related = {memory.id: memory for memory in own[:FROM_THIS_CONVERSATION]}

    # As in dedup, what carries other metadata is about someone or something else.
    scopes = [message.metadata for message in messages]
    shared = {key: value for key, value in scopes[0].items() if all(s.get(key) == value for s in scopes)}
    within = Filter(kind=STATEMENTS.kind, metadata=shared)
    rankings = [_best(conversation.space.name, query, within) for query in _queries(texts)]
    ids = [memory_id for memory_id in dict.fromkeys(chain(*zip_longest(*rankings))) if memory_id]
    found = current.in_bulk(ids)
    hits = [found[i] for i in ids if i in found and i not in related and found[i].metadata in scopes]
    return sorted([*related.values(), *hits[:FROM_SEARCH]], key=lambda memory: (memory.at, memory.id))


def neighbours_of(memory: Memory) -> list[Memory]:
    ids = _best(memory.space.name, memory.text[:QUERY_LENGTH], Filter(metadata=memory.metadata))
    others = [memory_id for memory_id in ids if memory_id != memory.id][:NEIGHBOURS]
    return list(Memory.objects.in_force().filter(id__in=others).order_by("at", "id"))


def _best(space: str, query: str, within: Filter) -> list[int]:
    found = search(RELATED, RecallRequest(space, query, filter=within))
    return [candidate.memory.id for candidate in found.candidates if candidate.fate is None]


def _queries(texts: Sequence[str]) -> list[str]:
    """An embedder reads only the start of a long text. Short pieces come first: people correct briefly."""
    pieces = [piece for text in texts for piece in sliced(text, QUERY_LENGTH)]
    queries: list[str] = []
    for piece in sorted(pieces, key=len):
        if len(pieces) > QUERIES and queries and len(queries[-1]) + len(piece) < QUERY_LENGTH // 2:
            queries[-1] += f"\n{piece}"
        else:
            queries.append(piece)
    return queries[:QUERIES]
