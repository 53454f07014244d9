"""Names for regions, by class TF-IDF: the terms that many of a region's memories use and few others do."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from Stemmer import Stemmer

from memory.map.geometry import Ints
from memory.map.regions import Region, ancestors
from memory.map.words import Reader, chatter_in

_LONGEST_NAME = 30
_CANDIDATES = 12
# From this many memories on, two that share a word are chance.
_SIZE_NEEDING_THREE = 12
# A phrase that fewer of a region's memories hold than this would mislead.
_LEAST_COVERAGE = 0.07
# A second phrase joins the name only if it tells nearly as much as the first.
_SECOND_PHRASE_SHARE = 0.45
# Small talk has this many greetings and cheers to each telling word, and no subject that many share.
_SMALL_TALK_CHATTER = 0.7
_SMALL_TALK_COVERAGE = 0.2


class _Corpus:
    """What each text holds, and how each term is used across all of them."""

    def __init__(self, texts: Sequence[str], speakers: Iterable[str]) -> None:
        reader = Reader(speakers)
        self.keys: list[set[str]] = []
        self.chatter = [chatter_in(text) for text in texts]
        self._uses: Counter[str] = Counter()
        self._noun_uses: Counter[str] = Counter()
        self._proper_uses: Counter[str] = Counter()
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for text in texts:
            terms = reader.terms(text)
            self.keys.append({term.key for term in terms})
            for term in terms:
                self._uses[term.key] += 1
                self._noun_uses[term.key] += term.noun_like
                self._proper_uses[term.key] += term.written.istitle() and not term.opens_sentence
                # A capital that opens a sentence says little of how the word is spelt.
                self._spellings[term.key][term.written] += 1 if term.opens_sentence else 20
        self.holders = Counter(key for keys in self.keys for key in keys)

    def spelling(self, key: str) -> str:
        """As it is mostly written, but lower case and plurals make the better heading where they occur."""
        spellings = self._spellings[key]

        def fitness(written: str) -> int:
            return spellings[written] * (1 if written.istitle() else 4) * (3 if written.endswith("s") else 1)

        written = max(spellings, key=fitness)
        first, space, rest = written.partition(" ")
        if space and rest.islower() and self.spelling(key.partition(" ")[0]).islower():
            return f"{first.lower()} {rest}"
        return written

    def worth(self, key: str, holders_here: int, size: int) -> float:
        coverage = holders_here / size
        rarity = math.log(1 + len(self.keys) / self.holders[key])
        exclusiveness: float = (holders_here / self.holders[key]) ** 0.3
        noun = 0.4 + min((self._noun_uses[key] + 0.2) / (self._uses[key] + 1), 0.3) * 2
        phrase = min(holders_here / 2, 1.5) if " " in key else 1.0
        # The name of a street or a dog tells a stranger less than "deliveries" or "dogs" does.
        proper = 1 - 0.5 * self._proper_uses[key] / self._uses[key]
        return coverage * rarity * exclusiveness * noun * phrase * proper


def name_regions(
    regions: list[Region], finest: Ints, ids: Ints, texts: Sequence[str], speakers: Iterable[str]
) -> list[Region]:
    """The same regions, named after these memories. One with nothing to go by stays nameless."""
    if len(regions) == 1:
        return regions  # A name says what sets a region apart, and there is nothing to set it apart from.
    corpus = _Corpus(texts, speakers)
    members: defaultdict[int, list[int]] = defaultdict(list)
    for level in ancestors(regions, finest):
        for row, number in enumerate(level.tolist()):
            members[number].append(row)

    named = [replace(region, phrases=[], small_talk=False) for region in regions]
    taken: set[frozenset[str]] = set()
    # Coarse and large regions choose first, so that finer ones have to say something new.
    for number in sorted(members, key=lambda number: (regions[number].level, -len(members[number]), number)):
        rows = members[number]
        here = Counter(key for row in rows for key in corpus.keys[row])
        fewest = max(2 if len(rows) < _SIZE_NEEDING_THREE else 3, math.ceil(len(rows) * _LEAST_COVERAGE))
        ranked = _rank(corpus, here, len(rows), fewest)
        if _is_small_talk(corpus, rows, here[ranked[0][0]] if ranked else 0):
            named[number].small_talk = True
            continue
        chosen = _choose(ranked, taken)
        # A fine region can do without a name. A topic cannot.
        if not chosen and regions[number].level == 0:
            chosen = _choose(_rank(corpus, here, len(rows), fewest=1), taken)
        taken.add(frozenset(chosen))
        for key in chosen:
            witness = next(row for row in rows if key in corpus.keys[row])
            named[number].phrases.append((corpus.spelling(key), int(ids[witness])))
    return named


def _rank(corpus: _Corpus, here: Counter[str], size: int, fewest: int) -> list[tuple[str, float]]:
    scored = [(key, corpus.worth(key, holders, size)) for key, holders in here.items() if holders >= fewest]
    return sorted(scored, key=lambda pair: (-pair[1], pair[0]))[:_CANDIDATES]


def _is_small_talk(corpus: _Corpus, rows: list[int], holders_of_best: int) -> bool:
    telling = sum(" " not in key for row in rows for key in corpus.keys[row])
    chatter = sum(corpus.chatter[row] for row in rows)
    return chatter > telling * _SMALL_TALK_CHATTER and holders_of_best < len(rows) * _SMALL_TALK_COVERAGE


def _choose(ranked: list[tuple[str, float]], taken: set[frozenset[str]]) -> list[str]:
    for place, (first, worth) in enumerate(ranked):
        seconds = [
            (key, other_worth)
            for key, other_worth in ranked[place + 1 :]
            if not _overlap(first, key) and len(first) + len(key) <= _LONGEST_NAME
        ]
        strong = [[first, key] for key, other_worth in seconds if other_worth >= worth * _SECOND_PHRASE_SHARE]
        for option in [*strong, [first], *([first, key] for key, _ in seconds)]:
            if frozenset(option) not in taken:
                return option
    return []


def _overlap(first: str, second: str) -> bool:
    """Whether two terms say the same: dance and dancing, or studio and dance studio."""
    stems = Stemmer("english").stemWords
    return any(
        one.startswith(other) or other.startswith(one)
        for one in stems(first.split())
        for other in stems(second.split())
    )
