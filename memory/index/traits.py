"""What a memory's wording says about its worth, whatever the query. The ranker weighs these numbers."""

import math
import re

from memory.index.terms import reads_as_english
from memory.predicates.narration import only_announces

VERSION = 2

_FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our|ich|mein\w*|wir|unser\w*)\b", re.IGNORECASE)
_SECOND_PERSON = re.compile(r"\b(?:you|your|du|dein\w*|dich|dir)\b", re.IGNORECASE)
_TIME = re.compile(
    r"\b(?:yesterday|today|tomorrow|tonight|ago|recently|since|(?:last|next|this) "
    r"(?:night|week|weekend|month|year|summer|winter|spring|fall|\w+day)|(?:mon|tues|wednes|thurs|fri|satur"
    r"|sun)day|january|february|march|april|june|july|august|september|october|november|december"
    r"|(?:19|20)\d\d|years|months|weeks|gestern|heute|seit|letzte[nsm]?|nächste[nsm]?)\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]\w+(?![!?\w])")
_NUMBER = re.compile(r"(?<![\w.])\d+(?!\. )")
_PAST = re.compile(r"\b(?:\w{3,}ed|went|got|had|made|took|was|were|found|met|saw|bought|ran)\b")
_CHANGE = re.compile(
    r"\b(?:now|no longer|instead|anymore|from now|switched|moved|migrated|changed|replaced|upgraded|updated"
    r"|increased|reduced|raised|lowered|became|renamed|jetzt|nicht mehr|statt|geändert)\b",
    re.IGNORECASE,
)
_STANDING = re.compile(r"\b(?:always|never|prefer\w*|favou?rite|immer|nie|lieber)\b", re.IGNORECASE)
# "I'll book it" may be a promise. These are narration even where no tool call is known to follow.
_LEADS_IN = re.compile(r"[:：]$|\blet me\b|\bnow let['’]s\b", re.IGNORECASE)

NAMES = (
    "length",
    "first_person",
    "second_person",
    "time_words",
    "ends_in_question",
    "names",
    "numbers",
    "past_tense",
    "change_words",
    "standing_words",
    "only_announces",
)


def traits(text: str) -> tuple[float, ...]:
    """One number from 0 to 1 for each of NAMES."""
    return (
        min(math.log1p(len(text) / 40) / math.log1p(25), 1.0),
        _saturated(_FIRST_PERSON, text),
        _saturated(_SECOND_PERSON, text),
        float(bool(_TIME.search(text))),
        float(text.rstrip().endswith(("?", "？"))),
        _saturated(_NAME, text) if reads_as_english(text) else 0.0,  # German capitalises every noun.
        _saturated(_NUMBER, text),
        _saturated(_PAST, text),
        float(bool(_CHANGE.search(text))),
        float(bool(_STANDING.search(text))),
        only_announces(text) * (1.0 if _LEADS_IN.search(text) else 0.5),
    )


def _saturated(pattern: re.Pattern[str], text: str) -> float:
    return 1.0 - 0.5 ** len(pattern.findall(text))
