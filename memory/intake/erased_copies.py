"""Other places that repeat an erased text word for word: a recalled block that came back, a tool's result."""

import json
import re
from collections.abc import Iterable
from typing import Any

from django.db.models import Q, TextField
from django.db.models.functions import Cast

from memory.intake import inbox
from memory.models import Kind, Memory, Message, Refusal
from memory.predicates.admission import CUT_MARK

# A shorter text, such as "Postgres", turns up in other sentences by chance.
LEAST_LENGTH = 16


class ErasedTextCopies:
    """Made outside the space's lock, since it reads every message of the space."""

    def __init__(self, space_id: int, texts: Iterable[str]) -> None:
        wanted = {text.rstrip(".") for text in texts if len(text) >= LEAST_LENGTH and text.strip(". ")}
        # A block indents further lines, so white space may differ.
        spaced = [r"\s+".join(map(re.escape, text.split())) for text in sorted(wanted, key=len, reverse=True)]
        self.pattern = re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(spaced)})(?![A-Za-z0-9])")
        likely = Q(pk__in=[])
        for text in wanted:
            line = max(text.splitlines(), key=len).strip()[:200]
            likely |= Q(text__contains=line)
            # SQLite holds JSON with escapes for all that is not ASCII, and PostgreSQL without.
            for as_json in {json.dumps(line), json.dumps(line, ensure_ascii=False)}:
                likely |= Q(raw__contains=as_json[1:-1])
        messages = Message.objects.filter(conversation__space_id=space_id).alias(
            raw=Cast("blocks", TextField())
        )
        self.message_ids = list(messages.filter(likely).values_list("id", flat=True))

    def cut(self) -> set[int]:
        """Under the space's lock. Gives the quotes and facts that hold the text, which must go too."""
        for message in Message.objects.filter(id__in=self.message_ids).iterator():
            text, blocks = self._without(message.text), self._without(message.blocks)
            Message.objects.filter(id=message.id).update(text=text, blocks=blocks)
        Refusal.objects.filter(message__in=self.message_ids).update(excerpt="")
        # A flush that has already read these messages must read them again.
        inbox.owed().filter(message__in=self.message_ids).update(lease="", leased_until=None)
        drawn = Memory.objects.filter(kind=Kind.FACT, sources__message__in=self.message_ids)
        quotes = Memory.objects.filter(message__in=self.message_ids)
        held = (*drawn.values_list("id", "text"), *quotes.values_list("id", "text"))
        return {memory_id for memory_id, text in held if self.pattern.search(text)}

    def _without(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.pattern.sub(CUT_MARK, value)
        if isinstance(value, list):
            return [self._without(item) for item in value]
        if isinstance(value, dict):
            kept = {key: self._without(item) for key, item in value.items()}
            if kept.get("thinking") != value.get("thinking"):
                kept.pop("signature", None)  # It signed other words.
            return kept
        return value
