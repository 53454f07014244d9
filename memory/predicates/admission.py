"""What is memory and what is not. Every writer asks here."""

import json
import re
from enum import StrEnum

from memory.outcomes import Allowed, Refused


class Cause(StrEnum):
    EMPTY = "empty"
    ACKNOWLEDGEMENT = "acknowledgement"
    STATUS_CHECK = "status_check"
    TOOL_OUTPUT = "tool_output"
    JSON_BLOB = "json_blob"
    SYSTEM_PROMPT = "system_prompt"
    PROMPT_TEMPLATE = "prompt_template"
    RECALLED_BLOCK = "recalled_block"
    ERASED = "erased"


# Whole phrases, not a bag of words: "go on" is nothing, but "Go" can answer "which language?".
_ACKNOWLEDGEMENT = (
    r"ok(?:ay|ey)?|k{1,2}|yes|yeah|yep|yup|no|nope|nah|sure(?: thing)?|right|alright|all right|fine|cool|great|nice"
    r"|good(?: job| morning| night)?|perfect|awesome|excellent|wow|oh|ah|hm+|um+|lol|ha(?:ha)+|ack(?:nowledged)?"
    r"|(?:many )?thanks(?: a lot| so much| again)?|thank you(?: so much| very much)?|thx|ty|cheers|please|sorry"
    r"|got it|understood|noted|roger(?: that)?|will do|on it|(?:all )?done|agreed|i see|i agree|lgtm|of course"
    r"|(?:that )?(?:sounds|looks|all) (?:good|great|fine)(?: to me)?|(?:that )?makes sense|(?:that|it) work(?:s|ed)"
    r"|no (?:problem|worries)|you(?:re| are) welcome|go (?:on|ahead)|continue|proceed|carry on|keep going|do it"
    r"|try again|hi(?: there)?|hello|hey(?: there)?|bye|goodbye|see you|one (?:moment|sec)|let me (?:check|see)"
    r"|ja|nein|danke(?: schön)?|vielen dank|alles klar|passt|genau|weiter|oui|merci|daccord|sí|gracias|vale"
    r"|да|спасибо|хорошо|好的?|谢谢|收到|はい|了解(?:です|しました)?|ありがとう(?:ございます)?"
)
_STATUS_CHECK = (
    r"ping|pong|test(?:ing)?|(?:whats |what is )?(?:the |your )?status(?: check| update)?|heartbeat|no reply"
    r"|health ?check|(?:are )?you (?:still )?(?:there|here|alive|awake|up|online|working|done|ready)(?: yet)?"
    r"|any (?:updates?|news|progress)|(?:is it |are we )?(?:done|ready|finished) yet|is it (?:done|ready|working)"
    r"|still (?:there|here|working(?: on it)?|running)|hows it going|how is it going|(?:just )?checking in"
    r"|nothing (?:new|to report)|no (?:updates?|changes)|im (?:still )?here|working on it|anyone there"
)
_ONLY_ACKNOWLEDGEMENTS = re.compile(rf"(?:(?:{_ACKNOWLEDGEMENT}) ){{1,6}}")
_ONLY_STATUS_CHECKS = re.compile(rf"(?:(?:{_ACKNOWLEDGEMENT}|{_STATUS_CHECK}) ){{1,6}}")

