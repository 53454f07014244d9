"""Has the model write the digest of one entity."""

from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from memory.extraction import gateway
from memory.extraction.prompts import dossier
from memory.extraction.setup import lease_seconds
from memory.graph import digests
from memory.graph.dossiers import FEWEST_STATEMENTS, LONGEST, statements_about
from memory.leases import lease
from memory.models.graph import Entity
from memory.models.memories import Kind as MemoryKind
from memory.models.memories import Memory
from memory.predicates.failures import Failure, Kind
from memory.predicates.model_budget import Purpose
from memory.predicates.redaction import clean

SHOWN_LENGTH = 1_000


def write_next() -> bool:
    """True if an entity was dealt with."""
    if digests.next_owed() is None:
        return False
    with lease("dossiers", lease_seconds()) as held:
        entity = digests.next_owed() if held else None
        if entity:
            _write(entity)
        return entity is not None


def shown(memories: Iterable[Memory]) -> list[dict[str, Any]]:
    """Memories as the prompts show them."""
    return [
        {
            "id": memory.id,
            "kind": memory.kind,
            **({"speaker": memory.speaker or memory.role} if memory.kind == MemoryKind.QUOTE else {}),
            "date": f"{timezone.localtime(memory.at):%Y-%m-%d}",
            "text": memory.text[:SHOWN_LENGTH],
        }
        for memory in memories
    ]


def _write(entity: Entity) -> None:
    statements = list(statements_about(entity))
    if len(statements) < FEWEST_STATEMENTS:
        digests.pass_over(entity)
        return
    request = dossier.request(entity.name, shown(statements))
    answers = gateway.ask_for(dossier.Answer, Purpose.DOSSIER, request, entity.space_id)
    if isinstance(answers, Failure):
        (digests.pass_over if answers.kind is Kind.INPUT else digests.put_off)(entity)
        return
    shown_ids = [memory.id for memory in statements]
    sources = [memory_id for memory_id in shown_ids if memory_id in answers[0].sources]
    text = " ".join(clean(answers[0].digest).split())
    if sources and 0 < len(text) <= LONGEST:
        digests.keep(entity, text, sources, shown_ids)
    else:
        digests.pass_over(entity)
