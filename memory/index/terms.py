"""Text to keyword-search terms, in any script.

Words are folded and stemmed, identifiers are kept whole beside their parts, and scripts written without
spaces become overlapping pairs. Text that is not English also gets letter runs, which find compounds and
inflections without a stemmer or a dictionary for each language.
"""

import re
import threading
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import Stemmer

from memory.index.common_words import ENGLISH, IRREGULAR, OTHER_LANGUAGES

VERSION = 2

LONGEST_TERM = 64
RUN_LENGTH = 4
RUN_MARK = "~"
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul (whose particles are glued to their words).
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
)
# Indic vowel signs belong to their word, though they are not \w.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|({_LETTER}+(?:(?:[-./:'@]|_+){_LETTER}+)*)")
_JOINER = re.compile(r"[-./:'@_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CLITIC = re.compile(r"(?:n't|'(?:s|m|d|re|ve|ll))$", re.IGNORECASE)
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")
_DOTTED_DATE = re.compile(r"(\d{1,2})\.(\d{1,2})\.(\d{4})")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})
_COMMON = ENGLISH | OTHER_LANGUAGES
_stemmers = threading.local()  # A PyStemmer object must not be shared between threads.


@dataclass(frozen=True)
class QueryWord:
    """One word of a query, and the terms that find it."""

    text: str
    spellings: tuple[str, ...]
    runs: tuple[str, ...] = ()
    identifier: bool = False


def terms(text: str) -> list[str]:
    """The terms under which a memory is indexed, repeats included."""
    tokens = _tokens(text)
    with_runs = _lean_to_english(tokens) <= 0
    found: list[str] = []
    for unspaced, spaced in tokens:
        if unspaced:
            found += _pairs(unspaced)
            found += [character for character in unspaced if _is_han(character) and len(unspaced) > 1]
            continue
        for word in _words(spaced):
            found += word.spellings
            if with_runs:
                found += word.runs
    return found


def query_words(text: str) -> list[QueryWord]:
    """The distinct words of a query that are worth looking for, in order."""
    found: dict[tuple[str, ...], QueryWord] = {}
    for unspaced, spaced in _tokens(text):
        words = [QueryWord(pair, (pair,)) for pair in _pairs(unspaced)] if unspaced else _words(spaced)
        for word in words:
            found.setdefault(word.spellings, word)
    return list(found.values())


def reads_as_english(text: str) -> bool:
    return _lean_to_english(_tokens(text)) >= 0


def fold(word: str) -> str:
    """Lower case without accents."""
    lower = word.casefold()
    if lower.isascii():
        return lower
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", lower.translate(_UNDECOMPOSED)))
    return unicodedata.normalize("NFC", bare)


def _tokens(text: str) -> list[tuple[str, str]]:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.replace("’", "'"))
    return _TOKEN.findall(text)


def _lean_to_english(tokens: list[tuple[str, str]]) -> float:
    """Zero for a text that shows no sign of its language."""
    english = foreign = 0.0
    for unspaced, spaced in tokens:
        word = spaced.lower()
        if word in ENGLISH:
            english += 0.5 if word in OTHER_LANGUAGES else 1
        if unspaced or word in OTHER_LANGUAGES or not word.isascii():
            foreign += 0.5 if word in ENGLISH else 1
    return english - foreign


def _is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff" or character >= "\U00020000"


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]


@lru_cache(maxsize=20_000)
def _words(token: str) -> tuple[QueryWord, ...]:
    """`retry_limit` and `retryLimit` give the whole and both parts; a plain word gives itself."""
    token = token[: 4 * LONGEST_TERM]
    if token.lower() in ENGLISH:
        return ()
    token = _CLITIC.sub("", token)
    parts = [part for piece in _JOINER.split(token) for part in _CAMEL_HUMP.split(piece) if part]
    words = [word for part in parts if (word := _plain_word(part))]
    if len(parts) > 1:
        whole = fold(token)[:LONGEST_TERM]
        if date := _DOTTED_DATE.fullmatch(token):
            whole = f"{date[3]}-{date[2]:0>2}-{date[1]:0>2}"
        prose = token.replace("-", "").replace("'", "").replace("/", "").isalpha() and (
            token[1:].islower() and token.count("-") + token.count("/") < 2
        )
        spelling = _stem(whole) if whole.isalpha() else whole
        words.insert(0, QueryWord(token, (spelling,), identifier=not prose and len(token) > 4))
    return tuple(words)


def _plain_word(part: str) -> QueryWord | None:
    lower = part.casefold()[:LONGEST_TERM]
    # Capitals set an acronym (IT, US, MIT) apart from the common word.
    if lower in _COMMON and not (part.isupper() and len(part) > 1):
        return None
    folded = fold(lower)
    if ordinal := _ORDINAL.fullmatch(folded):
        return QueryWord(part, (ordinal[1],))
    if folded.isdigit():
        return QueryWord(part, (folded.lstrip("0") or "0",), identifier=len(folded) > 4)
    if any(character.isdigit() for character in folded):
        return QueryWord(part, (folded,), identifier=len(folded) > 3)
    spelled_out = fold(lower.translate(_UMLAUTS))
    spellings = tuple(dict.fromkeys(_stem(form) for form in (folded, spelled_out)))
    return QueryWord(part, spellings, _runs(spelled_out))


def _runs(word: str) -> tuple[str, ...]:
    plain = word.replace("ae", "a").replace("oe", "o").replace("ue", "u")
    starts = range(len(plain) - RUN_LENGTH + 1)
    return tuple(dict.fromkeys(RUN_MARK + plain[start : start + RUN_LENGTH] for start in starts))


def _stem(word: str) -> str:
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    return str(_stemmers.english.stemWord(IRREGULAR.get(word, word)))
