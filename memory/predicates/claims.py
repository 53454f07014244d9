"""What a statement claims: its words, less the differences that cannot change their meaning."""

import re
import unicodedata
from functools import lru_cache

Claim = tuple[str, ...]

# Punctuation goes only from a word's end, and quotes only around it: .5 is not 5, nor !ready ready.
_WORD = re.compile(r"[^\s。，、！()]+|[()]")
_QUOTES = '"“”„`'
_ENDINGS = ".,;:!" + _QUOTES
_EMPHASIS = re.compile(r"\*\*(?=\w)([^*\n]{1,200})\*\*")
_PLAIN_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*\??")
_ALSO_ABBREVIATIONS = frozenset({"US", "IT", "WHO", "OR", "IN", "ME", "NO", "AT", "IS", "BE", "TO", "THE"})
_BITS = frozenset({"Kb", "Mb", "Gb", "Tb"})
_PREAMBLE = re.compile(
    r"^(?:please )?(?:(?:remember|note|keep in mind)(?: that |[:,] )|fyi[:,]? |reminder: )", re.I
)

_BEFORE_SPLITTING = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in (
        (r"\bcan't\b|\bcannot\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b", " not"),
        (r"'re\b", " are"),
        (r"'m\b", " am"),
        (r"'ve\b", " have"),
        (r"'ll\b", " will"),
        (r"\b(it|that|there|he|she)'s\b", r"\1 is"),
        # These two turn the sense of what follows.
        (r"\b(no|not|never),", r"\1-comma"),
        (r"\b(not|never|nicht|pas|no|не) (very|quite|sehr|wirklich|très|vraiment|muy|очень)\b", r"\1-\2"),
        (r"\bnot (?!actually|currently)(\w+ly)\b", r"not-\1"),
        (r"\b(across|throughout|over|through|during|for) (the|our|its|my) (?:whole|entire) ", r"\1 \2 "),
        (
            r"\bvery much\b"
            r"|^(?:of course|in fact|by the way|as a reminder|for the record|just so you know"
            r"|oh,?(?: and)?|important:),? "
            r"|,? (?:of course|in fact|at the moment|right now)\.?$",
            " ",
        ),
        # "Speaks clearly" and "takes it personally" say how.
        (
            r"\b(clearly|seriously|strongly|honestly|frankly|literally|personally|simply)"
            r"(?=\.?$| (?:to|and|in|with|about)\b)",
            r"\1-so",
        ),
        (r"(?<=\d) ?(?:am|a\.m)\b", "am"),
        (r"(?<=\d) ?(?:pm|p\.m)\b", "pm"),
        (r"([$£]\d{1,3}),(\d{3})\b(?!,)", r"\1\2"),
    )
]
_ONGOING = {"running": "run", "living": "live", "listening": "listen", "working": "work"}
_AFTER_SPLITTING = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        *((rf"\bis {going} (?=(?:on|in|at|for) )", f"{goes} ") for going, goes in _ONGOING.items()),
        (r"\bis (?:located|situated|stored) (?=(?:in|at|on|under) )", "is "),
        (r"\bon ((?:mon|tues|wednes|thurs|fri|satur|sun)day|weekday|weekend)s\b", r"every \1"),
        (r"\b(night|week|month|year|hour)ly$", r"every \1"),
        (r"\bdaily$", "every day"),
        (r"\b(prefer(?: [^ ]{1,40}){1,3}) over ", r"\1 to "),
        (r"\bis called ", "is named "),
    )
]
# Words of emphasis and attitude. Those of degree and of frequency, such as "almost" and "usually", change a claim.
_FILLER = frozenset(
    """the its also really actually currently simply please do does very quite truly indeed basically essentially
    clearly obviously definitely certainly absolutely totally honestly frankly genuinely literally personally anyway
    seriously strongly extremely wirklich sehr vraiment très muy realmente очень""".split()  # noqa: SIM905
)
_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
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
        ("run", "runs"),
        ("listen", "listens"),
        ("work", "works"),
        ("start", "starts", "begin", "begins"),
        ("happen", "happens", "occur", "occurs"),
        ("every", "each"),
        ("in", "inside"),
        ("and", "&"),
        ("color", "colour"),
        ("favorite", "favourite"),
        ("gray", "grey"),
        ("center", "centre"),
        ("license", "licence"),
        *((str(number), word) for number, word in enumerate(_NUMBERS, 2)),
    )
    for word in group
}
_ALIKE_NAMES = {"postgresql": "postgres", "db": "database", "k8s": "kubernetes", "repo": "repository"}
_PHRASE_OPENERS = frozenset({"on", "in", "at", "for", "from", "to", "by", "with", "every", "during", "since"})
_INDEFINITE = frozenset({"a", "an", "not", "no", "every", "all", "some", "and", "or", "if", "when", "than"})


@lru_cache(maxsize=512)
def claim_of(text: str) -> Claim:
    text = " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())
    text = _EMPHASIS.sub(r"\1", _PREAMBLE.sub("", text.lower() if text.isupper() else text))
    for pattern, plain in _BEFORE_SPLITTING:
        text = pattern.sub(plain, text)
    words = [bare for word in _WORD.findall(text) if (bare := _bare(word))]
    folded = [_folded(word, before) for word, before in zip(words, ["", *words], strict=False)]
    text = " ".join(word for word in folded if word not in _FILLER)
    for pattern, plain in _AFTER_SPLITTING:
        text = pattern.sub(plain, text)
    return tuple(text.split())


def is_rearranged(first: str, second: str) -> bool:
    """Whether two texts with the same words put them in orders that say the same."""
    one, other = claim_of(first), claim_of(second)
    if _fronted(one, other) or _fronted(other, one):
        return True
    if (
        one.count("is") == 1
        and not _INDEFINITE.intersection(one)
        and re.search(r"(?i)\bthe\b|'s\b|’s\b|\bmy\b", first)
    ):
        # "Ana is the lead" names one person twice. "Dogs are animals" does not.
        middle = one.index("is")
        if " are " not in first and other == (*one[middle + 1 :], "is", *one[:middle]):
            return True
    # Names can be listed in any order. Steps cannot.
    names = re.search(r" [A-Z][\w+#]* and [A-Z][\w+#]*\.?$", first[-100:])
    return bool(names) and one.count("and") == 1 and other == (*one[:-3], *one[:-4:-1])


def _bare(word: str) -> str:
    bare = word.lstrip(_QUOTES).rstrip(_ENDINGS)
    # The dots of `cd ..` and `../..` are no full stops.
    return word if word.endswith("..") and not bare[-1:].isalnum() else bare


def _folded(word: str, before: str) -> str:
    """Case tells flags, paths and units apart (-d, -D; mW, MW), but not words."""
    is_unit = before[-1:].isdigit() and len(word) <= 4 and not word.istitle()
    lower = word.lower()
    if lower in _ALIKE_NAMES:
        return _ALIKE_NAMES[lower]
    if (is_unit and lower not in _ALIKE) or word in _ALSO_ABBREVIATIONS or word in _BITS:
        return word
    if not _PLAIN_WORD.fullmatch(word):
        return _ALIKE.get(word, word)
    # Within a sentence a capital makes a name, and a name has no synonym.
    return lower if before and word.istitle() else _ALIKE.get(lower, lower)


def _fronted(moved: Claim, plain: Claim) -> bool:
    """Whether `moved` is `plain` with its closing phrase put first: "On Fridays we deploy"."""
    if moved[0] not in _PHRASE_OPENERS:
        return False
    return any(moved[cut:] + moved[:cut] == plain for cut in range(2, min(len(moved), 8)))
