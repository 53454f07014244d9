"""Has the model write the dossier of one entity."""

from memory.extraction.prompts import dossier
from memory.graph import dossiers
from memory.graph.dossiers import FEWEST_STATEMENTS, LONGEST, statements_about
from memory.leases import lease
from memory.llm import gateway
from memory.llm.setup import lease_seconds
from memory.llm.structured import shown
from memory.models.graph import Entity
from memory.predicates.failures import Failure, FailureKind
from memory.predicates.model_budget import Purpose
from memory.predicates.redaction import clean


def write_next() -> bool:
    """True if an entity was dealt with."""
    if dossiers.next_owed() is None:
        return False
    with lease("dossiers", lease_seconds()) as held:
        entity = dossiers.next_owed() if held else None
        if entity:
            _write(entity)
        return entity is not None


def _write(entity: Entity) -> None:
    statements = list(statements_about(entity))
    if len(statements) < FEWEST_STATEMENTS:
        dossiers.pass_over(entity)
        return
    request = dossier.request(entity.name, shown(statements))
    answers = gateway.ask_for(dossier.Answer, Purpose.DOSSIER, request, entity.space_id)
    if isinstance(answers, Failure):
        (dossiers.pass_over if answers.kind is FailureKind.INPUT else dossiers.put_off)(entity)
        return
    shown_ids = [memory.id for memory in statements]
    sources = [memory_id for memory_id in shown_ids if memory_id in answers[0].sources]
    text = " ".join(clean(answers[0].digest).split())
    if sources and 0 < len(text) <= LONGEST:
        dossiers.keep(entity, text, sources, shown_ids)
    else:
        dossiers.pass_over(entity)
