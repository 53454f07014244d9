"""Extracts one window. The model is asked outside any transaction; facts and ledger then move in one."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from memory import spaces
from memory.db import writing
from memory.errors import NotFound
from memory.extraction import ledger
from memory.extraction.changes import Proposal, judged
from memory.extraction.ledger import WRITER
from memory.extraction.prompts import facts, facts_answer
from memory.extraction.related import related_to
from memory.extraction.windows import WINDOW, Window, next_window
from memory.intake import changes, fence
from memory.intake.drafts import Draft
from memory.intake.remember import settle, submit
from memory.leases import HeldLease
from memory.llm import gateway, pauses
from memory.models import Kind, LedgerEntry, Memory, Message, Space, State
from memory.predicates.failures import Failure, FailureCause, FailureKind
from memory.predicates.model_budget import Purpose

ATTEMPTS = 4
KNOWN_LENGTH = 600
INBOX_RETRY = timedelta(seconds=30)


def extract_window(entry_id: int, held: HeldLease) -> bool:
    """Under the conversation's lease. False if asking again at once would be of no use."""
    # Read again: another worker may have dealt with it since it was chosen.
    owed = LedgerEntry.objects.filter(ledger.UNFINISHED, id=entry_id, wanted=True, parked=False)
    entry = owed.select_related("space", "conversation").first()
    if entry is None or not _earlier_facts_are_in(entry):
        return True
    window = next_window(entry)
    if window.is_only_small_talk():
        _finish(entry, window, held, [], refused=0)
        return True

    texts = [said.text for said in window.said]
    related = related_to(entry.conversation, list(window.messages.values()), texts)
    known = [
        facts.PromptMemory(m.id, timezone.localtime(m.at), m.text[:KNOWN_LENGTH])
        for m in _that_fit(related, entry)
    ]
    purpose = Purpose.HISTORY if entry.history else Purpose.EXTRACTION
    request = facts.request(window.said, window.earlier, known)
    if not held.renew():
        return True
    answers = gateway.ask_for(facts_answer.Answer, purpose, request, entry.space_id)
    if isinstance(answers, Failure):
        _note_failure(entry, window, purpose, answers)
        return answers.kind is FailureKind.INPUT
    changes = [change for answer in answers for change in answer.changes]
    proposals = judged(changes, window.said, {memory.id for memory in known})
    _finish(entry, window, held, proposals, refused=len(changes) - len(proposals))
    return True


def _that_fit(related: list[Memory], entry: LedgerEntry) -> list[Memory]:
    """The memories alone can fill a small context, so they are halved with the window. The latest stay."""
    if entry.cause not in (FailureCause.TOO_LARGE, FailureCause.PROMPT_CUT):
        return related
    return related[len(related) - (len(related) >> entry.attempts) :]


def _earlier_facts_are_in(entry: LedgerEntry) -> bool:
    """A fact that is still in the inbox could not be shown to the model, and so never be corrected."""
    waiting = ledger.unpromoted_facts(entry.space_id).order_by("id")
    if not entry.history:
        waiting = waiting.filter(bulk=False)
    for fact_id in list(waiting.values_list("id", flat=True)):
        result = settle(entry.space, fact_id)
        if result.outcome == "deferred":
            with writing():
                _where_it_stood(entry).update(cause=result.cause, retry_at=timezone.now() + INBOX_RETRY)
            return False
    return True


def _finish(
    entry: LedgerEntry, window: Window, held: HeldLease, proposals: Sequence[Proposal], refused: int
) -> None:
    larger = entry.window * 2 if entry.window else WINDOW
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
            space = spaces.lock(entry.space_id)
        except NotFound:
            return
        if fence.erased_since(entry.space):
            return  # The model was also shown memories, and earlier messages. It is asked again.
        if held.renew() and _is_unchanged(window) and _where_it_stood(entry).update(**progress):
            _submit_proposals(space, proposals, window.messages, bulk=entry.history)


def _is_unchanged(window: Window) -> bool:
    """Words that were erased while the model read them must not return as a fact."""
    read = {message.id: message.text for message in window.messages.values()}
    return dict(Message.objects.filter(id__in=read).values_list("id", "text")) == read


def _where_it_stood(entry: LedgerEntry) -> QuerySet[LedgerEntry]:
    return LedgerEntry.objects.filter(id=entry.id, position=entry.position, offset=entry.offset)


def _note_failure(entry: LedgerEntry, window: Window, purpose: Purpose, failure: Failure) -> None:
    """Only a failure of this input counts as an attempt. The others are the shared pause's business."""
    if failure.cause is FailureCause.TOKEN_BUDGET:
        pauses.pause_budget(purpose.budget)
    if failure.cause is FailureCause.BUSY:
        return
    noted: dict[str, object] = {"tried_at": timezone.now()}
    if failure.kind is FailureKind.INPUT or failure.cause is FailureCause.TIMEOUT:
        noted["window"] = window.size // 2
    if failure.kind is FailureKind.INPUT:
        head = window.messages[1].position
        noted |= {
            "attempts": entry.attempts + 1,
            # Halving goes on until one message is left, so that the operator is shown the culprit.
            "parked": entry.attempts + 1 >= ATTEMPTS and len(window.said) == 1,
            "cause": failure.cause,
            "detail": failure.detail,
            "position": head,
            "offset": entry.offset if head == entry.position else 0,
        }
    with writing():
        _where_it_stood(entry).update(**noted)


def _submit_proposals(
    space: Space, proposals: Sequence[Proposal], messages: Mapping[int, Message], bulk: bool
) -> None:
    """Inside a transaction, under the space's lock."""
    for proposal in proposals:
        cited = [messages[said.number] for said in proposal.cited]
        outdated = _outdated_by(proposal, space)
        if proposal.text:
            submit(
                space.name, [_draft(proposal, cited, outdated)], lane=cited[-1].lane, writer=WRITER, bulk=bulk
            )
        elif outdated:
            changes.retire(outdated, by=WRITER)


def _outdated_by(proposal: Proposal, space: Space) -> Memory | None:
    """A model may not end what a person pinned, nor let old words overrule what was said after them."""
    endable = Memory.objects.filter(space=space, state=State.CURRENT, pinned=False, at__lte=proposal.said_at)
    return None if proposal.ends is None else endable.filter(id=proposal.ends).first()


def _draft(proposal: Proposal, cited: list[Message], outdated: Memory | None) -> Draft:
    return Draft(
        text=proposal.text,
        kind=Kind.FACT.value,
        category=proposal.category,
        metadata=cited[-1].metadata,
        # A correction may name an earlier day, but it cannot begin before what it corrects.
        at=proposal.said_at if outdated and proposal.at < outdated.at else proposal.at,
        replaces=outdated.id if outdated else None,
        message_ids=tuple(message.id for message in cited),
        standing=proposal.standing.value,
        about=proposal.about,
        questions=proposal.questions,
    )
