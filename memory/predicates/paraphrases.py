"""When a text says what another says in other words, and when it gives the same subject another value.

Vectors only nominate: "likes tea" and "likes coffee" are as close as any paraphrase. What tells them apart is how they
differ. A paraphrase is built anew, while another claim keeps the frame and swaps or adds a word.
"""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from memory.predicates.claims import Claim, claim_of
from memory.predicates.dedup import same_claim

# In closeness of their vectors. The longer two texts are, the more each can say unseen.
PARAPHRASE_FROM = 0.75
LONG_PARAPHRASE_FROM = 0.9
SHORT_WORDS = 12
LONGEST = 300
MOST_WORDS_APART = 5
MOST_WORDS_OF_A_VALUE = 3

_PARTICULAR = re.compile(r"(?<=[\w,] )[A-Z][^\s.,!?'’]*|[^\s.,!?]*[\d_/@][^\s,!?]*(?<!\.)")
_WORDS = {
    "negation": "not no never none without nothing nobody nicht kein keine nie не нет pas ne nunca não",
    "qualifier": "only almost usually sometimes often rarely except unless until before after if might may "
    "maybe should must now anymore longer formerly used was were will moved changed switched off more less once "
    "still quit stopped left replaced",
    "frame": "user user's i my me you your we our is have a an to of in on at for with that it and",
}
_NEGATIONS, _QUALIFIERS, _FRAME = (frozenset(words.split()) for words in _WORDS.values())
_ALIKE = {"i": "user", "you": "user", "me": "user", "my": "user's", "your": "user's", "an": "a"}


def is_paraphrase(first: str, second: str, closeness: float) -> bool:
    """Whether a reader who has one learns nothing from the other. In doubt it is not."""
    if max(len(first), len(second)) > LONGEST or closeness < PARAPHRASE_FROM:
        return False
    if closeness < LONG_PARAPHRASE_FROM and _written_words_apart(first, second) > 2 * SHORT_WORDS:
        return False
    one, other = _words(first), _words(second)
    if one == other or same_claim(first, second):
        return True
    if max(len(one), len(other)) > SHORT_WORDS and closeness < LONG_PARAPHRASE_FROM:
        return False
    if (
        not (first + second).replace("’", "").isascii()
        or _particulars(first, other)
        or _particulars(second, one)
    ):
        return False
    differing, shared = set(one) ^ set(other), _stems(one) & _stems(other)
    # "Does not eat meat" is "is vegetarian". Where they share a word, the negation is about that.
    if differing & _QUALIFIERS or (differing & _NEGATIONS and shared):
        return False
    # "User's wife takes iron" is about someone else, and a text with many words of its own says more.
    if ("user's" in differing and one[-2:] == other[-2:]) or len(
        _stems(one) ^ _stems(other)
    ) > MOST_WORDS_APART:
        return False
    return _is_rebuilt(one, other)


def changes_the_value(first: str, second: str) -> bool:
    """ "Lives in Lisbon" and "lives in Porto": the same words but for the last few, or for a negation."""
    if max(len(first), len(second)) > LONGEST or _written_words_apart(first, second) > SHORT_WORDS:
        return False
    one, other = _words(first), _words(second)
    if len(set(one) ^ set(other)) > 2 * MOST_WORDS_OF_A_VALUE:
        return False
    edits = _edits(one, other)
    if len(edits) != 1:
        return False
    start, old, new = edits[0]
    if set(old + new) <= _NEGATIONS | {"any", "more", "longer"}:
        return True
    is_last = start + len(old) == len(one)
    return (
        is_last
        and start >= 2
        and 0 < min(len(old), len(new)) <= max(len(old), len(new)) <= MOST_WORDS_OF_A_VALUE
    )


def _written_words_apart(first: str, second: str) -> int:
    """A hundred times quicker than their claims, and enough to rule out most pairs of a recall."""
    return len(_written_words(first) ^ _written_words(second))


@lru_cache(maxsize=512)
def _written_words(text: str) -> frozenset[str]:
    return frozenset(text.lower().split())


def _is_rebuilt(one: Claim, other: Claim) -> bool:
    # The same words in another order swap roles, as do "I cook for my son" and "my son cooks for me".
    if sorted(one) == sorted(other) or (one[0] != other[0] and "user's" in set(one) & set(other)):
        return False
    edits = _edits(one, other)
    if _stems(one) == _stems(other):
        return True
    # Words were only added, or words were swapped one for one.
    if all(not old for _, old, _ in edits) or all(not new for _, _, new in edits):
        return False
    return not all(_frame_of(old) == _frame_of(new) for _, old, new in edits)


def _frame_of(words: Claim) -> list[str]:
    """The small words, with a blank for each run of others."""
    return re.sub(
        r"_+", "_", "".join(f" {word} " if word in _FRAME | _NEGATIONS else "_" for word in words)
    ).split()


def _edits(one: Claim, other: Claim) -> list[tuple[int, Claim, Claim]]:
    steps = SequenceMatcher(None, one, other, autojunk=False).get_opcodes()
    return [(a, one[a:b], other[c:d]) for step, a, b, c, d in steps if step != "equal"]


def _particulars(text: str, others: Claim) -> set[str]:
    """Its names, numbers and identifiers that the other words lack."""
    known = {word.removesuffix("'s") for word in others} | {"i", "user"}
    return {word for found in _PARTICULAR.findall(text) for word in claim_of(found)} - known


def _stems(words: Claim) -> set[str]:
    return {word[:5].rstrip("s") for word in words if word not in _FRAME | _NEGATIONS}


@lru_cache(maxsize=512)
def _words(text: str) -> Claim:
    return tuple(_ALIKE.get(word, word) for word in claim_of(text))
