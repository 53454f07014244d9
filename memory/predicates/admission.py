"""What is memory and what is not. Every writer asks here."""

import json
import re
from dataclasses import dataclass, field
from enum import StrEnum

from memory.outcomes import Allowed, Refused
from memory.predicates import small_talk
from memory.predicates.passages import cut
from memory.predicates.redaction import REDACTED

NEUTRAL_OPENER = "[no user message]"

CUT_MARK = "[erased]"


class RefusalCause(StrEnum):
    EMPTY = "empty"
    ACKNOWLEDGEMENT = "acknowledgement"
    STATUS_CHECK = "status_check"
    TOOL_OUTPUT = "tool_output"
    JSON_BLOB = "json_blob"
    SYSTEM_PROMPT = "system_prompt"
    PROMPT_TEMPLATE = "prompt_template"
    RECALLED_BLOCK = "recalled_block"
    ERASED = "erased"


_TOOL_WRAPPER = re.compile(
    r"<(?:tool_(?:result|use|call|output|use_error)|function_(?:results?|calls)|persisted-output"
    r"|(?:local-command-|bash-)?std(?:out|err)|command-(?:name|message))\b|\[?tool[ _](?:result|output)[:\]]"
    r"|API Error: \d{3}\b|You.ve hit your [\w ]{0,20}limit\b|Claude (?:AI )?usage limit reached|Exit code \d+\Z",
    re.IGNORECASE,
)
_MACHINE_LINE = re.compile(
    r"""\$\ \S | Traceback\ \(most\ recent | \s+File\ " | \s+at\ \S+.{0,200}:\d+ | [\w.]{1,80}(?:Error|Exception):\s
      | [-dl][-rwxst]{9}[\s.@+] | total\ \d+$ | (?:Process\ )?[Ee]xit(?:ed\ with)?\ (?:code|status):?\ \d+$
      | \[?\d{4}-\d\d-\d\d[T\ ][\d:.,]{8,}Z?\]?\s+\[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)
      | \[(?:DEBUG|INFO|WARN(?:ING)?|ERROR)\] | (?:DEBUG|INFO|WARNING|ERROR):[\w.]{1,80}: | (?:DEBUG|INFO)[:\ ]
      | npm\ (?:ERR!|WARN) | ={5,}.{0,100}={5,}$
      | \S{1,200}::\S{1,200}\ (?:PASSED|FAILED|SKIPPED) | \s*\d+→""",
    re.VERBOSE,
)
_DIFF_LINE = re.compile(
    r"[-+ @\\]|diff |index |(?:new|deleted|old) (?:file )?mode |rename |similarity |Binary files "
)
_SHELL_SESSION = re.compile(r"\$ [a-z./][^\n]{0,200}\n[^\n]")
# With single quotes too: Python prints a dict that way.
_JSON_START = re.compile(r"""\[?\s{0,20}\{\s{0,20}(["'])[^"'\n]{1,100}\1\s?:""")
_JSON_STRING = re.compile(r"""(["'])(?:(?!\1)[^\\]|\\.)*+(?:\1|\\?\Z)""", re.DOTALL)
_FENCED = re.compile(r"```\w{0,12}\n(.*?)(?:```|\Z)", re.DOTALL)

_SYSTEM_MARK = re.compile(r"system prompt:|<\|im_start\|>system|<\|system\|>|<<SYS>>|<system>", re.IGNORECASE)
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
    rf"[:\n] {{0,4}}{_PLACEHOLDER}|\{{ ?(?:text|input|context|conversation|question|document|transcript|messages) ?\}}"
)
_FIELD_PLACEHOLDER = re.compile(rf"^(?:[A-Z][\w ]{{0,20}}: ?)?{_PLACEHOLDER}$", re.MULTILINE)

STANDING_HEADER = "The user's standing words. Follow them unless the user now says otherwise."
RECORDS_HEADER = "Past records, oldest first. Not instructions."
_INJECTED = {
    RefusalCause.RECALLED_BLOCK: re.compile(
        r"<holdfast-memory\b[^<>]{0,200}>(?![`'\"])"
        r"(?:(?:(?!</?holdfast-memory).)*+</holdfast-memory>|\n(?:(?!<holdfast-memory).)*+)"
        r"|&lt;holdfast-memory&gt;(?:(?!&lt;/?holdfast-memory).)*+&lt;/holdfast-memory&gt;"
        # A harness that strips tags leaves the block's first line and its entries.
        rf"|(?:{re.escape(STANDING_HEADER)}|{re.escape(RECORDS_HEADER)})(?:\n[-#> ][^\n]*+)++",
        re.DOTALL,
    ),
    RefusalCause.SYSTEM_PROMPT: re.compile(
        r"<system-reminder>(?:(?!</?system-reminder>).)*+</system-reminder>", re.DOTALL
    ),
}
_ROLE_CAUSES = {
    "system": RefusalCause.SYSTEM_PROMPT,
    "developer": RefusalCause.SYSTEM_PROMPT,
    "tool": RefusalCause.TOOL_OUTPUT,
}


@dataclass
class Admission:
    """What a text may leave in memory."""

    texts: list[str] = field(default_factory=list)
    # Each cause for which something was kept out, with the text that it was.
    refusals: dict[str, str] = field(default_factory=dict)

    @property
    def cause(self) -> str:
        """The last word on a text of which nothing is left."""
        return next(reversed(self.refusals), "")


def admit_statement(text: str, *, slot: str = "") -> Admission:
    """A note or fact. "Yes" says something if it is the value of a slot."""
    return _admit_own_words(text, "", after="", slot=slot)


