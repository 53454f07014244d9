"""Names the files that hold no notes or known transcript, so that they are refused and not misread."""

import json
import mimetypes
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from memory.formats.records import Json

_ADVICE = "save what should be remembered as text, Markdown, CSV or JSON"
UNKNOWN_TRANSCRIPT = (
    'this looks like a transcript of an unknown kind: convert it to JSON or CSV with "role" and "content"'
)

_SIGNATURES = {
    rb"\s*%PDF-\d": "a PDF",
    rb"\x89PNG": "a PNG image",
    rb"\xff\xd8\xff": "a JPEG image",
    rb"GIF8[79]a": "a GIF image",
    rb"RIFF....WEBP": "a WebP image",
    rb"\0...ftyp(hei|mif|avif)": "a HEIC or AVIF image",
    rb"II\*\0|MM\0\*": "a TIFF image",
    rb"\0...ftyp|\x1aE\xdf\xa3|OggS\0|ID3[\2-\4]|fLaC[\0\x80]|RIFF....(WAVE|AVI )": "sound or video",
    rb"SQLite format 3\0": "an SQLite database",
    rb"\xd0\xcf\x11\xe0": "an office document",
    rb"\x7fELF|\xcf\xfa\xed\xfe|MZ.\0": "a program",
    rb"7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|.{257}ustar[\0 ]": "an archive, and no zip",
}
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1a\x1c-\x1f]")
_PROLOGUE = r"\s*(?:<\?xml[^>]*>\s*|<!--.{0,2000}?-->\s*){0,5}"
_MARKUP = {
    rf"{_PROLOGUE}<(!doctype )?svg\b": "an SVG image",
    rf"{_PROLOGUE}<(!doctype html|html|head|body)\b": "an HTML page",
    r"\s*<(\?xml|!doctype)|\s*<(?!private\b)([\w:-]+)[^<>]*>\s*<.*</\2>\s*$": "an XML or HTML document",
    r"\s*\{\\rtf": "an RTF document",
    r"BEGIN:V(CALENDAR|CARD)\b": "a calendar or an address card",
}
_CODE_SUFFIXES = {
    "Python source code": "py pyi",
    "JavaScript source code": "js mjs cjs jsx",
    "TypeScript source code": "ts tsx",
    "a shell script": "sh bash zsh fish ps1 bat",
    "source code": "c h cc cpp hpp cs go rs java kt swift rb php pl lua r scala dart ex hs sql css scss vue svelte",
    "a notebook of source code": "ipynb",
    "a program's settings or data": "yaml yml toml ini cfg conf env lock tf properties gradle",
    "a patch": "diff patch",
}
# These have no suffix, or one that names a stage, as `.env.local` does.
_CODE_NAMES = {
    r"(docker|container|make|just|jenkins|gem|rake|vagrant|proc)file(\.(?!txt$)\w+)?": "a build script",
    r"\.env(\.\w+)*|\.\w+(rc|ignore|config)|\.(\w+_)?profile": "a program's settings or data",
}
_CODE_LINE = re.compile(
    r"""(?:import\ [\w.]+(?:\ as\ \w+)?|from\ [\w.]+\ import\ .+|\#include\ ?[<"].+|package\ [\w.]+|@[\w.]+(?:\(.*)?)$
      | (?:(?:async|export|pub)\ )*(?:def|function|func|fn)\ \w+\( | class\ \w+(?:\(.*\))?:$
      | (?:if|elif|else|for|while|with|try|except|finally)\b.*:$ | (?:return|raise|yield)\b
      | (?:(?:const|let|var)\ )?[a-z_][\w.\[\]]*\ ?[-+:]?=\ ?(?:[\w.]+\(.*|["'\[{(].*) | [a-z_][\w.]*\(.*[,()]$
      | .*(?:[{}]|[)\]"'\d];)$ | [)\]}]+[,;]?$""",
    re.VERBOSE,
)
_COMMENT = ("#", "//", "/*", "*")
_LINES_JUDGED = 2_000
_LINE_LENGTH = 300

