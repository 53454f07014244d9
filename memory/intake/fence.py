"""Keeps what was erased from coming back: through a writer that was under way, or as a copy that comes later."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache, lru_cache

from django.db.models import Q, QuerySet
from django.utils import timezone

from memory.errors import Conflict
from memory.intake.cutting import cut_message, cut_statement
from memory.intake.drafts import Draft
from memory.intake.fingerprints import Fingerprints, words_left
from memory.intake.inbox import fingerprint
from memory.models import Erasure, Message, Space, SpaceErasure
from memory.predicates.admission import CUT_MARK, own_words
from memory.predicates.scope import prefixes_of

# For so long after an erasure, work that began before it may still come in.
UNDER_WAY = timedelta(days=1)
# A shorter message, such as "Yes, please", is often said twice in one conversation.
LEAST_WORDS_OF_A_RESEND = 3

_NOTHING = Fingerprints()


class ErasedMeanwhile(Conflict):
    pass


class SpaceErased(ErasedMeanwhile):
    pass


@dataclass(frozen=True)
class Began:
    at: datetime
    # The key of an import, whose batches come as requests of their own.
    run: str = ""
    # The space as it was when the writer read from it. Whatever was erased since may be in what it writes.
    read: Space | None = None


_began: ContextVar[Began | None] = ContextVar("began", default=None)


@contextmanager
def under_way(began: Began) -> Iterator[None]:
    """For a writer that takes its time. Each of its writes is refused if the place was erased since it began."""
    token = _began.set(began)
    try:
        yield
    finally:
        _began.reset(token)


def check_space(name: str) -> None:
    if (began := _began.get()) is None:
        return
    above = Q(subtree=True, name_digest__in=[fingerprint(prefix) for prefix in prefixes_of(name)])
    for erasure in SpaceErasure.objects.filter(above | Q(name_digest=fingerprint(name))):
        if began.run in erasure.runs or began.at <= erasure.at <= timezone.now():
            raise SpaceErased("The space was erased after this began, and stays erased.")
    if began.read and erased_since(began.read):
        raise ErasedMeanwhile("Something in the space was erased after this began, and could be in it.")


def check_conversation(space: Space, name: str) -> None:
    if (began := _began.get()) and _since(space.name, began.at).filter(conversation_name=name).exists():
        raise ErasedMeanwhile("The conversation was erased after this began, and stays erased.")


def erased_since(space: Space) -> bool:
    """Whether anything in it was erased since `space` was read."""
    return Erasure.objects.filter(space=space, generation__gt=space.generation).exists()


def erased_so_far(space: str) -> Fingerprints:
    """The same object for as long as nothing more is erased."""
    latest = Erasure.objects.filter(space__name=space).order_by("-id").values_list("id", "at").first()
    return _erased_up_to(space, *latest) if latest else _NOTHING


@lru_cache(maxsize=32)
def _erased_up_to(space: str, last_id: int, at: datetime) -> Fingerprints:
    return _fingerprints(Erasure.objects.filter(space__name=space, id__lte=last_id))


def screen_drafts(space: str, drafts: Sequence[Draft], *, bulk: bool) -> list[Draft]:
    """Whoever asks now to have erased words remembered may have them. A file or an older writer may not."""
    began = _began.get()
    erased = erased_so_far(space) if bulk else _fingerprints(_since(space, began.at)) if began else _NOTHING
    return [screened(draft, erased) for draft in drafts]


def screened(draft: Draft, erased: Fingerprints) -> Draft:
    text = cut_statement(draft.text, erased)
    return draft if text == draft.text else replace(draft, text=text, about={}, questions=())


def screen_messages(space: str, conversation: str, rows: Sequence[Message], erased: Fingerprints) -> None:
    """Cut the messages of one request before they are stored. Only the user's new turn may say erased words again."""
    if not erased:
        return
    last_turn = max(
        (index for index, row in enumerate(rows) if row.role == "user" and row.text.strip()), default=0
    )

    @cache
    def erasures(since: datetime | None) -> tuple[Fingerprints, Fingerprints]:
        """All of them, and those of this very conversation."""
        found = _since(space, since)
        return _fingerprints(found) if since else erased, _fingerprints(
            found.filter(conversation_name=conversation)
        )

    lately = timezone.now() - UNDER_WAY
    for index, row in enumerate(rows):
        spoken = _NOTHING
        if erased.is_repeated_in(row.text):
            is_old = row.bulk or index < last_turn or _is_resent(space, conversation, row)
            if is_old or row.role != "user":
                # A new reply may echo what its model was shown before the erasure.
                spoken, own = erasures(lately if row.role == "assistant" and not is_old else None)
                if not is_old:
                    spoken |= own.phrases_as_sentences()
                elif own.is_repeated_in(own_words(row.text)[0]):
                    row.text, row.blocks = CUT_MARK, None
        cut_message(row, erased, spoken)
        only_text = all(block["type"] == "text" for block in row.blocks or ())
        if only_text and CUT_MARK in row.text and not words_left(row.text):
            row.text, row.blocks, row.name, row.metadata, row.erased = "", None, "", {}, True


def _is_resent(space: str, conversation: str, row: Message) -> bool:
    """History that was trimmed to a message or two cannot be told from a new turn by its place."""
    stored = Message.objects.filter(conversation__space__name=space, conversation__name=conversation)
    could_be = row.external_id is None and words_left(row.text) >= LEAST_WORDS_OF_A_RESEND
    return could_be and stored.filter(digest=row.digest).exists()


def _since(space: str, moment: datetime | None) -> QuerySet[Erasure]:
    erasures = Erasure.objects.filter(space__name=space)
    # One that lies ahead was before the clock was set back.
    return erasures.filter(at__range=(moment, timezone.now())) if moment else erasures


def _fingerprints(erasures: QuerySet[Erasure]) -> Fingerprints:
    return Fingerprints.unpack(*erasures.values_list("fingerprints", flat=True))
