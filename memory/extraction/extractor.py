"""Extracts one window. The model is asked outside any transaction; facts and ledger then move in one."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from memory import spaces
from memory.db import writing
from memory.errors import NotFound
from memory.extraction import gateway, ledger, pauses
from memory.extraction.changes import Proposal, judged
from memory.extraction.handover import hand_over
from memory.extraction.prompts import facts, facts_answer
from memory.extraction.related import related_to
from memory.extraction.windows import WINDOW, Window, next_window
from memory.intake.remember import settle
from memory.leases import Held
from memory.models.conversations import Message
from memory.models.ledger import Stretch
from memory.predicates.failures import Failure, Kind, Trouble
from memory.predicates.model_budget import Purpose

ATTEMPTS = 4
KNOWN_LENGTH = 600
INBOX_RETRY = timedelta(seconds=30)


def extract_window(stretch_id: int, held: Held) -> bool:
    """Under the conversation's lease. False if asking again at once would be of no use."""
    # Read again: another worker may have dealt with it since it was chosen.
    owed = Stretch.objects.filter(ledger.UNFINISHED, id=stretch_id, wanted=True, parked=False)
    stretch = owed.select_related("space", "conversation").first()
    if stretch is None or not _earlier_facts_are_in(stretch):
        return True
    window = next_window(stretch)
    if window.is_only_small_talk():
        _finish(stretch, window, held, [], refused=0)
        return True

    texts = [said.text for said in window.said]
    related = related_to(stretch.conversation, list(window.messages.values()), texts)
    known = [facts.Known(m.id, timezone.localtime(m.at), m.text[:KNOWN_LENGTH]) for m in related]
    purpose = Purpose.HISTORY if stretch.history else Purpose.EXTRACTION
    request = facts.request(window.said, window.earlier, known)
    if not held.renew():
        return True
    answers = gateway.ask_for(facts_answer.Answer, purpose, request, stretch.space_id)
    if isinstance(answers, Failure):
        _note_failure(stretch, window, purpose, answers)
        return answers.kind is Kind.INPUT
    changes = [change for answer in answers for change in answer.changes]
    proposals = judged(changes, window.said, {memory.id for memory in known})
    _finish(stretch, window, held, proposals, refused=len(changes) - len(proposals))
    return True


def _earlier_facts_are_in(stretch: Stretch) -> bool:
    """A fact that is still in the inbox could not be shown to the model, and so never be corrected."""
    waiting = ledger.unpromoted_facts(stretch.space_id).order_by("id")
    if not stretch.history:
        waiting = waiting.filter(bulk=False)
    for entry_id in list(waiting.values_list("id", flat=True)):
        result = settle(stretch.space, entry_id)
        if result.outcome == "deferred":
            with writing():
                _where_it_stood(stretch).update(cause=result.cause, retry_at=timezone.now() + INBOX_RETRY)
            return False
    return True


def _finish(
    stretch: Stretch, window: Window, held: Held, proposals: Sequence[Proposal], refused: int
) -> None:
    larger = stretch.window * 2 if stretch.window else WINDOW
    progress = {
        **ledger.FRESH_START,
        "position": window.position,
        "offset": window.offset,
        "window": larger if larger < WINDOW else None,
        "refused": F("refused") + refused,
        "tried_at": timezone.now(),
    }
    with writing():
        try:
            space = spaces.lock(stretch.space_id)
        except NotFound:
            return
        if held.renew() and _is_unchanged(window) and _where_it_stood(stretch).update(**progress):
            hand_over(space, proposals, window.messages, bulk=stretch.history)


def _is_unchanged(window: Window) -> bool:
    """Words that were erased while the model read them must not return as a fact."""
    read = {message.id: message.text for message in window.messages.values()}
    return dict(Message.objects.filter(id__in=read).values_list("id", "text")) == read


def _where_it_stood(stretch: Stretch) -> QuerySet[Stretch]:
    return Stretch.objects.filter(id=stretch.id, position=stretch.position, offset=stretch.offset)


def _note_failure(stretch: Stretch, window: Window, purpose: Purpose, failure: Failure) -> None:
    """Only a failure of this input counts as an attempt. The others are the shared pause's business."""
    if failure.trouble is Trouble.TOKEN_BUDGET:
        pauses.pause_budget(purpose.budget)
    if failure.trouble is Trouble.BUSY:
        return
    noted: dict[str, object] = {"tried_at": timezone.now()}
    if failure.kind is Kind.INPUT or failure.trouble is Trouble.TIMEOUT:
        noted["window"] = window.size // 2
    if failure.kind is Kind.INPUT:
        head = window.messages[1].position
        noted |= {
            "attempts": stretch.attempts + 1,
            # Halving goes on until one message is left, so that the operator is shown the culprit.
            "parked": stretch.attempts + 1 >= ATTEMPTS and len(window.said) == 1,
            "cause": failure.trouble,
            "detail": failure.detail,
            "position": head,
            "offset": stretch.offset if head == stretch.position else 0,
        }
    with writing():
        _where_it_stood(stretch).update(**noted)
