"""The labelled lines. Their secrets are made up here, so that no file holds one."""

import base64
import hashlib
import random
import re
import string
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "data" / "redaction"
SECRETS_PER_LINE = 5

_BLANK = re.compile(r"«([a-z0-9]+)»")
_ALPHANUMERIC = string.ascii_letters + string.digits
_SYMBOLS = "!@#$%^&*-_+=?"
_WORDS = re.findall(
    r"\w+", "otter maple winter sonne tiger lisboa copper violet falcon biscuit garden piano mango nebula"
)
_VENDORS = (
    ("ghp_", 36),
    ("sk-proj-", 48),
    ("sk-ant-api03-", 80),
    ("glpat-", 20),
    ("sk_live_", 24),
    ("hf_", 34),
    ("AIza", 35),
    ("xoxb-2048-", 24),
    ("dckr_pat_", 27),
    ("tvly-", 32),
    ("ntn_", 46),
    ("sbp_", 40),
)


@dataclass(frozen=True)
class Line:
    section: str
    text: str
    held_out: bool
    # Empty in an ordinary line.
    secret: str = ""


def ordinary_lines() -> list[Line]:
    return list(_read("ordinary.txt"))


def secret_lines() -> list[Line]:
    filled = []
    for line in _read("secrets.txt"):
        draw = random.Random(line.text)
        before, kind, after = _BLANK.split(line.text)
        for _ in range(SECRETS_PER_LINE):
            secret = MAKERS[kind](draw)
            filled.append(Line(line.section, before + secret + after, line.held_out, secret))
    return filled


def _read(name: str) -> Iterator[Line]:
    section = ""
    for text in (FOLDER / name).read_text(encoding="utf-8").splitlines():
        if text.startswith("## "):
            section = text[3:]
        else:
            # By its hash, so that nobody chooses a line's part, and a new line moves no other.
            held_out = hashlib.sha256(text.encode()).digest()[0] % 3 == 0
            yield Line(section, text.replace("⏎", "\n"), held_out)


def _of(draw: random.Random, alphabet: str, least: int, most: int) -> str:
    return "".join(draw.choices(alphabet, k=draw.randint(least, most)))


def _chosen_by_a_person(draw: random.Random) -> str:
    first, second = draw.sample(_WORDS, 2)
    disguised = first.translate(str.maketrans("aeio", "4310"))
    stem = draw.choice([first, first.title(), first.title() + second.title(), disguised + second])
    return f"{stem}{draw.choice([draw.randint(1, 99), draw.randint(1970, 2030), 123])}"


def _plain(draw: random.Random) -> str:
    return draw.choice([_chosen_by_a_person(draw), _of(draw, _ALPHANUMERIC, 10, 24)])


def _password(draw: random.Random) -> str:
    with_symbols = [
        _chosen_by_a_person(draw) + draw.choice("!#$*"),
        "$" + _plain(draw),
        _plain(draw) + "&" + _of(draw, _ALPHANUMERIC, 3, 6),
        _of(draw, _ALPHANUMERIC + _SYMBOLS, 12, 24),
    ]
    return draw.choice([_plain(draw), draw.choice(with_symbols)])


def _hex(draw: random.Random) -> str:
    return draw.randbytes(draw.choice([16, 20, 32])).hex()


def _vendor(draw: random.Random) -> str:
    prefix, length = draw.choice(_VENDORS)
    return prefix + _of(draw, _ALPHANUMERIC, length, length)


MAKERS: dict[str, Callable[[random.Random], str]] = {
    "password": _password,
    "plain": _plain,
    "symbols": lambda draw: _of(draw, _ALPHANUMERIC + _SYMBOLS + "()", 24, 50),
    "phrase": lambda draw: "-".join(draw.sample(_WORDS, 4)),
    "words": lambda draw: " ".join(draw.sample(_WORDS, 4)),
    "pin": lambda draw: _of(draw, string.digits, 4, 8),
    "key": lambda draw: draw.choice([_hex(draw), _of(draw, _ALPHANUMERIC + draw.choice(["", "-_"]), 20, 48)]),
    "hex": _hex,
    "base64": lambda draw: base64.b64encode(draw.randbytes(draw.choice([30, 32, 48]))).decode(),
    "uuid": lambda draw: str(uuid.UUID(bytes=draw.randbytes(16), version=4)),
    "vendor": _vendor,
}
