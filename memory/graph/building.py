"""Keeps a space's graph in step with its memories, by the same `changed > seen` as the index."""

from collections import Counter

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from more_itertools import sliced

from memory import spaces
from memory.db import writing
from memory.errors import NotFound
from memory.graph.names import Name, Named, named_in
from memory.index.backlog import no_import_waiting
from memory.models import (
    STATEMENT_KINDS,
    Entity,
    GraphProgress,
    Kind,
    Memory,
    Mention,
    Purge,
    Relation,
    Source,
    Space,
    State,
)

BATCH = 200

SPACES_PER_ROUND = 20
BATCHES_PER_SPACE = 5


def catch_up_spaces() -> bool:
    # In random order, so that spaces which are always behind cannot keep the others out.
    ready = spaces_behind().filter(no_import_waiting("id"))
    behind = list(ready.order_by("?").values_list("id", flat=True)[:SPACES_PER_ROUND])
    unfinished = [catch_up(space_id, BATCHES_PER_SPACE) for space_id in behind]
    return any(unfinished) or len(behind) == SPACES_PER_ROUND


def spaces_behind() -> QuerySet[Space]:
    caught_up = Q(graph__generation=F("generation"), graph__after_id=None)
    return Space.objects.filter(generation__gt=0).exclude(id__in=Space.objects.filter(caught_up).values("id"))


def catch_up(space_id: int, batches: int) -> bool:
    """Takes in up to so many batches of changes. True if more are waiting."""
    return all(spaces_behind().filter(id=space_id).exists() and _take_batch(space_id) for _ in range(batches))


def backlog(space: Space) -> int:
    return _unseen(GraphProgress.objects.filter(space=space).first() or GraphProgress(space=space)).count()


def purge(erased: Purge) -> None:
    """The names in erased memories go, and any dossier that they could have fed. A whole graph goes with its space."""
    for ids in sliced(erased.memory_ids, BATCH):
        with writing():
            if Space.objects.select_for_update(no_key=True).filter(id=erased.space_id).first():
                _apply(erased.space_id, list(Memory.objects.filter(id__in=ids)))


def _take_batch(space_id: int) -> bool:
    with writing():
        try:
            space = spaces.lock(space_id)
        except NotFound:
            return False
        progress = GraphProgress.objects.get_or_create(space=space)[0]
        memories = list(_unseen(progress).order_by("changed", "id")[:BATCH])
        _apply(space_id, memories)
        more = len(memories) == BATCH
        progress.generation = memories[-1].changed if more else space.generation
        progress.after_id = memories[-1].id if more else None
        progress.save()
    return more


def _unseen(progress: GraphProgress) -> QuerySet[Memory]:
    unseen = Q(changed__gt=progress.generation)
    if progress.after_id is not None:
        unseen |= Q(id__gt=progress.after_id)
    return Memory.objects.filter(unseen, space_id=progress.space_id, changed__gte=progress.generation)


def _apply(space_id: int, memories: list[Memory]) -> None:
    named = {
        memory.id: named_in(memory.text, memory.speaker, memory.about)
        for memory in memories
        if memory.state == State.CURRENT
    }
    ids = [memory.id for memory in memories]
    old = Mention.objects.filter(memory_id__in=ids)
    before = set(old.values_list("entity_id", "memory_id"))
    if not before and not any(names.entities for names in named.values()):
        return
    entities = _entities_for(space_id, list(named.values()))
    after = {(entities[key], memory_id) for memory_id, names in named.items() for key in names.entities}

    old.delete()
    Relation.objects.filter(memory_id__in=ids).delete()
    Mention.objects.bulk_create(Mention(entity_id=entity, memory_id=memory) for entity, memory in after)
    Relation.objects.bulk_create(
        Relation(subject_id=entities[subject], label=label, object_id=entities[target], memory_id=memory_id)
        for memory_id, names in named.items()
        for subject, label, target in sorted(names.relations)
    )
    _recount(gained=after - before, lost=before - after)
    _outdate_dossiers(memories, gained=after - before, lost=before - after)


def _entities_for(space_id: int, named: list[Named]) -> dict[str, int]:
    """Entity ids by key. The first spelling names an entity, until one with a real kind comes."""
    best: dict[str, Name] = {}
    for names in named:
        for key, name in names.entities.items():
            if key not in best or _says_more(name.kind, best[key].kind):
                best[key] = name
    known = {entity.key: entity for entity in Entity.objects.filter(space_id=space_id, key__in=best)}
    for key, entity in known.items():
        if _says_more(best[key].kind, entity.kind):
            Entity.objects.filter(id=entity.id).update(name=best[key].text, kind=best[key].kind)
    new = Entity.objects.bulk_create(
        Entity(space_id=space_id, key=key, name=name.text, kind=name.kind)
        for key, name in best.items()
        if key not in known
    )
    return {entity.key: entity.id for entity in [*known.values(), *new]}


def _says_more(kind: str, than: str) -> bool:
    return than in ("", "tag") and kind not in ("", "tag")


def _recount(gained: set[tuple[int, int]], lost: set[tuple[int, int]]) -> None:
    change = Counter(entity for entity, _ in gained)
    change.subtract(entity for entity, _ in lost)
    for difference in set(change.values()) - {0}:
        ids = [entity for entity, count in change.items() if count == difference]
        Entity.objects.filter(id__in=ids).update(memories=F("memories") + difference)
    Entity.objects.filter(id__in={entity for entity, _ in lost}, memories__lte=0).delete()


def _outdate_dossiers(
    memories: list[Memory], gained: set[tuple[int, int]], lost: set[tuple[int, int]]
) -> None:
    # Whatever the model was shown may be in its dossier, cited or not.
    statements = {memory.id for memory in memories if memory.kind in STATEMENT_KINDS}
    spoiled = Entity.objects.filter(id__in={entity for entity, memory in lost if memory in statements})
    spoiled.exclude(dossier="").update(dossier="", dossier_sources=[], dossier_owed_since=timezone.now())
    # Only facts from live conversations ask for a dossier: an import must not spend tokens.
    live = Source.objects.filter(memory_id__in=statements, memory__kind=Kind.FACT, message__bulk=False)
    extracted = set(live.values_list("memory_id", flat=True))
    grown = Entity.objects.filter(id__in={entity for entity, memory in gained if memory in extracted})
    grown.filter(dossier_owed_since=None).update(dossier_owed_since=timezone.now())
