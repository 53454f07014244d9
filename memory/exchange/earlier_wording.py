"""Notes that an earlier release imported under another origin, as when it left their headings out."""

from memory.exchange import lines
from memory.exchange.items import WRITER, NoteItem
from memory.intake import inbox
from memory.models import Action, Event, InboxEntry, Memory, State
from memory.predicates.dedup import same_claim
from memory.predicates.redaction import clean


def carried_over(space: str, items: list[NoteItem]) -> tuple[list[NoteItem], dict[str, InboxEntry]]:
    """The items, each revising its former self or going by its former origin, and the entries that are revised."""
    former = lines.latest_entries(space, [item.formerly for item in items if item.formerly])
    if not former:
        return items, {}
    known = lines.latest_entries(space, [item.origin for item in items])
    candidates = [item for item in items if item.formerly in former and item.origin not in known]
    unchanged = {item.origin for item in candidates if _says(former[item.formerly].memory, item)}
    # Lines under different headings were one note. Only one of them can take it over, and the others are new.
    spoken_for = _reworded_already(space, former) if candidates else set()
    taken = spoken_for | {item.formerly for item in candidates if item.origin in unchanged}
    updates: dict[str, dict[str, str]] = {}
    revised: dict[str, InboxEntry] = {}
    for item in candidates:
        entry = former[item.formerly]
        if item.origin in updates or item.formerly in spoken_for or lines.was_not_memory(entry):
            continue
        if item.origin in unchanged or not lines.own_memory(entry):
            updates[item.origin] = {"origin": item.formerly, "replaces": ""}
        elif item.formerly not in taken:
            taken.add(item.formerly)
            updates[item.origin], revised[item.formerly] = {"replaces": item.formerly}, entry
    return [item.model_copy(update=updates.get(item.origin)) for item in items], revised


def _says(memory: Memory | None, item: NoteItem) -> bool:
    return memory is not None and (memory.text == (text := clean(item.text)) or same_claim(memory.text, text))


def _reworded_already(space: str, former: dict[str, InboxEntry]) -> set[str]:
    ids = [entry.memory_id for entry in former.values() if entry.memory_id]
    waiting = inbox.owed().filter(space__name=space, draft__has_key="replaces")
    revisions = Event.objects.filter(memory__in=ids, action=Action.REVISED, by=WRITER)
    reworded = {
        *waiting.values_list("draft__replaces", flat=True),
        *revisions.filter(memory__state=State.REVISED).values_list("memory_id", flat=True),
    }
    return {origin for origin, entry in former.items() if entry.memory_id in reworded}
