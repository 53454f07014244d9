"""Erased text as hashes, by which its copies are known once the text itself is gone.

Words are compared, so case, white space and punctuation may differ. Phrases follow each other and do not slide:
hashes of sliding windows would give the text away a word at a time.
"""

import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple, Self

import xxhash

from memory.index.terms import RUN_MARK, query_words, terms
from memory.predicates.admission import CUT_MARK
from memory.predicates.passages import Span, sentence_spans

# In bytes. A shorter text, such as "Postgres", turns up in other sentences by chance.
LEAST_LENGTH = 16
PHRASE_WORDS = 8
# One sentence of a longer text must say this much. "Let me know if you have questions" is nobody's secret.
SENTENCE_WORDS, SENTENCE_CONTENT_WORDS = 6, 4

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
# The first branch passes over line breaks in JSON that is itself inside a string.
_WORD = re.compile(rf"\\+[nrt]|([{_UNSPACED}]|[^\W{_UNSPACED}]+|[-+<>=#%$€£])")
_SENTENCE_END = re.compile(r"[ \t]*(?:[.!?;…](?!\w)|[。！？\n\"”»)]|\Z)")
_PACKED = struct.Struct("<BHIQ")


class Reach(IntEnum):
    """What a fingerprint is of, which decides where it is looked for."""

    # An erased memory's whole text: everywhere.
    TEXT = 0
    # One of its sentences: in messages too, but not in other notes, which may share a line by their form.
    SENTENCE = 1
    # A few words of anything that was erased: only in what is a copy by nature, such as a block or a query.
    PHRASE = 2
    # The same, for a text of any length that is all that a copy says.
    ALONE = 3
    # A word that left the space with it. It could be guessed, so it is kept only until the purge.
    TERM = 4


SAID = (Reach.TEXT, Reach.SENTENCE)
COPIED = (*SAID, Reach.PHRASE)


class Fingerprint(NamedTuple):
    reach: int
    # Ten bits of the first word, so that most places in a text need no hash at all.
    opener: int
    length: int
    digest: int


class Fingerprints:
    def __init__(self, each: Iterable[Fingerprint] = ()) -> None:
        self._all = frozenset(each)
        self._has_terms = any(one.reach == Reach.TERM for one in self._all)
        self._shapes: dict[int, set[tuple[int, int]]] = defaultdict(set)
        for one in self._all:
            if one.reach in COPIED:
                self._shapes[one.opener].add((one.reach, one.length))

    @classmethod
    def of(
        cls, erased: Collection[str] = (), along: Collection[str] = (), sparing: Collection[str] = ()
    ) -> Self:
        """`along` goes with what was `erased`, but may stay where someone else says it. `sparing` stays."""
        found = cls(_fingerprint(reach, words) for reach, words in _parts(erased, along))
        spared = {one for text in sparing for one, _ in found._matches(text, COPIED)}
        spared.update(_fingerprint(Reach.ALONE, words_of(text)) for text in sparing)
        return cls(found._all - spared) if spared else found

    @classmethod
    def unpack(cls, *packed: bytes | memoryview) -> Self:
        return cls(Fingerprint(*fields) for each in packed for fields in _PACKED.iter_unpack(each))

    def pack(self) -> bytes:
        # Sorted, so that their order says nothing of the text's.
        return b"".join(_PACKED.pack(*one) for one in sorted(self._all))

    def with_terms(self, vanishing: Iterable[str]) -> "Fingerprints":
        return Fingerprints([*self._all, *(_fingerprint(Reach.TERM, [term]) for term in vanishing)])

    def phrases_as_sentences(self) -> "Fingerprints":
        """For a text that is likely to be an echo, where a phrase is enough to tell."""
        return Fingerprints(
            one._replace(reach=Reach.SENTENCE) for one in self._all if one.reach == Reach.PHRASE
        )

    def __or__(self, other: "Fingerprints") -> "Fingerprints":
        return Fingerprints(self._all | other._all)

    def __bool__(self) -> bool:
        return bool(self._all)

    def spans(self, text: str) -> list[Span]:
        """Where a message says an erased text, or one of its sentences."""
        return [span for _, span in self._matches(text, SAID)]

    def whole_spans(self, text: str) -> list[Span]:
        """Where a note says an erased text. "Ann likes green tea ice cream" does not say "Ann likes green tea"."""
        return [span for _, span in self._matches(text, [Reach.TEXT]) if _SENTENCE_END.match(text, span[1])]

    def is_repeated_in(self, text: str) -> bool:
        return any(self._matches(text, COPIED)) or _fingerprint(Reach.ALONE, words_of(text)) in self._all

    def shows_in(self, text: str) -> bool:
        """For a query, a title or an excerpt: it repeats erased text, or is the last to hold one of its words."""
        held = telling_terms(text) if self._has_terms else ()
        return any(_fingerprint(Reach.TERM, [term]) in self._all for term in held) or self.is_repeated_in(
            text
        )

    def _matches(self, text: str, reaches: Collection[Reach]) -> Iterator[tuple[Fingerprint, Span]]:
        found = [match for match in _WORD.finditer(text) if match[1]] if self._shapes else []
        words = [match[1].casefold() for match in found]
        for start, word in enumerate(words):
            for reach, length in self._shapes.get(_opener(word), ()):
                if (
                    reach in reaches
                    and (one := _fingerprint(reach, words[start : start + length])) in self._all
                ):
                    yield one, (found[start].start(), found[start + one.length - 1].end())