_TOOL_WRAPPER = re.compile(
    r"<(?:tool_(?:result|use|call|output|use_error)|function_(?:results?|calls)|persisted-output"
    r"|(?:local-command-|bash-)?std(?:out|err))\b|\[?tool[ _](?:result|output)[:\]]|diff --git ",
    re.IGNORECASE,
)
_MACHINE_LINE = re.compile(
    r"""\$\ \S | Traceback\ \(most\ recent | \s+File\ " | \s+at\ \S+.{0,200}:\d+ | [\w.]{1,80}(?:Error|Exception):\s
      | [-dl][-rwxst]{9}[\s.@+] | total\ \d+$ | (?:Process\ )?[Ee]xit(?:ed\ with)?\ (?:code|status):?\ \d+$
      | \[?\d{4}-\d\d-\d\d[T\ ][\d:.,]{8,}Z?\]?\s+\[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)
      | \[?(?:DEBUG|INFO|WARN(?:ING)?|ERROR)[\]:\ ]\s*\S | npm\ (?:ERR!|WARN) | ={5,}.{0,100}={5,}$
      | \S{1,200}::\S{1,200}\ (?:PASSED|FAILED|SKIPPED) | \s*\d+→""",
    re.VERBOSE,
)
_JSON_START = re.compile(r'\[?\s{0,20}\{\s{0,20}"[^"\n]{1,100}"\s?:')
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+(?:"|\\?\Z)', re.DOTALL)
_FENCED = re.compile(r"```\w{0,12}\n(.*?)(?:```|\Z)", re.DOTALL)

_ROLE_OPENING = re.compile(
    r"(?:system(?: prompt)?:\s*|<system>\s*|#+ (?:system|role)\s*)?you(?:'re|’re| are) "
    r"(?:an? |the |[\w-]{1,30}, (?:an? |the )?)[^.!?\n]{0,80}?"
    r"\b(?:(?P<machine>assistant|AI|language model|LLM|chatbot|extractor|classifier|summari[sz]er|CLI)"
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
_FIELD_PLACEHOLDER = re.compile(rf"^(?:[A-Z][\w ]{{0,20}}: ?)?{_PLACEHOLDER}$", re.MULTILINE)

_INJECTED = {
    Cause.RECALLED_BLOCK: re.compile(
        r"<holdfast-memory\b[^<>]{0,200}>(?![`'\"])"
        r"(?:(?:(?!</?holdfast-memory).)*+</holdfast-memory>|\n(?:(?!<holdfast-memory).)*+)",
        re.DOTALL,
    ),
    Cause.SYSTEM_PROMPT: re.compile(
        r"<system-reminder>(?:(?!</?system-reminder>).)*+</system-reminder>", re.DOTALL
    ),
}
_ROLE_CAUSES = {"system": Cause.SYSTEM_PROMPT, "developer": Cause.SYSTEM_PROMPT, "tool": Cause.TOOL_OUTPUT}


def own_words(text: str) -> tuple[str, Refused | None]:
    """The text without what a harness put into it, our own blocks above all, and why anything went."""
    refused = None
    for cause, pattern in _INJECTED.items():
        text, found = pattern.subn("\n\n", text)
        refused = refused or (Refused(cause) if found else None)
    return text.strip(), refused


def admit(text: str, role: str = "") -> Allowed | Refused:
    """Whether a note, a fact or what a message says may become memory."""
    text = text.strip()
    cause = _ROLE_CAUSES.get(role) or _small_talk(text) or _machine_made(text) or _prompt(text)
    return Refused(cause) if cause else Allowed()


def admit_passage(text: str) -> Allowed | Refused:
    """For the parts of an admitted message: a log pasted under a question stays out, the question does not."""
    cause = _machine_made(text)
    return Refused(cause) if cause else Allowed()


def _small_talk(text: str) -> Cause | None:
    if not text:
        return Cause.EMPTY
    if not any(character.isalnum() for character in text) or text == "+1":
        return Cause.ACKNOWLEDGEMENT
    if len(text) > 100:
        return None
    words = "".join(f"{word} " for word in re.findall(r"[^\W_]+", re.sub("['’]", "", text.casefold())))
    if _ONLY_ACKNOWLEDGEMENTS.fullmatch(words):
        return Cause.ACKNOWLEDGEMENT
    return Cause.STATUS_CHECK if _ONLY_STATUS_CHECKS.fullmatch(words) else None


def _machine_made(text: str) -> Cause | None:
    if (fenced := _FENCED.match(text)) and fenced.end() == len(text):
        text = fenced[1].strip()
    if _is_json(text):
        return Cause.JSON_BLOB
    return Cause.TOOL_OUTPUT if _TOOL_WRAPPER.match(text) or _is_terminal_output(text) else None


def _is_json(text: str) -> bool:
    if _JSON_START.match(text):
        # Cut off or not: outside its strings, JSON has no words.
        return len(re.findall(r"\b(?!true|false|null)[^\W\d_]{2,}", _JSON_STRING.sub("", text))) < 3
    try:
        return text.startswith(("{", "[")) and isinstance(json.loads(text), dict | list)
    except ValueError:
        return False
    except RecursionError:
        return True


def _is_terminal_output(text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip()]
    others = [line for line in lines if not _MACHINE_LINE.match(line)]
    machine = len(lines) - len(others)
    spoken = any(
        not line[0].isspace() and len(re.findall(r"(?<!\S)[^\W\d_]+\b", line)) >= 5 for line in others
    )
    return machine >= 2 and machine >= len(others) and not spoken


def _prompt(text: str) -> Cause | None:
    opening = _ROLE_OPENING.match(text)
    if opening and (opening["machine"] or _ORDERS.search(text)):
        return Cause.SYSTEM_PROMPT
    prose = _FENCED.sub("", text)
    is_task = _TASK_OPENING.match(prose)
    unfilled = len(_LOOSE_PLACEHOLDER.findall(prose))
    if is_task and (unfilled or (_OUTPUT_ORDER.search(prose) and _MATERIAL.search(prose[:300]))):
        return Cause.PROMPT_TEMPLATE
    # Without an order at its start, a template is short or mostly blanks; an explanation of one is neither.
    blanks = len(_FIELD_PLACEHOLDER.findall(prose))
    return Cause.PROMPT_TEMPLATE if max(blanks * 12, (unfilled - 1) * 8) >= len(prose.split()) > 0 else None
