"""What is removed from text before anything is stored or logged: credentials, private spans, broken characters.

Every pattern starts at a literal or is bounded, so that time grows in line with the input.
"""

import hashlib
import json
import math
import re
from collections.abc import Callable
from typing import Any

REDACTED = "[redacted]"

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_PRIVATE_TAG = re.compile(r"<(/?)private(?:\s{1,8}\w{1,30}=[^<>\n]{1,200}|\s{0,8})>", re.IGNORECASE)
_MENTIONED_TAG = re.compile(r"`<private>`| (?:in|the|a|use) <private> tags?\b", re.IGNORECASE)
_KEY_EDGE = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY")
_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:\s|\\[rn])*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+))*+"
    r"(?:(?:[\sA-Za-z0-9+/=]|\\[rn]){0,40}-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?"
)
_TOKEN = re.compile(
    r"""(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))(?:
        gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{30,} | glpat-[\w-]{20,}
      | sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,} | sk-[A-Za-z0-9]{20,}
      | [sr]k_(?:live|test)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9]{24,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{35} | ya29\.[\w-]{30,} | GOCSPX-[\w-]{20,}
      | xox[abeprs]-[A-Za-z0-9-]{10,} | xapp-\d-[A-Za-z0-9-]{10,} | hooks\.slack\.com/services/[\w/]{20,}
      | (?:hf|npm|gsk|r8|dop_v1|shpat|lin_api)_[A-Za-z0-9]{30,} | pypi-AgE[\w-]{30,} | (?:xai|pplx)-[A-Za-z0-9]{40,}
      | SG\.[\w-]{16,40}\.[\w-]{30,} | AGE-SECRET-KEY-1[A-Z0-9]{50,} | hvs\.[\w-]{24,}
      | holdfast_[0-9a-f]{48} | (?:bot)?\d{8,12}:AA[\w-]{33} | discord(?:app)?\.com/api/webhooks/\d{1,30}/[\w-]{30,}
      | (?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}
    )""",
    re.VERBOSE | re.ASCII,
)
_URL_PASSWORD = re.compile(
    r"(://[^\s/:@]{0,100}:)(?![$<{\[*]|\d{1,5}/)([^\s/]{1,200}|[^\s@]{1,200})(?=@[\w\[])"
)
_COMMAND_PASSWORD = re.compile(
    r"(\bcurl\b[^\n]{0,200}? (?:-u ?|--user )[^\s:]{1,100}:|\bsshpass -p ?"
    r"|\b(?:mysql|mysqldump|mariadb)\b[^\n]{0,200}? -p)"
    r"""(?![$<{]|["']\$)('[^'\n]{1,200}'|"[^"\n]{1,200}"|[^\s'"]{4,200})"""
)
_ELEMENT = re.compile(
    r"(<(?:password|passwd|secret|api_?key)>)(?![$<{\[])([^<\n]{1,200})(?=</)", re.IGNORECASE
)
# Names that often hold no secret, so only a long, random value counts.
_RANDOM_VALUE = re.compile(
    r"((?:[A-Z0-9]_KEY|[?&](?i:key|sig|signature|x-amz-signature)|\b(?i:session_?id|jsessionid|phpsessid))=[\"']?)"
    r"(?=[\w+/=%-]{0,80}\d)(?![\da-f]{8}-[\da-f]{4}-)(?=[\w+/=%-]{0,80}[A-Za-z\d]{16})([\w+/=%-]{24,})",
    re.ASCII,
)
_AUTHORIZATION = re.compile(
    r"(\bBearer\s{1,4}(?=[A-Za-z._~+/=-]{0,80}\d)|\bAuthorization[\"']?:\s{0,4}[\"']?(?:Basic|Bearer|Token)\s{1,4})"
    r"([\w.~+/=-]{12,})",
    re.IGNORECASE | re.ASCII,
)
_SECRET_NAME = (
    r"(?:pass(?:word|wd|wort|phrase)|_pass|pwd|secret|(?:api|access|secret|private|account)[ _-]?key|token)"
)
_ASSIGNMENT = re.compile(
    rf"""({_SECRET_NAME}(?:\\?["']|\*\*|[ ](?:for|of|to|on)(?:[ ][\w.-]{{1,30}}){{1,3}}?)?
          (?:[ \t]{{0,4}}(?:=>|:=|:\*\*|[:=])[ \t]{{0,4}}|[ ](?:is|ist)[ ]|(?<=password)[ ]to[ ]|(?<=--password)[ ]))
        (?:"([^"\n]{{4,200}})" | '([^'\n]{{4,200}})' | (?:`|\\")?([^\s"'`,;&\\]{{6,}}))""",
    re.IGNORECASE | re.VERBOSE,
)
_SECRET_KEY = re.compile(rf"{_SECRET_NAME}$", re.IGNORECASE)
_REFERENCE = re.compile(
    r"[$<{%\[*/~]|\w+://|[A-Za-z_][\w.]*[(\[]|[A-Z]+(?:_[A-Z]+)+$|[a-z_]+(?:\.[A-Za-z_]+)+$"
)
# Words with a small number among them, such as base64-encoded or my-tls-secret-v2.
_DESCRIPTION = re.compile(r"(?:(?:[A-Za-z]{1,12}\d{0,3}|\d{1,3})-){1,6}(?:[a-z]{1,12}\d?|\d{1,3})")
_ABOUT_A_PASSWORD = re.compile(
    r"(?:\w+(?:ed|ing|ly|able|ive|ory|ent|ant|ters?)|optional|string|hidden|unknown|secret|none|null|empty|missing"
    r"|always|stored|within|strong|weak|same|written|forgotten|reset|change|please|incorrect|invalid|correct)",
    re.IGNORECASE,
)
# Only the API can read or check these, and a changed byte makes it refuse the block.
_OPAQUE = {("thinking", "signature"), ("redacted_thinking", "data"), ("base64", "data")}

