"""The words and two-word phrases of a text that could name a region, or stand in for an embedding."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from memory.atlas.filler import CHATTER, DETERMINERS, FILLER
from memory.atlas.geometry import Floats, Ints, Vectors

LONGEST_TEXT = 1000
_LONGEST_WORD = 24
_WORD_DIMENSIONS = 64

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# Python's \w leaves out combining marks, without which Indic, Arabic and Hebrew words fall apart.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|({_LETTER}+(?:['’.-]{_LETTER}+)*)|\S")
_ADDRESS = re.compile(r"https?://\S+|\[redacted[^\]]*\]", re.IGNORECASE)
_CONTRACTION = re.compile(r"n['’]t$|['’](?:m|re|ve|ll|d)$")
_POSSESSIVE = re.compile(r"['’]s$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Term:
    key: str
    written: str
    noun_like: bool = False
    opens_sentence: bool = False


class Reader:
    """Reads terms from texts, passing over filler and the names of those who speak."""

    def __init__(self, speakers: Iterable[str] = ()) -> None:
        names = {part for speaker in set(speakers) for part in re.findall(r"\w+", speaker.casefold())}
        self._names = names
        self._nicknames = {name[:length] for name in names for length in range(2, len(name))}

    def terms(self, text: str) -> list[Term]:
        found: list[Term] = []
        previous: Term | None = None
        before = "."
        for match in _TOKEN.finditer(_ADDRESS.sub(" . ", unicodedata.normalize("NFC", text[:LONGEST_TEXT]))):
            unspaced, word = match.groups()
            term = self._term(word, before) if word else None
            if unspaced:
                found.extend(_pieces(unspaced))
            if term:
                found.append(term)
            if term and previous:
                key, written = f"{previous.key} {term.key}", f"{previous.written} {term.written}"
                found.append(Term(key, written, previous.noun_like, previous.opens_sentence))
            previous, before = term, match.group().casefold()
        return found

    def _term(self, word: str, before: str) -> Term | None:
        written = _POSSESSIVE.sub("", word)
        folded = written.casefold()
        key = _key(folded)
        if key is None or folded in self._names or (written.istitle() and folded in self._nicknames):
            return None
        opens_sentence = before in ".!?:"
        proper = not opens_sentence and not written.islower()
        return Term(key, written, proper or before in DETERMINERS, opens_sentence)


def chatter_in(text: str) -> int:
    """How many of the text's words are greetings, thanks or cheers."""
    return sum(word in CHATTER for word in re.findall(r"\w+", text[:LONGEST_TEXT].casefold()))


def word_weights(texts: Sequence[str]) -> Vectors:
    """Sparse TF-IDF rows of unit length. They compare only with rows of the same call."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    reader = Reader()
    # A text with no telling word gets a mark of its own, so that such texts gather in one place.
    keys = [[term.key for term in reader.terms(text) if " " not in term.key] or [""] for text in texts]
    return TfidfVectorizer(analyzer=list, sublinear_tf=True, dtype=np.float32).fit_transform(keys)


def word_vectors(texts: Sequence[str], ids: Ints) -> Floats:
    """Dense vectors from shared words (latent semantic analysis), for when there is no embedding model."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    weights = word_weights(texts)
    left, strengths, _ = randomized_svd(weights, min(_WORD_DIMENSIONS, *weights.shape), random_state=0)
    # A text that shares no word with another would be a zero vector, which has no direction.
    faint = np.sin(np.outer(ids, np.arange(1, len(strengths) + 1))) * 1e-3
    return np.asarray(normalize(left * strengths + faint), np.float32)


@lru_cache(maxsize=100_000)
def _key(folded: str) -> str | None:
    """The form under which a word is counted, with English plurals folded, or None if it is no use."""
    if folded in FILLER or _CONTRACTION.search(folded) or not 2 <= len(folded) <= _LONGEST_WORD:
        return None
    if folded[0].isdigit() or sum(letter.isdigit() for letter in folded) > 2:
        return None
    if len(folded) > 4 and folded.endswith("ies"):
        return folded[:-3] + "y"
    if len(folded) > 3 and folded.endswith("s") and not folded.endswith(("ss", "us", "is")):
        return folded[:-1]
    return folded


def _pieces(run: str) -> list[Term]:
    """Scripts without spaces are cut into overlapping pieces about as long as their words."""
    if "\u3040" <= run[0] <= "\u9fff":
        pieces = [first + second for first, second in pairwise(run)]
    else:
        pieces = [run[start : start + 4] for start in range(max(len(run) - 3, 1))]
    return [Term(piece, piece) for piece in pieces]