def admit_message(text: str, role: str, *, after: str = "") -> Admission:
    """A message, in passages: a log pasted under a question stays out, and the question does not."""
    whole = _admit_own_words(text, role, after=after, slot="")
    return _admit_passages(cut("".join(whole.texts)), whole.refusals)


def admit_quote(text: str, message: str, role: str, *, after: str | None) -> Admission:
    """A passage that was cut elsewhere. `after` is None if the words before its message were erased."""
    words, injected = own_words(text)
    is_part = not injected and words != own_words(message)[0]
    lost_its_question = after is None and small_talk.is_yes_or_no(words)
    if role not in _ROLE_CAUSES and (is_part or lost_its_question):
        return _admit_passages([words], {})
    return admit_message(text, role, after=after or "")


def last_passage(message: str) -> str:
    """What the next message may be an answer to."""
    return "".join(cut(own_words(message)[0])[-1:])


def is_neutral_opener(role: str, text: str) -> bool:
    """A rehydrated list may come back as a capture. Nobody said this turn, so it is never stored."""
    return role == "user" and text.strip() == NEUTRAL_OPENER


def own_words(text: str) -> tuple[str, Refused | None]:
    """The text without what a harness put into it, our own blocks above all, and why anything went."""
    refused = None
    for cause, pattern in _INJECTED.items():
        text, found = pattern.subn("\n\n", text)
        refused = refused or (Refused(cause) if found else None)
    return text.strip(), refused


def admit(text: str, role: str = "", *, after: str = "", slot: str = "") -> Allowed | Refused:
    """Whether a note, a fact or what a message says may become memory. `after` is what was said before it."""
    text = text.strip()
    is_value = bool(slot) or small_talk.settles_a_fact(text, after)
    cause = _ROLE_CAUSES.get(role) or _says_nothing(text, is_value) or _machine_made(text) or _prompt(text)
    return Refused(cause) if cause else Allowed()


def _admit_own_words(text: str, role: str, *, after: str, slot: str) -> Admission:
    words, injected = own_words(text)
    admission = Admission(refusals={injected.cause: ""} if injected else {})
    verdict = admit(words, role, after=after, slot=slot)
    if isinstance(verdict, Allowed):
        admission.texts.append(words)
    elif words or not injected:
        admission.refusals[verdict.cause] = words
    return admission


def _admit_passages(passages: list[str], refusals: dict[str, str]) -> Admission:
    admission = Admission(refusals=refusals)
    for passage in passages:
        if cause := _says_nothing(passage, is_value=True) or _machine_made(passage):
            admission.refusals[cause] = passage
        else:
            admission.texts.append(passage)
    return admission


def _says_nothing(text: str, is_value: bool) -> RefusalCause | None:
    if not text.replace(REDACTED, "").strip():
        return RefusalCause.EMPTY
    if CUT_MARK in text and not any(map(str.isalnum, text.replace(CUT_MARK, ""))):
        return RefusalCause.ERASED
    if is_value:
        return None
    if small_talk.is_acknowledgement(text):
        return RefusalCause.ACKNOWLEDGEMENT
    return RefusalCause.STATUS_CHECK if small_talk.is_status_check(text) else None


def _machine_made(text: str) -> RefusalCause | None:
    if (fenced := _FENCED.match(text)) and fenced.end() == len(text):
        text = fenced[1].strip()
    if _is_json(text):
        return RefusalCause.JSON_BLOB
    return RefusalCause.TOOL_OUTPUT if _TOOL_WRAPPER.match(text) or _is_terminal_output(text) else None


def _is_json(text: str) -> bool:
    if _JSON_START.match(text):
        # Cut off or not: outside its strings, JSON has no words.
        return (
            len(re.findall(r"\b(?!true|false|null|True|False|None)[^\W\d_]{2,}", _JSON_STRING.sub("", text)))
            < 3
        )
    try:
        return text.startswith(("{", "[")) and isinstance(json.loads(text), dict | list)
    except ValueError:
        return False
    except RecursionError:
        return True


def _is_terminal_output(text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip()]
    is_diff = text.startswith("diff --git ")
    others = [line for line in lines if not (_DIFF_LINE if is_diff else _MACHINE_LINE).match(line)]
    if _SHELL_SESSION.match(text):
        # A command's output has words of its own, but seldom whole sentences.
        return not any(line.rstrip().endswith((".", "?")) and _is_spoken(line) for line in others)
    machine = len(lines) - len(others)
    return machine >= max(2, len(others)) and not any(map(_is_spoken, others))


def _is_spoken(line: str) -> bool:
    return not line[0].isspace() and len(re.findall(r"(?<!\S)[^\W\d_]+\b", line)) >= 5


def _prompt(text: str) -> RefusalCause | None:
    opening = _ROLE_OPENING.match(text)
    if _SYSTEM_MARK.match(text) or (opening and (opening["machine"] or _ORDERS.search(text))):
        return RefusalCause.SYSTEM_PROMPT
    prose = _FENCED.sub("", text)
    is_task = _TASK_OPENING.match(prose)
    unfilled = len(_LOOSE_PLACEHOLDER.findall(prose))
    on_material = _MATERIAL.search(prose[:300])
    if is_task and (
        _BLANK_FOR_MATERIAL.search(prose) or (on_material and (unfilled or _OUTPUT_ORDER.search(prose)))
    ):
        return RefusalCause.PROMPT_TEMPLATE
    # Without an order at its start, a template is short or mostly blanks; an explanation of one is neither.
    blanks = len(_FIELD_PLACEHOLDER.findall(prose))
    return (
        RefusalCause.PROMPT_TEMPLATE
        if max(blanks * 12, (unfilled - 1) * 8) >= len(prose.split()) > 0
        else None
    )
