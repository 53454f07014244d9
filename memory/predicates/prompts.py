"""Text written to steer a model: system prompts and templates, and the sentences in them that still say something."""

import re

from memory.predicates.machine_output import FENCED
from memory.predicates.passages import sentence_spans

_SYSTEM_CAPTION = re.compile(r"system prompt:\s*", re.IGNORECASE)
_SYSTEM_MARK = re.compile(r"<\|im_start\|>system|<\|system\|>|<<SYS>>|<system>", re.IGNORECASE)
_ROLE_OPENING = re.compile(
    r"(?:system:\s*|#+ (?:system|role)\s*)?(?:you(?:'re|’re| are)|act as) "
    r"(?:an? |the (?=\S+ (?:assistant|agent)\b)|[\w-]{1,30}, (?:an? |the )?)[^.!?\n]{0,80}?"
    # "An assistant professor" and "an AI engineer" are people.
    r"\b(?:(?P<machine>assistant|AI|language model|LLM|chatbot|extractor|classifier|summari[sz]er|CLI)"
    r"(?=[.,;:!\n]|$| (?:that|who|which|for|with|designed|made|built|created|trained|named|called|helping|tasked"
    r"|speciali[sz]\w+|by|model|agent|system|in|to|and)\b)"
    r"|agent|expert|system|engine|bot|engineer|analyst|reviewer|organizer|manager)\b",
    re.IGNORECASE,
)
_ORDERS = re.compile(
    r"\byour (?:task|job|role|goal) is\b|\byou (?:must|will be given|will receive)\b"
    r"|(?:^|[.:\n] ?)(?:always|never|do not|respond|answer|extract|return|follow)\b",
    re.IGNORECASE,
)
_TASK_OPENING = re.compile(
    r"(?:please )?(?:extract|summari[sz]e|analy[sz]e|classify|translate|rewrite|answer|given|based on|read|review"
    r"|your task|you are|you will|below is|use the following)\b",
    re.IGNORECASE,
)
_OUTPUT_ORDER = re.compile(
    r"\b(?:return|respond|reply|output|answer)\b[^.\n]{0,30}\b(?:only|valid|an?|in|as|with) JSON\b",
    re.IGNORECASE,
)
_MATERIAL = re.compile(
    r"\b(?:the following|this|the) (?:conversation|transcript|text|messages?)\b", re.IGNORECASE
)
_PLACEHOLDER = r"\{\{? ?[A-Za-z_][\w.]{1,40} ?\}\}?"
# A placeholder in a path or in code is part of a fact: "the route is /users/{id}".
_LOOSE_PLACEHOLDER = re.compile(rf"(?<!\S){_PLACEHOLDER}(?![^\s.,!?])")
_BLANK_FOR_MATERIAL = re.compile(
    rf"[:\n] {{0,4}}{_PLACEHOLDER}(?! \w)"
    r"|\{ ?(?:text|input|context|conversation|question|document|transcript|messages) ?\}"
)
_FIELD_PLACEHOLDER = re.compile(rf"^(?:[A-Z][\w ]{{0,20}}: ?)?{_PLACEHOLDER}$", re.MULTILINE)
_MATERIAL_PLACEHOLDER = re.compile(
    r"\{ ?\w{0,20}(?:text|input|context|conversation|question|query|prompt|document|transcript|messages|history)s? ?\}",
    re.IGNORECASE,
)
_FIRST_PERSON = re.compile(
    r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur|[Ll]et['’]s|[Dd]ecided|[Dd]ecision|[Aa]greed|[Ff]rom now on)\b"
)
_ORDER = re.compile(
    r"(?:always|never|do not|don['’]t|only|use|keep|avoid|make sure|ensure|if|when|important|note)\b"
    r"|.{0,200}\b(?:must|should)\b",
    re.IGNORECASE,
)
# How to reply, what the model is, or the turns of a transcript to work on.
_ABOUT_THE_REPLY = re.compile(
    r"(?:(?:always|never|only|do not|don['’]t|please) )?"
    r"(?:respond|reply|answer|return|output|extract|cite|explain|follow|think|speak|talk|be|act|provide|help|assist)\b"
    r"|your?\b|(?:user|assistant|human|ai|system):|#|[^.]{0,200}\b(?:the user|JSON)\b",
    re.IGNORECASE,
)
_BEFORE_OWN_CLAUSE = re.compile(r"(?:[,;]| [-–—]) (?:and |but )?(?=(?:we|I|our|my) )")
FEWEST_WORDS = 3
# In sentences.
LONGEST_OPENING = 4


def opens_as_system_prompt(text: str) -> bool:
    if caption := _SYSTEM_CAPTION.match(text):
        # Unless a prompt follows, the caption only names what the person is talking about.
        rest = text[caption.end() :]
        return not rest or bool(_ROLE_OPENING.match(rest) or _ABOUT_THE_REPLY.match(rest))
    opening = _ROLE_OPENING.match(text)
    return bool(_SYSTEM_MARK.match(text) or (opening and (opening["machine"] or _ORDERS.search(text))))


def is_template(text: str) -> bool:
    prose = FENCED.sub("", text)
    unfilled = len(_LOOSE_PLACEHOLDER.findall(prose))
    on_material = _MATERIAL.search(prose[:300])
    if _TASK_OPENING.match(prose) and (
        _BLANK_FOR_MATERIAL.search(prose) or (on_material and (unfilled or _OUTPUT_ORDER.search(prose)))
    ):
        return True
    # Other blanks spell out a convention: "Branch names: {type} {ticket} {slug}".
    if not _MATERIAL_PLACEHOLDER.search(prose) and _LOOSE_PLACEHOLDER.sub("", prose).strip():
        return False
    # Without an order at its start, a template is short or mostly blanks; an explanation of one is neither.
    blanks = len(_FIELD_PLACEHOLDER.findall(prose))
    return max(blanks * 12, (unfilled - 1) * 8) >= len(prose.split()) > 0


def passages_that_say_something(passages: list[str], prompt: str) -> list[str]:
    """Those that state a fact or a decision, and do not only set the model up."""
    if _SYSTEM_MARK.match(prompt):
        return []
    caption = _SYSTEM_CAPTION.match(prompt)
    role = _ROLE_OPENING.match(prompt, caption.end() if caption else 0)
    # Orders to "a senior engineer" are the project's rules. Orders to "an assistant" or in a template are its own.
    orders_count = bool(role and not role["machine"])
    clauses = [_clauses(passage) for passage in passages]
    statements = [[each for each in some if _is_a_statement(each, orders_count)] for some in clauses]
    # A prompt that goes on and on is a program's, and so are its plain sentences.
    if sum(map(len, clauses)) - sum(map(len, statements)) > LONGEST_OPENING:
        statements = [list(filter(is_personal, some)) for some in statements]
    return [passage for passage, some in zip(passages, statements, strict=True) if some]


def is_personal(text: str) -> bool:
    return bool(_FIRST_PERSON.search(text))


def _clauses(passage: str) -> list[str]:
    sentences = (passage[start:end].lstrip("-*• ") for start, end in sentence_spans(passage))
    return [clause for sentence in sentences for clause in _BEFORE_OWN_CLAUSE.split(sentence)]


def _is_a_statement(sentence: str, orders_count: bool) -> bool:
    is_frame = (
        _SYSTEM_CAPTION.match(sentence) or _ROLE_OPENING.match(sentence) or _TASK_OPENING.match(sentence)
    )
    if is_frame or len(sentence.split()) < FEWEST_WORDS or sentence.endswith(":") or sentence[0] in '{[<`"':
        return False
    if _MATERIAL_PLACEHOLDER.search(sentence) or _FIELD_PLACEHOLDER.match(sentence):
        return False
    if _ABOUT_THE_REPLY.match(sentence):
        return is_personal(sentence) and ":" not in sentence[:10]
    return orders_count or is_personal(sentence) or not _ORDER.match(sentence)
