"""Extraction's scheduled work."""

from memory.extraction import dossiers, enrolment, ledger
from memory.extraction.extractor import extract_window
from memory.leases import lease
from memory.llm import gateway, pauses
from memory.llm.backends import ModelRequest
from memory.llm.setup import lease_seconds, named_model
from memory.predicates.model_budget import Budget, Purpose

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
    return dossiers.write_next()
