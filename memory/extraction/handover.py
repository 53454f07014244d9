"""Puts judged proposals into the inbox, where they meet the same rules as any writer's."""

from collections.abc import Mapping, Sequence

from memory.extraction.changes import Proposal
from memory.extraction.ledger import WRITER
from memory.intake import changes
from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.models.conversations import Message
from memory.models.memories import Kind, Memory, State
from memory.models.spaces import Space


def hand_over(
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
        about=proposal.about,
        questions=proposal.questions,
    )
