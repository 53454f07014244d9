"""What an agent says on its way to a tool call, such as "Now let's run the tests again:"."""

import re

from memory.predicates.passages import sentence_spans

# A lone line that leads in to a call is narration in any language.
LONGEST_LEAD_IN = 140
MOST_WORDS_OF_AN_EXCLAMATION = 5

_ANNOUNCEMENT = re.compile(
    r"(?:(?:now|next|first|then|finally|also|so|wait|actually|ok(?:ay)?|good|great|perfect|alright)\W+)*"
    r"(?:let me|let['’]s|i['’]ll|i will|i(?:['’]m| am) (?:going to|now)|(?:i|we) (?:also |now |just |still )?"
    r"(?:need to|should|want to|can see how|understand)|time to|(?:now )?(?:check|runn|look|read|search)ing)\b",
    re.IGNORECASE,
)
_PRAISE = re.compile(
    r"(?:perfect|great|excellent|good|done|aha|ah|absolutely|you['’]re (?:absolutely )?right|i see|got it"
    r"|(?:i )?found (?:it|the \w+)|that['’]s|there['’]s the|almost there|much \w+er)\b",
    re.IGNORECASE,
)


def is_exclamation(sentence: str) -> bool:
    return bool(_PRAISE.match(sentence)) and len(sentence.split()) <= MOST_WORDS_OF_AN_EXCLAMATION


def announces(text: str) -> bool:
    """Whether it ends by saying what comes next."""
    last = next((text[start:end].strip() for start, end in sentence_spans(text)[-1:]), "")
    return last.endswith((":", "：")) or bool(_ANNOUNCEMENT.match(last))


def only_announces(text: str) -> bool:
    """Whether it reports no finding besides."""
    if not announces(text):
        return False
    said = [
        each for start, end in sentence_spans(text) if not is_exclamation(each := text[start:end].strip())
    ]
    is_a_lead_in = len(said) == 1 and len(said[0]) <= LONGEST_LEAD_IN
    return is_a_lead_in or all(_ANNOUNCEMENT.match(sentence) for sentence in said)
