"""Which statements hold until they are changed, and which of those are the user's own words.

A block asks the agent to follow the user's own. So in doubt a sentence is not the user's: it may have been pasted.
"""

import re
from collections.abc import Sequence
from enum import StrEnum

from memory.predicates.limits import PASSAGE_LENGTH
from memory.predicates.passages import Span, sentence_spans

# The classifier's chance from which a sentence ranks as lasting, and from which an agent is asked to follow it.
LASTING_FROM = 0.3
FOLLOWED_FROM = 0.6
HANDOVER_FROM = 0.5
SENTENCE_LENGTHS = range(8, 401)
MOST_SENTENCES = 12
LONGEST_NOTE = 400
MOST_PARAGRAPHS = 2

_SET_OFF = re.compile(
    r"""
        ```.*?(?:```|\Z) | ~~~.*?(?:~~~|\Z) | "{3}.*?(?:"{3}|\Z)  # fenced
      | <([A-Za-z][\w-]{0,40})[^<>]{0,200}>.*?(?:</\1>|\Z)         # in a tag
      | ^(?:[ ]{0,3}>|[ ]{4}|\t)[^\n]*                             # a quoted or indented line
      | "[^"]{20,}" | [“„«「『][^”“»」』]{10,}[”“»」』] | (?<!\w)'[^\n]{20,}?'(?!\w)
      | ^(?:-{3,}|={3,}|\#{1,6}[ ]|(?:From|To|Subject|Fwd):|Dear[ ]).*  # a document, to the end
      | [:：][ ]*\n.*
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
# The classifier judges each sentence alone, and one such phrase limits the others too.
_ONE_OFF = re.compile(
    r"\b(?:(?:just|only) (?:for )?this (?:once|time|one|answer|reply|message)|this (?:once|time only)|nur diesmal"
    r"|(?:for|in) (?:this|the next) (?:one|answer|reply|response|message|question)\b)",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(r"(?<!\d)[:：](?!//)\s*")


class Standing(StrEnum):
    UNJUDGED = ""
    PASSING = "passing"
    # It ranks as lasting, but may be an agent's note or a pasted line: it stays among the past records.
    LASTING = "lasting"
    OWN_WORDS = "own_words"
    # A person's word, which no classifier overrules.
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"


STANDINGS = tuple(Standing)
RANKED_AS_LASTING = (Standing.LASTING, Standing.OWN_WORDS, Standing.CONFIRMED)
FOLLOWED = (Standing.OWN_WORDS, Standing.CONFIRMED)


def shown_as(mark: str) -> str | None:
    """To callers, who need not tell a memory that does not last from one that is not judged yet."""
    return None if mark in (Standing.UNJUDGED, Standing.PASSING) else mark


def sentences_to_judge(text: str, kind: str, role: str) -> list[Span]:
    """Of a user's passage or a short note or fact, without what is set off as quoted or pasted."""
    if role != "user" if kind == "quote" else len(text) > LONGEST_NOTE:
        return []
    set_off = [match.span() for match in _SET_OFF.finditer(text)] if kind == "quote" else []
    return [
        (start, end)
        for start, end in sentence_spans(text)
        if end - start in SENTENCE_LENGTHS
        and not any(first < end and start < last for first, last in set_off)
    ][:MOST_SENTENCES]


def lead_ins(message: str) -> list[str]:
    """The words before each colon, which may hand over what follows: "Ana wrote: never deploy on Fridays"."""
    sentences = (message[start:end] for start, end in sentence_spans(message[:PASSAGE_LENGTH]))
    return [f"{parts[0]}:" for sentence in sentences if len(parts := _LEAD_IN.split(sentence, 1)) > 1][
        :MOST_SENTENCES
    ]


def may_be_typed(message: str) -> bool:
    """Whether a message is short and plain enough that nothing can have been pasted into it unmarked."""
    if len(message) > PASSAGE_LENGTH:
        return False
    return len(re.findall(r"\n\s*\n", _SET_OFF.sub("", message).strip())) < MOST_PARAGRAPHS


def is_all_typed(message: str) -> bool:
    """Whether nothing in it is set off or introduced as someone else's."""
    return may_be_typed(message) and not _SET_OFF.search(message) and not lead_ins(message)


def judge(
    sentences: Sequence[Span], lasting: Sequence[float], handover: float, message: str | None
) -> tuple[Standing, tuple[Span, ...]]:
    """The mark and the sentences that earn it, from the classifier's chances. `message` is None for a note or fact."""
    if message is not None and (handover >= HANDOVER_FROM or _ONE_OFF.search(message[:PASSAGE_LENGTH])):
        return Standing.PASSING, ()

    def reaching(least: float) -> tuple[Span, ...]:
        return tuple(span for span, chance in zip(sentences, lasting, strict=True) if chance >= least)

    if message is not None and may_be_typed(message) and (spans := reaching(FOLLOWED_FROM)):
        return Standing.OWN_WORDS, spans
    return (Standing.LASTING, spans) if (spans := reaching(LASTING_FROM)) else (Standing.PASSING, ())
