"""Conversations' titles. They are users' text, so they are redacted and erased like it."""

from collections.abc import Collection, Iterable

from django.db.models import Exists, OuterRef

from memory.intake import fence
from memory.intake.fingerprints import LEAST_LENGTH, Fingerprints
from memory.intake.writer import erasure_times
from memory.models import Conversation, Message, Space
from memory.predicates.dedup import digest_of
from memory.predicates.limits import NAME_LENGTH
from memory.predicates.redaction import clean
from memory.wording import one_line


def checked_title(title: str) -> str:
    """A long one is cut and not refused, and only after redaction: half a secret would not be recognised."""
    return one_line(clean(title), NAME_LENGTH)


def give_title(locked: Space, name: str, title: str) -> Conversation | None:
    """The conversation, if it took the title. One that has or had a title does not."""
    untitled = Conversation.objects.filter(space=locked, name=name, title=None, erased=False)
    conversation = untitled.first()
    if not (conversation and title) or erasure_times(locked.name, [digest_of(title, {})]):
        return None
    if fence.erased_so_far(locked.name).spans(title):
        return None
    untitled.update(title=title)
    return conversation


def take_titles_back(conversation_ids: Collection[int]) -> None:
    Conversation.objects.filter(id__in=conversation_ids).exclude(title="").update(title=None)


def erase_titles_that_say(space: Space, texts: Iterable[str], traces: Fingerprints) -> None:
    Conversation.objects.filter(id__in=titles_that_say(space, texts, traces)).update(title="")


def titles_that_say(space: Space, texts: Iterable[str], traces: Fingerprints) -> list[int]:
    """Tools often name a chat after the start of its first prompt, so a part of an erased text counts too."""
    erased = [_folded(text) for text in texts]

    def says(title: str) -> bool:
        pairs = (sorted((title, text), key=len) for text in erased)
        return any(part == whole or (len(part) >= LEAST_LENGTH and part in whole) for part, whole in pairs)

    titled = Conversation.objects.filter(space=space, title__gt="")
    return [
        key
        for key, title in titled.values_list("id", "title")
        if title and (says(_folded(title)) or traces.shows_in(title))
    ]


def erase_titles_left_alone(message_ids: Collection[int]) -> None:
    """Those of the conversations in which these were the last messages to hold anything."""
    unerased = Message.objects.filter(conversation=OuterRef("id"), erased=False)
    touched = Message.objects.filter(id__in=message_ids).values("conversation_id")
    Conversation.objects.filter(~Exists(unerased), id__in=touched).update(title="")


def _folded(text: str) -> str:
    return one_line(text).casefold().rstrip(".…")
