"""What can be read from a query before any memory is looked at."""

import re
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from memory.index.terms import QueryWord, query_words, reads_as_english
from memory.recall.ranking.dates import Period, periods_in

MOST_WORDS_LOOKED_UP = 200
MOST_WORDS_BESIDE_A_DATE = 2


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


_ABOUT_REPLY = _any_of(
    "(?:did|had|have) you|you (?:\\w+ed|said|told|gave|found|wrote|made|ran|chose)|your \\w+|hast du|du hast"
)
_QUESTION = re.compile(
    r"[?？]|^\W*(?:wh\w+|how|do|does|did|is|are|was|were|can|could|tell|remind|show|give|list)\b",
    re.IGNORECASE,
)
_ABOUT_US = _any_of("we|our|wir|unser\\w*")
_WHEN = _any_of("when|how long|(?:what|which) (?:day|date|year|month|time)|wann|wie lange")
_NAME = _any_of("where|who|which|names?|called")
_EVENT = _any_of("did|was|were|has|have")
_PRESENT_STATE = _any_of("current(?:ly)?|now|latest|these days|still|aktuell\\w*|jetzt|derzeit")
_PAST_STATE = _any_of(
    "original(?:ly)?|initial(?:ly)?|at first|previous(?:ly)?|former(?:ly)?|earlier|before|used to|old"
    "|früher|ursprünglich|vorher|zuerst"
)


@dataclass(frozen=True)
class Query:
    text: str
    words: tuple[QueryWord, ...]
    periods: tuple[Period, ...]
    undated: str
    # "What did we do yesterday?": the day is all there is to go by.
    mainly_a_date: bool
    english: bool
    is_question: bool
    about_reply: bool
    about_us: bool
    asks_when: bool
    asks_name: bool
    asks_event: bool
    asks_present_state: bool
    asks_past_state: bool


def read_query(text: str, now: datetime, prompt: str = "") -> Query:
    """If `text` is a follow-up after its subject, the `prompt` alone says what sort of thing is asked."""
    asked = prompt or text
    periods, undated = periods_in(text, now.astimezone(timezone.get_default_timezone()))
    words = query_words(text)
    if len(words) > MOST_WORDS_LOOKED_UP:
        words = words[: MOST_WORDS_LOOKED_UP // 2] + words[-MOST_WORDS_LOOKED_UP // 2 :]
    wholly_past = bool(periods) and (all(period.end <= now.timestamp() for period in periods))
    return Query(
        text=text,
        words=tuple(words),
        periods=tuple(periods),
        undated=undated,
        mainly_a_date=wholly_past and len(query_words(undated)) <= MOST_WORDS_BESIDE_A_DATE,
        english=reads_as_english(text),
        is_question=bool(_QUESTION.search(asked)),
        about_reply=bool(_ABOUT_REPLY.search(asked)),
        about_us=bool(_ABOUT_US.search(asked)),
        asks_when=bool(_WHEN.search(asked)),
        asks_name=bool(_NAME.search(asked)),
        asks_event=bool(_EVENT.search(asked)),
        asks_present_state=bool(_PRESENT_STATE.search(asked)),
        asks_past_state=bool(_PAST_STATE.search(asked)),
    )