Mark = Callable[[str], str]


def clean(text: str) -> str:
    """The text as it may be stored."""
    return _without_credentials(_without_private_spans(_storable(text))[0], lambda secret: REDACTED)


def clean_name(name: str, key: str = "") -> str:
    """Like `clean`, but names that differ only in a secret stay different."""
    storable = _storable(name)
    if _SECRET_KEY.search(key) and _looks_secret(key, storable):
        return _fingerprint(storable)
    public = _without_private_spans(storable)[0]
    return _without_credentials(public, _fingerprint) + ("" if public == storable else _fingerprint(storable))


def clean_blocks(blocks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Content blocks as they may be stored. A private span may run from one text block into the next."""
    cleaned, depth = [], 0
    for block in blocks:
        if block.get("type") == "text" and isinstance(block.get("text"), str):
            text, depth = _without_private_spans(_storable(block["text"]), depth)
            block = block | {"text": text}
        stored = clean_json(block)
        if block.get("type") == "thinking" and stored.get("thinking") != block.get("thinking"):
            stored.pop("signature", None)  # It signed other words.
        cleaned.append(stored)
    return cleaned


def clean_json(value: Any, key: str = "") -> Any:
    if isinstance(value, str):
        return REDACTED if _SECRET_KEY.search(key) and _looks_secret(key, value) else clean(value)
    if isinstance(value, list):
        return [clean_json(item, key) for item in value]
    if isinstance(value, dict):
        kind = str(value.get("type"))
        return {
            clean_name(name): _storable(item)
            if (kind, name) in _OPAQUE and isinstance(item, str) and not re.search(r"[^\w+/=\r\n-]", item)
            else clean_json(item, name)
            for name, item in value.items()
        }
    return None if isinstance(value, float) and not math.isfinite(value) else value


def without_surrogates(value: Any) -> Any:
    """JSON can spell half an emoji, as when a client cuts a text. Validation would refuse the whole string."""
    written = json.dumps(value, ensure_ascii=False)
    return value if written.isascii() or not _UNSTORABLE.search(written) else json.loads(_storable(written))


def depth_after(line: str, depth: int) -> int:
    """How many private spans and keys are open at the line's end. Whoever splits a text must not do it there."""
    depth = _without_private_spans(line, depth)[1]
    for edge in _KEY_EDGE.findall(line):
        depth = depth + 1 if edge == "BEGIN" else max(depth - 1, 0)
    return depth


def _storable(text: str) -> str:
    """PostgreSQL takes no NUL, and UTF-8 no lone surrogate."""
    return _UNSTORABLE.sub("\ufffd", text)


def _without_private_spans(text: str, depth: int = 0) -> tuple[str, int]:
    """Spans nest, and one that is never closed runs to the end: in doubt, less is kept."""
    kept, start = [], 0
    tags = list(_PRIVATE_TAG.finditer(text))
    if len(tags) == 1 and depth == 0 and _MENTIONED_TAG.search(text):
        return text, 0
    for tag in tags:
        if depth == 0:
            kept.append(text[start : tag.start()])
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        start = tag.end()
    if depth == 0:
        kept.append(text[start:])
    return "".join(kept), depth


def _without_credentials(text: str, mark: Mark) -> str:
    def assigned(match: re.Match[str]) -> str:
        value = match[2] or match[3] or match[4].rstrip(".)}]") or match[4]
        if not _looks_secret(match[1], value, quoted=match[4] is None):
            return match[0]
        return match[1] + match[0][len(match[1]) :].replace(value, mark(value), 1)

    text = _KEY_BLOCK.sub(lambda match: mark(match[0]), text)
    text = _TOKEN.sub(lambda match: mark(match[0]), text)
    for pattern in (_URL_PASSWORD, _AUTHORIZATION, _COMMAND_PASSWORD, _ELEMENT, _RANDOM_VALUE):
        text = pattern.sub(lambda match: match[1] + mark(match[2]), text)
    return _ASSIGNMENT.sub(assigned, text)


def _looks_secret(name: str, value: str, *, quoted: bool = True) -> bool:
    """Tells `password=hunter22` from "the password is stored in Vault" and `token = read_token()`."""
    if not value or _REFERENCE.match(value):
        return False
    mixed = bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
    described = not quoted and _DESCRIPTION.fullmatch(value) and not re.search(r"\d$", value)
    if not re.search("pass|pwd", name, re.IGNORECASE):
        random = " " not in value and (len(value) >= 32 or (mixed and len(value) >= 12))
        return random and not _DESCRIPTION.fullmatch(value)
    if quoted or name.endswith(("=", "--password ")):
        return True
    if re.search(r"\d|[!@#$%^*]\w", value):
        return not (described and re.search(r"(?:ed|s|long|bit|digit)$", value))
    # A plain word is mostly what is said about a password. No such word is this long, and a label has its value.
    labelled = re.fullmatch(r"pass\w+(?:\*\*)?\s*:(?:\*\*)?\s*", name, re.IGNORECASE)
    return value.isalpha() and (len(value) >= 16 or bool(labelled and not _ABOUT_A_PASSWORD.fullmatch(value)))


def _fingerprint(secret: str) -> str:
    return f"[redacted {hashlib.sha256(secret.encode()).hexdigest()[:8]}]"
