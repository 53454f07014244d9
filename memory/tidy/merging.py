"""Moves all rows of one space into another. Ids stay, so histories, receipts and links stay true."""

from django.db.models import F, Model

from memory import spaces
from memory.intake.erasure import schedule_purge
from memory.intake.fingerprints import Fingerprints
from memory.intake.writer import open_writer
from memory.jobs import wake
from memory.models import (
    BulkChange,
    Conversation,
    DailyLog,
    Erasure,
    FileNote,
    FollowedLine,
    ImportRun,
    InboxEntry,
    LedgerEntry,
    Memory,
    Refusal,
    RequestKey,
    Space,
    State,
    ToolFile,
    Watch,
)
from memory.predicates.limits import NAME_LENGTH

BY = "merge"
# Every other table of a space is derived, and goes with the emptied space.
MOVED: tuple[type[Model], ...] = (
    BulkChange,
    Conversation,
    DailyLog,
    Erasure,
    FileNote,
    FollowedLine,
    ImportRun,
    InboxEntry,
    LedgerEntry,
    Refusal,
    RequestKey,
    ToolFile,
    Watch,
)


def shared_conversations(source: Space, target: Space) -> list[Conversation]:
    theirs = Conversation.objects.filter(space=target).values("name")
    return list(Conversation.objects.filter(space=source, name__in=theirs))


def shared_slots(source: Space, target: Space) -> list[tuple[Memory, Memory]]:
    """Both values of each, the one that was said earlier first."""
    holders = Memory.objects.filter(state=State.CURRENT).exclude(slot="")
    theirs = {memory.slot: memory for memory in holders.filter(space=target)}
    pairs = [(own, theirs[own.slot]) for own in holders.filter(space=source) if own.slot in theirs]
    return [(own, other) if own.at <= other.at else (other, own) for own, other in pairs]


def clashing_file(source: Space, target: Space) -> str | None:
    """A path of the memory tool that both have, unless it is a folder in both."""
    theirs = dict(ToolFile.objects.filter(space=target).values_list("path", "size"))
    own = ToolFile.objects.filter(space=source).order_by("path").values_list("path", "size")
    return next((path for path, size in own if path in theirs and (size, theirs[path]) != (None, None)), None)


def merge(source: Space, target: Space) -> None:
    """In one transaction, under the locks of both."""
    for earlier, later in shared_slots(source, target):
        with open_writer(earlier.space_id) as writer:
            writer.end(earlier, State.REVISED, later.first_at, BY)
        Memory.objects.filter(id=earlier.id).update(replaced_by=later)
    _tell_conversations_apart(source, target)
    _join_records(source, target)
    with open_writer(target.id) as writer:
        # A generation of their own: the writer would take each retired quote for one that has just left recall.
        arrived = spaces.next_generation(writer.space)
        Memory.objects.filter(space=source).update(space=target, changed=arrived)
        generation = writer.generation()
        if Erasure.objects.filter(space=source).update(generation=generation):
            # Processes keep a space's fingerprints until it has a newer erasure.
            Erasure.objects.create(space=target, fingerprints=Fingerprints().pack(), generation=generation)
        # A flush that holds these will find its space gone.
        InboxEntry.objects.filter(space=source, done_at=None).update(lease="", leased_until=None, attempts=0)
        for table in MOVED:
            table._base_manager.filter(space=source).update(space=target)
    # Under a name that nothing else has, so that the purge takes only the index, the map and the graph.
    Space.objects.filter(id=source.id).update(erased=True, name=f"/merged/{source.uid}")
    schedule_purge(Space.with_erased.get(id=source.id), whole_space=True)
    wake("flush")
    wake("embed")


def _tell_conversations_apart(source: Space, target: Space) -> None:
    for conversation in shared_conversations(source, target):
        mark = f" (merged {conversation.id})"
        name = conversation.name[: NAME_LENGTH - len(mark)] + mark
        Conversation.objects.filter(id=conversation.id).update(name=name)


def _join_records(source: Space, target: Space) -> None:
    """Where a space can have only one row of a kind, the target's takes in the source's."""
    keyed: dict[type[Model], str] = {RequestKey: "key", FollowedLine: "origin", ToolFile: "path"}
    for table, key in keyed.items():
        theirs = table._base_manager.filter(space=target).values(key)
        table._base_manager.filter(space=source, **{f"{key}__in": theirs}).delete()
    origins = InboxEntry.objects.filter(space=target, origin__isnull=False).values("origin")
    InboxEntry.objects.filter(space=source, origin__in=origins).update(origin=None)
    for log in DailyLog.objects.filter(space=source):
        same = DailyLog.objects.filter(space=target, day=log.day, writer=log.writer)
        if same.update(size=F("size") + log.size, entries=F("entries") + log.entries):
            log.delete()
    for run in ImportRun.objects.filter(space=source):
        if same_run := ImportRun.objects.filter(space=target, key=run.key).first():
            run.steps.update(run=same_run)
            run.delete()
    watches = {watch.space_id: watch for watch in Watch.objects.filter(space__in=(source, target))}
    if len(watches) == 2:
        watches[source.id].questions.update(watch=watches[target.id])
        watches[source.id].delete()
