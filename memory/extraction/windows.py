"""The next part of a conversation that fits into one model call."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import QuerySet
from django.utils import timezone

from memory.extraction.prompts.facts import PromptMessage
from memory.models import Kind, LedgerEntry, Memory, Message, State
from memory.outcomes import Allowed
from memory.predicates.admission import RefusalCause, admit, own_words
from memory.predicates.limits import SPOKEN_ROLES

WINDOW = 12_000
SMALLEST_PIECE = 400
# A message's number, role and date. Counting them also bounds the facts that one answer must hold.
MESSAGE_OVERHEAD = 100
ROWS_READ = 400
EARLIER_MESSAGES = 4
EARLIER_LENGTH = 500
_LAST_BREAK = re.compile(r".*(?:\n|[.!?]\s|[。！？])", re.DOTALL)


@dataclass
class Window:
    # Where the ledger stands once this window is done.
    position: int
    offset: int
    said: list[PromptMessage] = field(default_factory=list)
    # The stored messages, by the number under which the model sees them. Each window counts from 1.
    messages: dict[int, Message] = field(default_factory=dict)
    earlier: list[PromptMessage] = field(default_factory=list)
    size: int = 0

    def is_only_small_talk(self) -> bool:
        """A "yes" is worth a call only if there is something before it that it may agree to."""
        return not self.said or all(admit(said.text) != Allowed() for said in [*self.earlier, *self.said])


def next_window(entry: LedgerEntry) -> Window:
    limit = entry.window or WINDOW
    end = min(entry.end, entry.position + ROWS_READ)
    window = Window(position=end, offset=0)
    for message, words in _words(_spoken(entry).filter(position__gte=entry.position, position__lt=end)):
        start = entry.offset if message.position == entry.position else 0
        rest = words[start:]
        if not rest.strip():
            continue
        if window.said and window.size + len(rest) + MESSAGE_OVERHEAD > limit:
            window.position = message.position
            break
        piece = _first_piece(rest, max(limit - MESSAGE_OVERHEAD, SMALLEST_PIECE))
        if not window.said:
            window.earlier = _earlier(entry, message, words[:start])
        number = len(window.said) + 1
        window.said.append(_said(message, piece, number))
        window.messages[number] = message
        window.size += len(piece) + MESSAGE_OVERHEAD
        if len(piece) < len(rest):
            window.position, window.offset = message.position, start + len(piece)
            break
    return window


def _spoken(entry: LedgerEntry) -> QuerySet[Message]:
    messages = Message.objects.filter(conversation_id=entry.conversation_id, role__in=SPOKEN_ROLES)
    return messages.exclude(text="").defer("blocks").order_by("position")


def _words(messages: QuerySet[Message]) -> Iterator[tuple[Message, str]]:
    """Each message with what the model may see of it."""
    for message in messages:
        words = own_words(message.text)[0]
        verdict = admit(words, message.role)
        # An acknowledgement is no memory, but it tells a proposal from a decision.
        if isinstance(verdict, Allowed) or verdict.cause == RefusalCause.ACKNOWLEDGEMENT:
            yield message, _without_retired(message, words)


def _without_retired(message: Message, words: str) -> str:
    """What someone has asked to forget must not come back as a fact. Blanks keep the offsets true."""
    ended = Memory.objects.filter(message=message, state__in=(State.RETIRED, State.REVISED))
    for passage in ended.exclude(ended_with__kind__in=(Kind.FACT, Kind.NOTE)).values_list("text", flat=True):
        words = words.replace(passage, " " * len(passage))
    return words


def _first_piece(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    sentences = _LAST_BREAK.match(text, length // 2, length)
    return text[: sentences.end() if sentences else length]


def _earlier(entry: LedgerEntry, first: Message, already_read: str) -> list[PromptMessage]:
    """Context for "he" and "that one". After two failures it goes: it may be what the model balks at."""
    if entry.attempts > 1:
        return []
    before = _spoken(entry).filter(position__lt=first.position).reverse()[:EARLIER_MESSAGES]
    context = [*reversed(list(_words(before))), (first, already_read)]
    return [_said(message, words[-EARLIER_LENGTH:]) for message, words in context if words.strip()]


def _said(message: Message, text: str, number: int = 0) -> PromptMessage:
    return PromptMessage(number, message.role, message.name, timezone.localtime(message.at), text.strip())
