"""Finds the reply that followed each turn, once it is captured, and estimates what it drew on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import takewhile

from django.db.models import QuerySet
from django.db.models.functions import Left
from django.utils import timezone

from memory.db import receipts_alias, writing
from memory.models import Conversation, Memory, MemoryUse, Message, TurnReceipt
from memory.predicates.limits import SPOKEN_ROLES
from memory.receipts.estimate import drawn_on
from memory.receipts.feedback import recount

WAIT = timedelta(days=1)
# Clocks differ, and some callers capture a prompt before they recall for it.
SLACK = timedelta(minutes=2)
MOST_MESSAGES = 400
EARLIER_MESSAGES = 6
CHARS_READ = 20_000
# So much of a query's start tells the message that it came from.
QUERY_START = 80
BATCH = 200
TURNS_PER_ROUND = 100


@dataclass(frozen=True)
class _Said:
    id: int
    position: int
    role: str
    text: str
    after_turn: bool
    before_next_turn: bool


def judge_replies() -> bool:
    """Look at the waiting turns whose conversation has grown. True if more are ready."""
    waiting = TurnReceipt.objects.filter(messages_seen__isnull=False).order_by("id")
    rows = waiting.values_list("id", "space", "conversation", "messages_seen", "created_at")
    last, judged, too_old = 0, 0, timezone.now() - WAIT
    while page := list(rows.filter(id__gt=last)[:BATCH]):
        last = page[-1][0]
        found = Conversation.objects.select_related("space").filter(
            space__name__in={row[1] for row in page}, name__in={row[2] for row in page}, erased=False
        )
        conversations = {(each.space.name, each.name): each for each in found}
        given_up = []
        for receipt_id, space, name, seen, at in page:
            conversation = conversations.get((space, name))
            if conversation and conversation.message_count != seen:
                _judge(receipt_id, conversation)
                if (judged := judged + 1) == TURNS_PER_ROUND:
                    return True
            elif at < too_old:
                given_up.append(receipt_id)
        if given_up:
            with writing(receipts_alias()):
                waiting.filter(id__in=given_up).update(messages_seen=None)
    return False


def reply_text(space: str, conversation: str, reply_ids: Sequence[int]) -> str:
    """Read from the conversation, so that what is erased there is gone here."""
    messages = Message.objects.filter(
        conversation__space__name=space, conversation__name=conversation, conversation__erased=False
    )
    texts = _spoken(messages).filter(id__in=reply_ids).order_by("position")
    return "\n\n".join(texts.values_list(Left("text", CHARS_READ), flat=True))[:CHARS_READ]


def _judge(receipt_id: int, conversation: Conversation) -> None:
    turn = TurnReceipt.objects.filter(id=receipt_id).first()
    if turn is None:
        return
    following = _after_prompt(turn, _said_around(turn, conversation)) if turn.detail and turn.query else []
    answer = list(takewhile(lambda said: said.role != "user", following))
    reply_ids = [said.id for said in answer]
    used = _estimate(turn, conversation, answer) if answer and reply_ids != turn.reply_ids else None
    # An agent's reply comes in parts. It is whole once the user has spoken again.
    is_over = not turn.query or bool(answer and len(answer) < len(following))
    is_over = is_over or turn.created_at < timezone.now() - WAIT
    with writing(receipts_alias()):
        # Not if the turn has asked again meanwhile: it has another block then.
        same = TurnReceipt.objects.filter(id=turn.id, created_at=turn.created_at)
        if same.update(messages_seen=None if is_over else conversation.message_count) and used is not None:
            same.update(reply_ids=reply_ids)
            given = MemoryUse.objects.filter(receipt_id=turn.id)
            given.update(estimated=False)
            given.filter(memory_id__in=used).update(estimated=True)
            recount(turn.id)


def _said_around(turn: TurnReceipt, conversation: Conversation) -> list[_Said]:
    later_turns = TurnReceipt.objects.filter(space=turn.space, conversation=turn.conversation, id__gt=turn.id)
    next_at = later_turns.exclude(query="").order_by("id").values_list("created_at", flat=True).first()
    messages = _spoken(conversation.messages.all()).filter(at__gte=turn.created_at - SLACK)
    rows = messages.order_by("position").values_list("id", "position", "role", Left("text", CHARS_READ), "at")
    return [
        _Said(key, position, role, text, at >= turn.created_at, next_at is None or at < next_at)
        for key, position, role, text, at in rows[:MOST_MESSAGES]
    ]


def _after_prompt(turn: TurnReceipt, said: list[_Said]) -> list[_Said]:
    """From the reply's first message on. The prompt is known by its words or, if none has them, by the clock."""
    start = " ".join(turn.query.split())[:QUERY_START]
    for place, message in enumerate(said):
        if message.role == "user" and start in " ".join(message.text.split()):
            rest = said[place + 1 :]
            # The same words may have been asked, and answered, just before this turn.
            if not rest or (rest[0].role != "user" and rest[0].after_turn):
                return rest
    for place, message in enumerate(said):
        if message.role != "user" and message.after_turn and message.before_next_turn:
            return said[place:]
    return []


def _estimate(turn: TurnReceipt, conversation: Conversation, answer: list[_Said]) -> set[int]:
    earlier = _spoken(conversation.messages.all()).filter(position__lt=answer[0].position)
    prompt = earlier.order_by("-position").values_list(Left("text", CHARS_READ), flat=True)[:EARLIER_MESSAGES]
    spans = {memory_id: spans for memory_id, _, spans, *_ in (turn.detail or {})["lines"]}
    shown = {
        memory_id: " ".join(text[start:end] for start, end in spans[memory_id])
        for memory_id, text in Memory.objects.filter(id__in=spans).order_by("id").values_list("id", "text")
    }
    reply = "\n".join(said.text for said in answer)[:CHARS_READ]
    return drawn_on(reply, "\n".join([turn.query, *prompt]), shown)


def _spoken(messages: QuerySet[Message]) -> QuerySet[Message]:
    """Tool calls and their results have no text."""
    return messages.filter(role__in=SPOKEN_ROLES, erased=False).exclude(text="")
