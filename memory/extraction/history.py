"""Imports, and what came before a model was named: extracted only when the operator asks."""

import math
from dataclasses import dataclass

from django.db.models import QuerySet

from memory.access import OPERATOR, Scope, within
from memory.db import writing
from memory.extraction.ledger import UNFINISHED
from memory.extraction.windows import MESSAGE_OVERHEAD, WINDOW
from memory.jobs import wake
from memory.llm.setup import lock_setup
from memory.models import LedgerEntry
from memory.predicates.model_budget import Budget

CHARACTERS_PER_TOKEN = 3
# The instructions, the related memories and the answer.
TOKENS_PER_CALL = 2_500


@dataclass(frozen=True)
class HistorySize:
    conversations: int
    messages: int
    characters: int
    tokens: int
    days: int | None  # At the history budget. None if that is zero.
    asked: int


def size(scope: Scope = OPERATOR) -> HistorySize:
    """What is left of the history, with an estimate of what it would cost."""
    conversations, asked = set(), set()
    messages = characters = tokens = 0
    for entry in _unfinished(scope).iterator():
        left = entry.end - entry.position
        text = entry.characters * left // (entry.end - entry.start)
        sent = text + left * MESSAGE_OVERHEAD
        messages, characters = messages + left, characters + text
        tokens += sent // CHARACTERS_PER_TOKEN + math.ceil(sent / WINDOW) * TOKENS_PER_CALL
        conversations.add(entry.conversation_id)
        if entry.wanted:
            asked.add(entry.conversation_id)
    days = math.ceil(tokens / Budget.HISTORY.limit) if Budget.HISTORY.limit else None
    return HistorySize(len(conversations), messages, characters, tokens, days, len(asked))


def start(scope: Scope = OPERATOR) -> int:
    """Asks for the history that is there now, and says how many conversations that adds."""
    return _set_wanted(scope, True)


def stop(scope: Scope = OPERATOR) -> int:
    return _set_wanted(scope, False)


def _set_wanted(scope: Scope, wanted: bool) -> int:
    changing = _unfinished(scope).filter(wanted=not wanted)
    with writing():
        lock_setup()
        conversations = changing.values("conversation").distinct().count()
        changing.update(wanted=wanted)
        wake("extract")
    return conversations


def _unfinished(scope: Scope) -> QuerySet[LedgerEntry]:
    entries = LedgerEntry.objects.filter(UNFINISHED, within(scope), history=True)
    return entries.filter(conversation__erased=False, space__erased=False)
