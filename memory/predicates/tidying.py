"""How much is tidied at once, and which statements are likely to repeat or contradict each other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations, pairwise

from memory.predicates.claims import Claim, claim_of
from memory.predicates.paraphrases import LONGEST, MOST_WORDS_OF_A_VALUE, changes_the_value

CHANGED_AT_ONCE = 5_000
UNDO_DAYS = 7
STATEMENTS_COMPARED = 3_000
# A merge is one commit, which writers wait for.
MERGED_MEMORIES = 100_000
# More statements than this that differ only in their ending are a list, such as "Order 17 holds …".
MOST_RIVALS = 4
# "No longer", "not any more".
LONGEST_NEGATION = 3

Pair = tuple[int, int]


def repetitions(texts: Mapping[int, str]) -> Iterator[Pair]:
    """The keys of texts that make one claim. Writers merge those, but a merge of spaces brings them together."""
    for keys in _by_claim(texts).values():
        yield from pairwise(keys)


def contradictions(texts: Mapping[int, str]) -> Iterator[Pair]:
    """The keys of texts that give one subject different values. The cost grows with their number, not its square."""
    short = {key: text for key, text in texts.items() if len(text) <= LONGEST}
    claims = {claim: keys[0] for claim, keys in _by_claim(short).items()}
    nominated: set[Pair] = set()
    by_start: dict[Claim, list[int]] = defaultdict(list)
    for claim, key in claims.items():
        for length in range(1, min(MOST_WORDS_OF_A_VALUE + 1, len(claim))):
            by_start[claim[:-length]].append(key)
        for length in range(1, LONGEST_NEGATION + 1):
            shortened = (claim[:at] + claim[at + length :] for at in range(len(claim) - length + 1))
            nominated.update((key, claims[rest]) for rest in shortened if rest in claims)
    for keys in by_start.values():
        nominated.update(combinations(keys, 2) if len(keys) <= MOST_RIVALS else ())
    ordered = {(min(pair), max(pair)) for pair in nominated}
    return (pair for pair in ordered if changes_the_value(texts[pair[0]], texts[pair[1]]))


def _by_claim(texts: Mapping[int, str]) -> dict[Claim, list[int]]:
    found: dict[Claim, list[int]] = defaultdict(list)
    for key, text in texts.items():
        if claim := claim_of(text):
            found[claim].append(key)
    return found
