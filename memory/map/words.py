"""The words and two-word phrases of a text that could name a region, or stand in for an embedding."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from memory.map.geometry import Floats, Ints, Vectors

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

_GRAMMAR = """
a about above across after again against ago all almost along already also although always am among an and
another any anybody anyone anything anytime anyway anywhere are around as at away back be because been before
behind being below beside besides between beyond both but by can cannot could did do does doing done down
during each either else enough especially etc even ever every everybody everyone everything everywhere except
far few for forward from further had has have having he her here hers herself him himself his how however i
if in inside instead into is it its itself just least less like many may maybe me might mine more most much
must my myself near neither never no nobody none nor not nothing now of off often on once one ones only onto
or other others otherwise our ours ourselves out outside over own per perhaps quite rather same several shall
she should since so some somebody someday someone something sometime sometimes somewhere soon still such than
that the their theirs them themselves then there therefore these they this those though through throughout to
together too toward towards under unless until up upon us very via was we well were what whatever when
whenever where whether which while who whoever whole whom whose why will with within without would yet you
your yours yourself two three four five six seven eight nine ten first second third last next
"""

_CHATTER = """
absolutely actually agree agreed ah alright amazing appreciate appreciated aw awesome aww bad beautiful best
better big bit btw bummer bye care certainly cheers congrats congratulations cool crazy cute definitely easy
enjoy enjoyed enjoying exactly excited exciting fantastic fine fun glad gonna good gorgeous gotta great ha
haha happy hard hello hey hi hmm honestly hope hopefully huge important impressive incredible indeed
interesting kinda little lol lot lots love loved lovely loves loving luck lucky nice nope oh ok okay omg ooh
perfect pic pics please pretty probably proud real really right sorry special stoked stunning super sure sweet
thank thankful thanks totally tough true truly ugh wanna welcome whoa woah wonderful woohoo worries wow ya yay
yeah yep yes yo yup blast favorite favourite fave
"""

_VAGUE = """
able add added ask asked asks bring bringing brings brought called came check come comes coming feel feeling
feels felt find finding finds found gave get gets getting give given gives giving go goes going gone got
gotten guess happen happened happening happens hear heard help helped helping helps keep keeping keeps kept
knew know knowing known knows let lets likes look looked looking looks made make makes making mean means meant
mentioned need needed needs prefer prefers put puts said saw say saying says see seeing seem seems seen
share shared sharing show showing shows sound sounds start started starting starts stay take taken takes
taking talk talked talking tell tells think thinking thinks thought told took tried try trying use used uses
using wait want wanted wants went
usually specific related guys difference different kind kinds long new old part sort stuff thing things way
ways chance couple example
currently day days finally lately later month months recently time times today tomorrow tonight week weeks
year years yesterday hour hours minute minutes moment
monday tuesday wednesday thursday friday saturday sunday january february march april june july august
september october november december user assistant http https www com
"""

CHATTER = frozenset(_CHATTER.split())
FILLER = frozenset(_GRAMMAR.split()) | CHATTER | frozenset(_VAGUE.split())

# What follows one of these is, or leads to, a noun. Nouns make the best names.
DETERMINERS = frozenset({"a", "an", "the", "my", "your", "his", "her", "our", "their", "its", "of", "some"})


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
    # Not scikit-learn's: this runs in the worker itself, which that import would leave 60 MB larger.
    from scipy.sparse import csr_array

    reader = Reader()
    # A text with no telling word gets a mark of its own, so that such texts gather in one place.
    counted = [
        Counter([term.key for term in reader.terms(text) if " " not in term.key] or [""]) for text in texts
    ]
    columns_of = {key: column for column, key in enumerate(sorted({key for keys in counted for key in keys}))}
    rows = np.repeat(np.arange(len(texts)), [len(keys) for keys in counted])
    columns = np.array([columns_of[key] for keys in counted for key in keys])
    rarity = 1 + np.log((1 + len(texts)) / (1 + np.bincount(columns)))
    weights = (1 + np.log([count for keys in counted for count in keys.values()])) * rarity[columns]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return csr_array((weights.astype(np.float32), (rows, columns)))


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
