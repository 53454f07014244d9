"""A space's twins and likely contradictions, less those that an operator has let stand."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, pairwise

from django.db.models import Q
from more_itertools import map_reduce

from memory.db import writing
from memory.models import KeptPair, Memory, Space
from memory.predicates import tidying
from memory.predicates.tidying import Pair


@dataclass(frozen=True)
class Pairs:
    """Each pair has the one that was said earlier first. The latest pairs come first."""

    twins: list[tuple[Memory, Memory]]
    contradictions: list[tuple[Memory, Memory]]
    # Whether older statements were left out of the comparison.
    partial: bool


def pairs_of(space: Space) -> Pairs:
    statements = Memory.objects.filter(space=space).statements().in_force()
    latest = list(statements.order_by("-at", "-id")[: tidying.STATEMENTS_COMPARED + 1])
    compared = latest[: tidying.STATEMENTS_COMPARED]
    later_twins = statements.exclude(twin_of=None)
    linked = list(statements.filter(Q(id__in=later_twins.values("twin_of")) | ~Q(twin_of=None)))
    known = {memory.id: memory for memory in (*compared, *linked)}
    families = map_reduce(linked, lambda memory: memory.twin_of_id or memory.id, lambda memory: memory.id)
    twins = {pair for family in families.values() for pair in pairwise(sorted(family))}
    passed = set(KeptPair.objects.filter(first__space=space).values_list("first", "second"))

    def listed(found: Iterable[Pair]) -> list[tuple[Memory, Memory]]:
        pairs = []
        for low, high in {(min(pair), max(pair)) for pair in found} - passed:
            earlier, later = sorted((known[low], known[high]), key=lambda memory: memory.at)
            if _may_be_compared(earlier, later):
                pairs.append((earlier, later))
        return sorted(pairs, key=lambda pair: (pair[1].at, pair[1].id, pair[0].id), reverse=True)

    listed_twins = listed([*twins, *_among_equals(compared, tidying.repetitions)])
    passed.update(pair for family in families.values() for pair in combinations(sorted(family), 2))
    contradictions = listed(_among_equals(compared, tidying.contradictions))
    return Pairs(listed_twins, contradictions, partial=len(latest) > len(compared))


def keep_both(one: Memory, other: Memory) -> None:
    with writing():
        KeptPair.objects.get_or_create(first_id=min(one.id, other.id), second_id=max(one.id, other.id))


def _among_equals(
    memories: list[Memory], find: Callable[[Mapping[int, str]], Iterator[Pair]]
) -> Iterator[Pair]:
    """Under other metadata the same words are about someone else."""
    for group in map_reduce(memories, lambda memory: json.dumps(memory.metadata, sort_keys=True)).values():
        yield from find({memory.id: memory.text for memory in group})


def _may_be_compared(one: Memory, other: Memory) -> bool:
    """Two speakers, or two slots, may well have a value each."""
    return all(len({getattr(one, field), getattr(other, field)} - {""}) < 2 for field in ("speaker", "slot"))
