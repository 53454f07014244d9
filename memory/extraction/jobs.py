"""The model's scheduled work: the next window to extract, else a probe, else an entity's dossier."""

from memory.extraction import enrolment, ledger
from memory.extraction.extractor import extract_window
from memory.extraction.prompts import dossier
from memory.graph import dossiers
from memory.leases import lease
from memory.llm import gateway, pauses
from memory.llm.backends import ModelRequest
from memory.llm.setup import lease_seconds, named_model
from memory.llm.structured import shown
from memory.models import Entity
from memory.predicates.failures import Failure, FailureKind
from memory.predicates.model_budget import Budget, Purpose
from memory.predicates.redaction import clean

# More than can be under way at once, so that some candidate is free.
CANDIDATES = 70
PROBE = ModelRequest("Answer with one word.", [{"role": "user", "content": "Are you there?"}], max_tokens=16)


def extract() -> bool:
    """One round, with one model call at most. True if more can be done now."""
    more_to_enrol = enrolment.sweep()
    return (bool(named_model()) and _call_once()) or more_to_enrol


def _call_once() -> bool:
    ready = ledger.ready(CANDIDATES)
    for entry in ready:
        with lease(f"extract:{entry.conversation_id}", lease_seconds()) as held:
            if held:
                return extract_window(entry.id, held)
    if ready or pauses.holding_back(Budget.DAILY):
        return False
    if pauses.model_pause():
        # Nothing is owed that could serve as the probe, and health must not stay red after a fix.
        gateway.ask(Purpose.PROBE, PROBE)
        return False
    return write_next_dossier()


def write_next_dossier() -> bool:
    """True if an entity was dealt with."""
    if dossiers.next_owed() is None:
        return False
    with lease("dossiers", lease_seconds()) as held:
        entity = dossiers.next_owed() if held else None
        if entity:
            _write_dossier(entity)
        return entity is not None


def _write_dossier(entity: Entity) -> None:
    statements = list(dossiers.statements_about(entity))
    if len(statements) < dossiers.FEWEST_STATEMENTS:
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
    if sources and 0 < len(text) <= dossiers.LONGEST:
        dossiers.keep(entity, text, sources, shown_ids)
    else:
        dossiers.pass_over(entity)
