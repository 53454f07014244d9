"""What every reader of the graph shares. The graph may lag by a moment, so each checks the memories."""

import re
from collections.abc import Collection

from django.db.models import Q, QuerySet

from memory.graph.names import NOBODY, key_of
from memory.models import Entity, Memory, Mention, Relation, Space, in_force
from memory.predicates.limits import ENTITY_NAME_LENGTH

QUERY_WORDS = 120
LONGEST_NAME_IN_WORDS = 5
# Thai, kana and Han are written without spaces, so any run of characters may be a name.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
LONGEST_UNSPACED_NAME = 8


def mentions() -> QuerySet[Mention]:
    return Mention.objects.filter(in_force("memory__"))


def memories_of(entity_id: int) -> QuerySet[Memory]:
    """Latest first."""
    return Memory.objects.filter(in_force(), mentions__entity_id=entity_id).order_by("-at", "-id")


def relations_of(entity_ids: Collection[int]) -> QuerySet[Relation]:
    """Latest first."""
    touching = Relation.objects.filter(Q(subject_id__in=entity_ids) | Q(object_id__in=entity_ids))
    return (
        touching.filter(in_force("memory__")).select_related("subject", "object").order_by("-memory_id", "id")
    )


def named_by(space: Space, query: str) -> list[Entity]:
    """The entities whose whole name stands in the query, the most particular first."""
    words = [re.sub(r"['’]s$", "", word) for word in _words_of(query)]
    keys = {
        " ".join(words[first : first + length])
        for first in range(len(words))
        for length in range(1, LONGEST_NAME_IN_WORDS + 1)
    }
    keys.add(key_of(query))
    for run in _UNSPACED.findall(query[:QUERY_WORDS]):
        keys.update(
            run[first : first + length]
            for first in range(len(run))
            for length in range(2, LONGEST_UNSPACED_NAME + 1)
        )
    wanted = [key for key in keys - NOBODY if len(key) <= ENTITY_NAME_LENGTH]
    return list(Entity.objects.filter(space=space, key__in=wanted).order_by("memories", "id"))


def _words_of(query: str) -> list[str]:
    spaced = _UNSPACED.sub(lambda run: f" {run[0]} ", query[: QUERY_WORDS * 20])
    return [part for word in spaced.split() for part in key_of(word).split()][:QUERY_WORDS]
