"""The MCP memory server's knowledge graph. Each observation and relation becomes a note that carries it."""

from collections.abc import Iterator

from memory.formats.json_values import sequence, string
from memory.formats.records import Json, Note, Record, Skipped, Unreadable, digest
from memory.formats.text import tidy


def recognises(entry: Json) -> bool:
    return entry.get("type") in ("entity", "relation", "_aim") or "entityType" in entry


def read(entry: Json, line: int) -> Iterator[Record]:
    if entry.get("type") == "relation" or "relationType" in entry:
        yield relation(entry.get("from"), entry.get("relationType"), entry.get("to"), line)
    elif entry.get("type") == "entity" or "entityType" in entry:
        yield from _entity(entry, line)
    else:
        yield Skipped("neither entity nor relation", line)


def relation(source: object, label: object, target: object, line: int) -> Note | Unreadable:
    subject, predicate, other = (tidy(string(part)).strip() for part in (source, label, target))
    if not (subject and predicate and other):
        return Unreadable("a relation needs both ends and a type", line)
    about = {
        "entities": [{"name": subject}, {"name": other}],
        "relations": [{"subject": subject, "relation": predicate, "object": other}],
    }
    return _note(f"{subject} {predicate.replace('_', ' ')} {other}", about, line)


def _entity(entry: Json, line: int) -> Iterator[Record]:
    name, kind = tidy(string(entry.get("name"))).strip(), string(entry.get("entityType")).strip()
    if not name:
        yield Unreadable("an entity without a name", line)
        return
    about = {"entities": [{"name": name, "kind": kind}], "relations": []}
    given = entry.get("observations")
    observations = sequence(given) if isinstance(given, list | None) else [given]
    if not observations:
        yield _note(f"{name} is of the type {kind or 'entity'}", about, line)
    for observation in observations:
        if not isinstance(observation, str):
            yield Unreadable("an observation that is not text", line)
        elif text := tidy(observation).strip():
            yield _note(f"{name}: {text}", about, line)
        else:
            yield Skipped("no text", line)


def _note(text: str, about: Json, line: int) -> Note:
    return Note(text, f"graph:{digest(text)}", about=about, line=line)