def words_of(text: str) -> list[str]:
    return [word for word in _WORD.findall(text) if word]


def telling_terms(text: str) -> set[str]:
    found = terms(text.replace(CUT_MARK, " "))
    return {term for term in found if len(term.encode()) > 3 and not term.startswith(RUN_MARK)}


def phrases_of(text: str) -> Iterator[list[str]]:
    for sentence in _sentences(text):
        words = words_of(sentence)
        for start in range(0, len(words), PHRASE_WORDS):
            # The last one reaches back, so that it is as long as the others.
            phrase = words[max(min(start, len(words) - PHRASE_WORDS), 0) :][:PHRASE_WORDS]
            if _is_long_enough(" ".join(phrase)):
                yield phrase


def without(text: str, spans: Iterable[Span]) -> str:
    """Spans may overlap. Those with no word between them leave one mark."""
    kept: list[str] = []
    done = 0
    for start, end in sorted(spans):
        between = text[done : max(start, done)]
        if not kept or words_of(between):
            kept += [between, CUT_MARK]
        done = max(done, end)
    return "".join(kept) + text[done:]


def words_left(text: str) -> int:
    return sum(word[0].isalnum() for word in words_of(text.replace(CUT_MARK, " ")))


def _parts(erased: Collection[str], along: Collection[str]) -> Iterator[tuple[Reach, list[str]]]:
    for text in {*erased, *along}:
        if words_left(text):
            yield Reach.ALONE, words_of(text)
            yield from ((Reach.PHRASE, phrase) for phrase in phrases_of(text))
    for text in erased:
        if _is_long_enough(text) and words_left(text):
            yield Reach.TEXT, words_of(text)
            yield from ((Reach.SENTENCE, words_of(each)) for each in _sentences(text) if _says_much(each))


def _sentences(text: str) -> list[str]:
    return [part[start:end] for part in text.split(CUT_MARK) for start, end in sentence_spans(part)]


def _says_much(sentence: str) -> bool:
    has_number = any(map(str.isdigit, sentence))
    return (
        _is_long_enough(sentence)
        and words_left(sentence) + has_number >= SENTENCE_WORDS
        and len(query_words(sentence)) + has_number >= SENTENCE_CONTENT_WORDS
    )


def _is_long_enough(text: str) -> bool:
    return len(text.encode(errors="replace")) >= LEAST_LENGTH


def _opener(folded: str) -> int:
    return zlib.crc32(folded.encode(errors="replace")) & 0x3FF


def _fingerprint(reach: int, words: Sequence[str]) -> Fingerprint:
    opener = _opener(words[0].casefold()) if words and reach in COPIED else 0
    joined = " ".join(words).casefold().encode(errors="replace")
    return Fingerprint(reach, opener, len(words), xxhash.xxh3_64_intdigest(joined))
