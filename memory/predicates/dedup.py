"""When two statements are one.

Word overlap and vectors only nominate: "is" and "is not" are near by both. A merge needs the same claim, and
in doubt both texts are kept, since a twin costs a line and a wrong merge loses a fact.
"""

import hashlib
import json
import unicodedata
from collections.abc import Mapping
from typing import Any

from memory.predicates.claims import claim_of, is_rearranged

WINDOW = 30
NEAR_JACCARD = 0.5
NEAREST_VECTORS = 5


def digest_of(text: str, metadata: Mapping[str, Any]) -> str:
    exact = " ".join(unicodedata.normalize("NFC", text).split())
    return hashlib.blake2b(json.dumps([exact, metadata], sort_keys=True).encode(), digest_size=16).hexdigest()


def same_metadata(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """Python takes True for 1, and a caller does not."""
    return first == second and all(
        isinstance(first[key], bool) == isinstance(second[key], bool) for key in first
    )


def is_near(first: str, second: str) -> bool:
    words, others = set(claim_of(first)), set(claim_of(second))
    return len(words & others) >= NEAR_JACCARD * len(words | others)


def same_claim(first: str, second: str) -> bool:
    """The same words that matter, in the same roles: "Ann pays Bo" is not "Bo pays Ann"."""
    words, others = claim_of(first), claim_of(second)
    if words == others:
        return bool(words)
    return sorted(words) == sorted(others) and is_rearranged(first, second)
