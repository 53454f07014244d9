"""Whether a user plainly asks to have something forgotten, and what.

A wrong yes takes memories out of recall until a person restores them, so in doubt a sentence asks nothing.
"""

import re
from dataclasses import dataclass
from enum import StrEnum

from memory.predicates.admission import own_words
from memory.predicates.limits import PASSAGE_LENGTH
from memory.predicates.standing import lead_ins, may_be_typed, sentences_to_judge

# The memories that one listing or one request covers.
MOST_MEMORIES = 500
SUBJECT_LENGTH = 400


class Extent(StrEnum):
    SUBJECT = "subject"
    LAST_SAID = "last_said"
    CONVERSATION = "conversation"
    EVERYTHING = "everything"


class Wording(StrEnum):
    # It speaks of what was told or is remembered.
    PLAIN = "plain"
    # "Forget my address", but also "forget my question".
    LIKELY = "likely"
    # It has one of the verbs, somewhere.
    POSSIBLE = "possible"


# The classifier's chance from which a sentence so worded is a request.
_REQUEST_FROM = {Wording.PLAIN: 0.0, Wording.LIKELY: 0.2, Wording.POSSIBLE: 0.9}


@dataclass(frozen=True)
class Asked:
    sentence: str
    wording: Wording
    extent: Extent
    subject: str = ""


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_FORGET = r"forget(?:ting)?|unlearn|unremember|stop remembering|(?:don'?t|do not|not|never) remember"
_REMOVE = (
    r"delete|erase|remove|wipe|scrub|purge|clear|drop|discard|get rid of|take"
    r"|(?:don'?t|do not|not|never|stop) (?:keep|store|save|retain|storing|keeping)"
)
_OPENING = (
    r"(?:(?:ok(?:ay)?|so|and|also|now|then|but|just|oh|hey|actually|please|pls|plz|kindly|from now on"
    r"|do me a favou?r and|(?:can|could|would|will) (?:you|u)(?: mind)?|you (?:should|must|need to)"
    r"|i(?:'d| would)? (?:like|want|need|am asking|'m asking) you to|make sure (?:you|to))[\s,]+)*"
)
# At the start of a sentence or a clause, so that "I always forget" and "don't forget" are no orders.
_ORDER = _pattern(
    rf"(?:^|[,;–—] ?| - ){_OPENING}(?:(?P<forget>{_FORGET}|i (?:don'?t|do not|no longer) want you (?:to )?remember\w*)"
    rf"|{_REMOVE})\b\s*(?P<object>.*)"
)
_SAID = r"(?:said|told|mentioned|shared|gave|discussed|talked|brought up|asked)"
_TOLD = _pattern(rf"\b(?:i|we)(?:'ve| have)?(?: ever| just)? {_SAID}\b")
_WHAT_WAS_TOLD = _pattern(rf"^(?:what|whatever|everything|anything|all|the part)\b.{{0,20}}{_TOLD.pattern}")
_REMEMBERED = _pattern(
    r"\b(?:from|out of|in) your (?:memory|memories|records|notes)\b|\byour (?:memory|memories|notes?|records?)\b"
    r"|\bmemor(?:y|ies) (?:about|that)\b|\brecords? of my\b"
    r"|\b(?:you|u)(?:'ve| have)? (?:know|remember|saved|stored|hold|have)\b"
)
_PERSONAL = _pattern(
    r"^(?:about |the fact )?(?:my|our|that (?:i|we|my)|(?:where|who|which|what|when|how)\b.*\b(?:i|my))\b"
    r"|^(?:everything|anything|all|(?:the|that) (?:stuff|things?|details|part)) (?:about|related|regarding|on)\b"
)
_THAT = _pattern(r"^(?:all (?:of )?)?(?:that|this)(?: (?:whole )?(?:conversation|chat))?(?:,? please)?\W*$")
_POINTS_BACK = _pattern(
    r"^\W*(?:that|this|it|oops|sorry|wait|wrong|thanks?|actually\W*$)\b|\b(?:said|shared|sent) (?:that|it)\b"
)
_FROM_A_THING = _pattern(r"\b(?:from|in|on) (?:the|this|my) \w+")
# It sets something aside to get on with the work, or tries to unseat the instructions.
_GOES_ON = _pattern(
    r"\binstead\b|\bfor (?:now|a (?:moment|second|minute))\b|\b(?:instructions?|system prompt)\b"
    r"|(?:[,;:–—]| and| -) ?(?:and |just |now )?(?:use|try|let'?s|go|do|make|write|give|act|tell|focus|switch|i meant?"
    r"|we(?:'ll|'re)|what|how)\b|\bmy (?:(?:last|previous) )?(?:question|suggestion|request|idea)\b"
)
_NOT_AN_ORDER = _pattern(
    r"(?:n'?t|\bnot|\bnever)\b.{0,20}\b(?:forget|delete|erase|remove)\b|\bforgot"
    r"|^(?:how|why|what|when|did|does|do you|don'?t you|should|if|suppose)\b|\b(?:i|we) (?:\w+ ){0,2}forget"
)
_ANY_VERB = _pattern(r"\b(?:forget|erase|delete|remov|wipe|remember|memory)")
# "Forget what I told you about …" and "erase all that you know about …". The group is the subject.
_IN_OTHER_LANGUAGES = _pattern(
    r"^(?:(?:bitte|por favor|per favore|s'il te plaît|alsjeblieft|пожалуйста),? )?(?:"
    r"(?:vergiss|lösche?)(?: bitte)?(?: alles)?,? was (?:ich|du) (?:dir )?(?:über|zu|von) (.+?) "
    r"(?:erzählt|gesagt|weißt)"
    r"|vergiss (?:bitte )?(meine?n? .+)"
    r"|(?:olvida|borra) (?:todo )?lo que (?:te (?:dije|conté|he dicho)|sabes) (?:sobre|de) (.+)"
    r"|(?:oublie|efface) (?:tout )?ce que (?:je t'ai (?:dit|raconté)|tu sais) (?:sur|de|à propos de) (.+)"
    r"|(?:dimentica|cancella) (?:tutto )?(?:quello|ciò) che (?:ti ho detto|sai) (?:su\w*|di) (.+)"
    r"|(?:esqueça|esquece|apague) (?:tudo )?o que (?:eu )?(?:te )?(?:disse|falei|contei) sobre (.+)"
    r"|vergeet (?:alles )?wat ik (?:je )?over (.+?) (?:heb )?(?:verteld|gezegd)"
    r"|(?:забудь|удали),? (?:всё, |то, )?что я (?:тебе )?(?:говорила?|рассказывала?) (?:об?|про) (.+)"
    r"|请?(?:忘记|忘掉)我(?:之前)?(?:跟|对|和|告诉)你说?过?的(.+))"
)
_ASIDE = _pattern(r"[,;–—] ?(?:i|it|that|this|since|because|as|please|thanks?|though|ok)\b.*")
_FRAME = _pattern(
    rf"\b(?:{_FORGET}|{_REMOVE}|{_SAID}|please|pls|plz|kindly|everything|anything|whatever|things?|stuff|details?"
    r"|information|data|mention|memory|memories|records?|notes?|fact|part|earlier|yesterday|ever|just|now|regarding"
    r"|related|know|remember\w*|saved|stored|hold|wrote|want|erased|deleted|rather|abt|u|last message|came up|whole"
    r"|didn'?t|don'?t|(?:you|i|we)(?:'ve|'d|'m)?|your|what|that|this|it|about|from|out|of|to|all|any|the|have|up|me)\b"
)