_PEOPLE = "user|human|you|me|prompt"
_MODELS = "assistant|ai|bot|model|chatgpt|gpt|claude|gemini|copilot|github copilot|cursor|response"
# "User: …", "**Claude:**", "## Assistant", "You said:", each at the start of a line.
_SPEAKER = re.compile(
    rf"(?:\[[\d:/. TZ-]+\] )?(?![-*+] )[^\w\n]{{0,8}}_?"
    rf"(?:(?P<person>{_PEOPLE})|{_MODELS})(?: said| \([^()]*\))?[*_\]]*(?::|$)",
    re.IGNORECASE,
)
# A messenger's export, subtitles, and the prompts that aider keeps for its arrow keys.
_TIMED_TURN = re.compile(
    r"\W?\[?\d{1,4}[./-]\d\d?[./-]\d{1,4},\s\d\d?:\d\d(?::\d\d)?(?:\s?[APap][Mm])?(?:\]| -) [^:]{1,40}: "
    r"|[\d:]+[.,]\d{3} --> [\d:]+[.,]\d{3}|# \d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6}$"
)
_OPENING_LINES = 12
_PERSON_EVENT = re.compile(r"(?<![a-z])(user|human|prompt)", re.IGNORECASE)
_MODEL_EVENT = re.compile(rf"(?<![a-z])({_MODELS}|agent|tool|function)(?![a-z])", re.IGNORECASE)
_EVENT_KEYS = ("type", "kind", "event", "event_type", "actor")


def binary_kind(opening: bytes, name: str) -> str:
    """Why a file that begins with these bytes is no text, or ""."""
    kind = next((kind for mark, kind in _SIGNATURES.items() if re.match(mark, opening, re.DOTALL)), "")
    if not kind and len(_CONTROL.findall(opening.decode(json.detect_encoding(opening), "replace")[:512])) > 2:
        media = mimetypes.guess_type(name)[0] or "text/"
        kind = (
            "a binary file" if media.startswith(("text/", "application/json")) else f"a binary file ({media})"
        )
    return kind and f"this is {kind}: {_ADVICE}"


def code_kind(head: str, name: str, suffix: str) -> str:
    """Why a text that is not named as Markdown is markup or source code, or ""."""
    kinds = (
        *(kind for mark, kind in _MARKUP.items() if re.match(mark, head, re.IGNORECASE | re.DOTALL)),
        *(kind for kind, suffixes in _CODE_SUFFIXES.items() if suffix[1:] in suffixes.split()),
        *(kind for mark, kind in _CODE_NAMES.items() if re.fullmatch(mark, name, re.IGNORECASE)),
        *(["a script"] if head.startswith("#!/") else []),
    )
    return f"this is {kinds[0]}: {_ADVICE}" if kinds else ""


def unfit_as_notes(head: str, *, is_markdown: bool) -> str:
    """Why a text would make only senseless notes, or ""."""
    lines = list(_outside_fences(head))
    if _has_turns(lines):
        return UNKNOWN_TRANSCRIPT
    statements = [line for line in lines if not line.startswith(_COMMENT)]
    code = sum(bool(_CODE_LINE.match(line)) for line in statements)
    return (
        f"this looks like source code: {_ADVICE}"
        if not is_markdown and 2 * code > max(len(statements), 3)
        else ""
    )


def are_turns(entries: Sequence[Json]) -> bool:
    """Whether JSON objects that no reader takes as messages tell of a person and a model in turn."""
    events = [value for entry in entries for value in _event_names(entry)]
    return any(map(_PERSON_EVENT.search, events)) and any(map(_MODEL_EVENT.search, events))


def _event_names(entry: Json) -> Iterator[str]:
    yield from (value for key in _EVENT_KEYS if isinstance(value := entry.get(key), str))
    for key, inner in entry.items():
        for part in inner[:_OPENING_LINES] if isinstance(inner, list) else [inner]:
            if isinstance(part, dict) and key != "metadata":
                yield from (
                    value for name in ("role", *_EVENT_KEYS) if isinstance(value := part.get(name), str)
                )


def _outside_fences(head: str) -> Iterator[str]:
    fenced = False
    for line in head.split("\n")[:_LINES_JUDGED]:
        is_fence = line.lstrip().startswith("```")
        fenced ^= is_fence and line.count("```") == 1
        if line.strip() and not (fenced or is_fence):
            yield line.strip()[:_LINE_LENGTH]


def _has_turns(lines: list[str]) -> bool:
    """Notes may quote an exchange, or have one heading for the user and one for the assistant."""
    if any(map(_TIMED_TURN.match, lines[:3])) and sum(bool(_TIMED_TURN.match(line)) for line in lines) > 1:
        return True
    marks = [
        (index, bool(mark["person"])) for index, line in enumerate(lines) if (mark := _SPEAKER.match(line))
    ]
    turns = len(list(groupby(is_person for _, is_person in marks)))
    return (turns > 2 and marks[0][0] < _OPENING_LINES) or (turns == 2 and len(marks) == len(lines))
