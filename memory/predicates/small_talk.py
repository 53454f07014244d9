"""The phrases that say nothing by themselves. Whole phrases: "go on" is nothing, but "Go" can be an answer."""

import re

LONGEST = 160

_ACKNOWLEDGEMENT = (
    r"ok(?:ay|ey)?|k{1,2}|yes|yeah|yep|yup|no|nope|nah|sure(?: thing)?|right|alright|all right|fine|cool|great|nice"
    r"|good(?: job| morning| night)?|perfect|awesome|excellent|wow|oh|ah|hm+|um+|lol|ha(?:ha)+|ack(?:nowledged)?"
    r"|(?:(?:many )?thanks|thank you)(?: a lot| so much| very much| again)?(?: for (?:the|your) help| for that)?"
    r"|thx|ty|cheers|please|sorry|(?:i |much )?appreciated?(?: it| that)?|(?:that|this) (?:helps|helped)(?: a lot)?"
    r"|got it|understood|noted|roger(?: that)?|will do|on it|(?:all )?done|agreed|i see|i agree|lgtm|of course"
    r"|(?:that )?(?:sounds|looks|all) (?:good|great|fine)(?: to me)?|(?:that )?makes sense|(?:that|it) work(?:s|ed)"
    r"|no (?:problem|worries)|you(?:re| are) welcome|go (?:on|ahead)|continue|proceed|carry on|keep going|do it"
    r"|try again|hi(?: there)?|hello|hey(?: there)?|bye|goodbye|see you|one (?:moment|sec)|let me (?:check|see)"
    r"|(?:happy|glad) (?:to|i could) help|how (?:can|may) i (?:help|assist)(?: you)?(?: today)?"
    r"|(?:just )?let me know if (?:you need|you have|theres|there is) (?:anything else|any (?:\w+ )?(?:questions|help))"
    r"|(?:is there )?anything else(?: i can (?:help(?: you)? with|do))?"
    r"|ja|nein|danke(?: schön)?|vielen dank|alles klar|passt|genau|weiter|oui|merci|daccord|sí|gracias|vale"
    r"|да|спасибо|хорошо|好的?|谢谢|收到|はい|了解(?:です|しました)?|ありがとう(?:ございます)?"
)
_STATUS_CHECK = (
    r"ping|pong|test(?:ing)?|(?:whats |what is )?(?:the |your )?status(?: check| update)?|heartbeat|no reply"
    r"|(?:are )?you (?:still )?(?:there|here|alive|awake|up|online|working(?: on it)?|done|ready)(?: yet)?"
    r"|any (?:updates?|news|progress)|(?:is it |are we )?(?:done|ready|finished) yet|is it (?:done|ready|working)"
    r"|still (?:there|here|working(?: on it)?|running)|hows it going|how is it going|(?:just )?checking in"
    r"|health ?check|nothing (?:new|to report)|no (?:updates?|changes)|im (?:still )?here|working on it|anyone there"
    r"|no response requested|request interrupted by user(?: for tool use)?|all systems (?:operational|go|normal)"
)
_ONLY_ACKNOWLEDGEMENTS = re.compile(rf"(?:(?:{_ACKNOWLEDGEMENT}) ){{1,6}}")
_ONLY_STATUS_CHECKS = re.compile(rf"(?:(?:{_ACKNOWLEDGEMENT}|{_STATUS_CHECK}) ){{1,6}}")
_YES_OR_NO = re.compile(r"(?:yes|yeah|yep|yup|no|nope|nah) ")
_QUESTION_OF_FACT = re.compile(
    r"(?:^|[.!?\n] ?)(?:are|is|was|were|do|does|did|have|has) (?!that\b|this\b|it\b|there\b|everything\b)"
    r"(?![^?]{0,40}\b(?:want|wish|need|like me|ok|okay|ready|sure|there|done|agree|mean|mind)\b)[^.!?\n]{5,200}\?$",
    re.IGNORECASE,
)


def is_acknowledgement(text: str) -> bool:
    if not any(character.isalnum() for character in text) or text == "+1":
        return True
    return bool(_ONLY_ACKNOWLEDGEMENTS.fullmatch(_words(text)))


def is_status_check(text: str) -> bool:
    return bool(_ONLY_STATUS_CHECKS.fullmatch(_words(text)))


def settles_a_fact(text: str, question: str) -> bool:
    """A yes to "Are you allergic to nuts?" does. One to "Do you want me to go on?" does not."""
    return is_yes_or_no(text) and bool(_QUESTION_OF_FACT.search(question))


def is_yes_or_no(text: str) -> bool:
    return bool(_YES_OR_NO.fullmatch(_words(text)))


def _words(text: str) -> str:
    if len(text) > LONGEST:
        return ""
    return "".join(f"{word} " for word in re.findall(r"[^\W_]+", re.sub("['’]", "", text.casefold())))
