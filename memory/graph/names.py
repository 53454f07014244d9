"""Which entities and relations one memory names. No model and no database are involved."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from memory.predicates.harness import APPROVED_PLAN, MAIN_AGENT
from memory.predicates.limits import ENTITIES_PER_MEMORY, ENTITY_LABEL_LENGTH, ENTITY_NAME_LENGTH

# Roles, not people: as entities they would tie every memory to every other.
NOBODY = {"user", "the user", "assistant", "the assistant", "system", "tool", "human", "ai", "i", "me", "you"}
NOBODY |= {MAIN_AGENT, APPROVED_PLAN}
_DIRECTIVES = {"include", "define", "ifdef", "ifndef", "endif", "pragma", "undef", "if", "else", "elif"}

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
LINK = re.compile(r"(?<![\w\]])\[\[([^\s\[\]|#\"'$:][^\[\]|#\n]{0,119})(?:[|#][^\[\]\n]{0,200})?\]\]")
_TAG = re.compile(r"(?<![^\s(])#([^\W\d_][\w/-]{0,59})")
_COLOUR = re.compile(r"(?=.*\d|(.)\1\1)(?:[0-9a-f]{3}|[0-9a-f]{6}|[0-9a-f]{8})", re.IGNORECASE)


@dataclass(frozen=True)
class Name:
    text: str
    kind: str


@dataclass
class Named:
    """Entities by key, and relations as (subject's key, relation, object's key)."""

    entities: dict[str, Name] = field(default_factory=dict)
    relations: set[tuple[str, str, str]] = field(default_factory=set)

    def add(self, name: object, kind: object = "") -> str | None:
        text = _tidy(name, ENTITY_NAME_LENGTH)
        key = key_of(text)
        if key not in self.entities and key and len(self.entities) < ENTITIES_PER_MEMORY:
            self.entities[key] = Name(text, _tidy(kind, ENTITY_LABEL_LENGTH).lower())
        return key if key in self.entities else None


def key_of(name: str) -> str:
    """One key for "Kiln API", "kiln-api" and "#kiln_api"; "C", "C++" and "C#" stay three."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    words = (word.strip(".,;:!?\"'“”‘’()[]{}<>*`").lstrip("#@") for word in re.split(r"[\s_-]+", folded))
    return " ".join(word for word in words if word)[:ENTITY_NAME_LENGTH]


def named_in(text: str, speaker: str, about: dict[str, Any] | None) -> Named:
    named = Named()
    for entity in _records(about, "entities"):
        named.add(entity.get("name"), entity.get("kind"))
    for relation in _records(about, "relations"):
        subject, target = named.add(relation.get("subject")), named.add(relation.get("object"))
        label = _tidy(relation.get("relation"), ENTITY_LABEL_LENGTH)
        if subject and target and label and subject != target:
            named.relations.add((subject, label, target))
    if key_of(speaker) not in NOBODY:
        named.add(speaker, "person")
    prose = _CODE.sub(" ", text)
    for link in LINK.findall(prose):
        if any(character.isalpha() for character in link):
            named.add(link)
    for tag in _TAG.findall(prose):
        if tag not in _DIRECTIVES and not _COLOUR.fullmatch(tag):
            named.add(tag, "tag")
    return named


def _records(about: dict[str, Any] | None, part: str) -> list[dict[str, Any]]:
    records = (about or {}).get(part)
    return [record for record in records if isinstance(record, dict)] if isinstance(records, list) else []


def _tidy(value: object, length: int) -> str:
    return " ".join(value.split())[:length] if isinstance(value, str) else ""