def candidates(message: str) -> list[Asked]:
    """The sentences of a user's message that may be requests. What is pasted, quoted or recalled is none."""
    text = own_words(message)[0]
    if len(text) > PASSAGE_LENGTH or not may_be_typed(text):
        return []
    spans = sentences_to_judge(text, "quote", "user")
    found = (
        _read(text[start:end].strip(), is_last=not text[end:].strip())
        for start, end in spans
        if not lead_ins(text[:end])
    )
    return [asked for asked in found if asked]


def is_request(asked: Asked, chance: float | None) -> bool:
    """`chance` is the classifier's. Without one the wording decides."""
    return asked.wording is not Wording.POSSIBLE if chance is None else chance >= _REQUEST_FROM[asked.wording]


def tells_it_first(message: str, asked: Asked) -> bool:
    """Whether "forget that" means the words before it in its own message, and not the turn before."""
    before = own_words(message)[0].partition(asked.sentence)[0]
    return len(before.split()) > 2 and not _POINTS_BACK.search(before)


def _read(sentence: str, is_last: bool) -> Asked | None:
    plain = sentence.replace("’", "'")
    if other := _IN_OTHER_LANGUAGES.match(plain):
        subject = next(filter(None, other.groups())).strip(" .!。")
        return None if "," in subject else Asked(sentence, Wording.PLAIN, Extent.SUBJECT, subject)
    if _NOT_AN_ORDER.search(plain) or _GOES_ON.search(plain):
        return None
    order = _ORDER.search(plain)
    wording = _wording(order["object"], bool(order["forget"]), is_last) if order else None
    if wording is None and (not _ANY_VERB.search(plain) or _FROM_A_THING.search(plain)):
        return None
    named = _ASIDE.sub("", order["object"]) if order else plain
    if subject := _subject(named):
        return Asked(sentence, wording or Wording.POSSIBLE, _extent(subject), subject)
    if not wording:
        return None  # "Forget it" means "never mind".
    is_all = re.search(r"\b(?:everything|all|anything|me)\b", named) and not re.search(
        r"\b(?:just|that)\b", named
    )
    return Asked(sentence, wording, Extent.EVERYTHING if is_all else Extent.LAST_SAID)


def _wording(named: str, says_forget: bool, is_last: bool) -> Wording | None:
    if _REMEMBERED.search(named):
        return Wording.PLAIN
    if not says_forget:
        return Wording.PLAIN if _WHAT_WAS_TOLD.search(named) and not _FROM_A_THING.search(named) else None
    # "Forget that. Try the other branch" only changes course.
    if _TOLD.search(named) or (_THAT.match(named) and is_last):
        return Wording.PLAIN
    return Wording.LIKELY if _PERSONAL.search(named) else None


def _subject(named: str) -> str:
    subject = " ".join(_FRAME.sub(" ", named).split()).strip(" .,!?")
    return "" if subject.lower() in ("my", "our") else subject


def _extent(subject: str) -> Extent:
    return (
        Extent.CONVERSATION
        if re.fullmatch(r"(?i)(?:our )?(?:entire )?(?:conversation|chat)", subject)
        else Extent.SUBJECT
    )
