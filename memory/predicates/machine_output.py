"""Text that a program printed: JSON, logs, traces, listings and a tool's wrappers."""

import json
import re

from memory.predicates.passages import sentence_spans

_TOOL_WRAPPER = re.compile(
    r"<(?:tool_(?:result|use|call|output|use_error)|function_(?:results?|calls)|persisted-output"
    r"|(?:local-command-|bash-)?std(?:out|err)|command-(?:name|message))\b|\[?tool[ _](?:result|output)[:\]]"
    r"|Exit code \d+\Z",
    re.IGNORECASE,
)
_SERVICE_ERROR = re.compile(
    r"API Error: \d{3}\b|You.ve hit your [\w ]{0,20}limit\b|Claude (?:AI )?usage limit reached", re.IGNORECASE
)
# What such an error goes on to say by itself.
_SERVICE_ADVICE = re.compile(
    r"try again|please|upgrade|\bresets?\b|status\.\w|server-side|temporar|contact |request.id|[{}]",
    re.IGNORECASE,
)
_REMARK = re.compile(r"\b(?:I|we|our|means|again|so|when)\b")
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
_JSON_STRING = re.compile(r"""(["'])(?>(?!\1)[^\\]|\\.)*+(?:\1|\\?\Z)""", re.DOTALL)
FENCED = re.compile(r"```\w{0,12}\n(.*?)(?:```|\Z)", re.DOTALL)


def is_json(text: str) -> bool:
    return _is_json(_unfenced(text))


def is_tool_output(text: str) -> bool:
    text = _unfenced(text)
    return bool(_TOOL_WRAPPER.match(text)) or _is_service_error(text) or _is_terminal_output(text)


def _unfenced(text: str) -> str:
    fenced = FENCED.match(text)
    return fenced[1].strip() if fenced and fenced.end() == len(text) else text


def _is_service_error(text: str) -> bool:
    """The error alone. A person who quotes one goes on to say something about it."""
    if not _SERVICE_ERROR.match(text):
        return False
    first, *others = (text[start:end] for start, end in sentence_spans(text))
    remarks = [first if _REMARK.search(first) else "", *others]
    return not any(each and is_spoken(each) and not _SERVICE_ADVICE.search(each) for each in remarks)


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
        return not any(line.rstrip().endswith((".", "?")) and is_spoken(line) for line in others)
    machine = len(lines) - len(others)
    return machine >= max(2, len(others)) and not any(map(is_spoken, others))


def is_spoken(line: str) -> bool:
    return not line[0].isspace() and len(re.findall(r"(?<!\S)[^\W\d_]+\b", line)) >= 5
