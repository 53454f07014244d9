"""When two statements are one.

Word overlap and vectors only nominate: "is" and "is not" are near by both. A merge needs the same claim, and
in doubt both texts are kept, since a twin costs a line and a wrong merge loses a fact.
"""

import hashlib
import json
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

WINDOW = 30
NEAR_JACCARD = 0.5
NEAREST_VECTORS = 5

# Signs stay: C++ is not C, -5 is not 5, and /var/log is not /var.log.
_TOKEN = re.compile(r"[^\s,;:!.\"“”„()`*。，、！]+(?:[.,:*][^\s,;:!.\"“”„()`*。，、！]+)*|!=|(?<!\S)\*(?!\S)")
_CONTRACTIONS = (
    (r"\bcan't\b|\bcannot\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"'re\b", " are"),
    (r"'m\b", " am"),
    (r"'ve\b", " have"),
    (r"'ll\b", " will"),
    (r"\b(it|that|there|he|she)'s\b", r"\1 is"),
)
_PREAMBLE = re.compile(r"^(?:please )?(?:(?:remember|note|keep in mind)(?: that |: )|fyi[:,]? |reminder: )")
_FILLER = frozenset(
    {"the", "its", "also", "really", "actually", "currently", "simply", "please", "do", "does"}
)
_ALIKE = {
    word: group[0]
    for group in (
        ("is", "are", "am"),
        ("have", "has"),
        ("store", "stores", "keep", "keeps"),
        ("stored", "kept"),
        ("need", "needs", "require", "requires"),
        ("use", "uses"),
        ("prefer", "prefers"),
        ("like", "likes"),
        ("live", "lives", "reside", "resides"),
        ("start", "starts", "begin", "begins"),
        ("happen", "happens", "occur", "occurs"),
        ("every", "each"),
        ("in", "inside"),
        ("and", "&"),
        ("postgres", "postgresql"),
    )
    for word in group
}
_PHRASE_OPENERS = frozenset({"on", "in", "at", "for", "from", "to", "by", "with", "every", "during", "since"})


def digest_of(text: str, metadata: Mapping[str, Any]) -> str:
    exact = " ".join(unicodedata.normalize("NFC", text).split())
    return hashlib.blake2b(json.dumps([exact, metadata], sort_keys=True).encode(), digest_size=16).hexdigest()


def is_near(first: str, second: str) -> bool:
    words, others = set(_claim(first)), set(_claim(second))
    return len(words & others) >= NEAR_JACCARD * len(words | others)


def same_claim(first: str, second: str) -> bool:
    """The same words that matter, in the same roles: "Ann pays Bo" is not "Bo pays Ann"."""
    words, others = _claim(first), _claim(second)
    if words == others:
        return bool(words)
    return sorted(words) == sorted(others) and (_fronted(words, others) or _fronted(others, words))


@lru_cache(maxsize=512)
def _claim(text: str) -> tuple[str, ...]:
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    # Case tells identifiers and units apart (Mb, MB), but not words.
    text = re.sub(r"\S+", lambda word: word[0] if _is_identifier(word[0]) else word[0].lower(), text)
    for pattern, spelled_out in _CONTRACTIONS:
        text = re.sub(pattern, spelled_out, text)
    tokens = _TOKEN.findall(_PREAMBLE.sub("", text))
    return tuple(_ALIKE.get(token, token) for token in tokens if token not in _FILLER)


def _is_identifier(word: str) -> bool:
    return bool(re.search(r"[/_\d]", word) or re.fullmatch(r"[KMGT][Bb]\W?", word))


def _fronted(moved: tuple[str, ...], plain: tuple[str, ...]) -> bool:
    """Whether `moved` is `plain` with its closing phrase put first: "On Fridays we deploy"."""
    if moved[0] not in _PHRASE_OPENERS:
        return False
    return any(moved[cut:] + moved[:cut] == plain for cut in range(2, min(len(moved), 8)))
