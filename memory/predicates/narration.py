"""What an agent says on its way to a tool call, such as "Now let's run the tests again:"."""

import re
from itertools import dropwhile

from memory.predicates.passages import Span, sentence_spans

# A lone line that leads in to a call is narration in any language.
LONGEST_LEAD_IN = 140
MOST_WORDS_OF_AN_EXCLAMATION = 5

_ANNOUNCEMENT = re.compile(
    r"(?:(?:now|next|first|then|finally|also|so|wait|actually|ok(?:ay)?|good|great|perfect|alright)\W+)*"
    r"(?:let me|let['’]s|i['’]ll|i will|i(?:['’]m| am) (?:going to|now)|(?:i|we) (?:also |now |just |still )?"
    r"(?:need to|should|want to|can see (?:how|the [\w`]+ \w+\.$)|understand)"
    r"|time to|(?:now )?(?:check|runn|look|read|search)ing)\b",
    re.IGNORECASE,
)
_PRAISE = re.compile(
    r"(?:perfect|great|excellent|good|done|aha|ah|absolutely|you['’]re (?:absolutely )?right|i see|got it"
    r"|(?:i )?found (?:it|the \w+)|that['’]s|there['’]s the|almost there|much \w+er)\b",
    re.IGNORECASE,
)
_STATUS = re.compile(
    r"\b(?:pass(?:es|ing|ed)?|fail(?:s|ing|ed)?|working|works|still has|looks (?:correct|good))\b", re.I
)
_CAUSE = re.compile(
    r"\b(?:because|since|due to|caused|the (?:issue|problem|cause|bug) (?:is|was))\b", re.IGNORECASE
)


def is_exclamation(sentence: str) -> bool:
    return bool(_PRAISE.match(sentence)) and len(sentence.split()) <= MOST_WORDS_OF_AN_EXCLAMATION


def announces(text: str) -> bool:
    """Whether it ends by saying what comes next."""
    last = next((text[start:end].strip() for start, end in sentence_spans(text)[-1:]), "")
    return last.endswith((":", "：")) or bool(_ANNOUNCEMENT.match(last))


def finding_in(text: str) -> Span | None:
    """If it ends by saying what comes next: what it says before that, after any exclamation."""
    spans = sentence_spans(text) if announces(text) else []
    while spans and announces(text[slice(*spans[-1])]):
        spans.pop()
    spans = list(dropwhile(lambda span: is_exclamation(text[slice(*span)].strip()), spans))
    return (spans[0][0], spans[-1][1]) if spans else None


def only_announces(text: str) -> bool:
    """Whether it reports no finding besides."""
    if not announces(text):
        return False
    said = [
        each for start, end in sentence_spans(text) if not is_exclamation(each := text[start:end].strip())
    ]
    is_a_lead_in = len(said) == 1 and len(said[0]) <= LONGEST_LEAD_IN
    return is_a_lead_in or all(_ANNOUNCEMENT.match(sentence) for sentence in said)


def only_reports_progress(text: str) -> bool:
    """ "One test is still failing" holds for a minute. Why it fails may hold for good."""
    return bool(_STATUS.search(text)) and not _CAUSE.search(text)
