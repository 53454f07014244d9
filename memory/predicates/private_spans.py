"""Which parts of a text its writer marked private, and which `<private>` tags are only code or mention."""

import re
from bisect import bisect

_TAG = re.compile(r"<(/?)private(?:\s{1,8}\w{1,30}=[^<>\n]{1,200}|\s{0,8})>", re.IGNORECASE)
_FENCE = re.compile(r"^ {0,3}```", re.MULTILINE)
_CONTEXT = 60

_COMPONENT = re.compile(r"<Private\b[^<>]*>\s{0,40}(?:<[A-Z]|\{)")
_TYPE_ARGUMENT = re.compile(r"(?:[\w:]<Private>|\b[A-Z]\w*<private>|#include <private>)\Z")
_QUOTES = ('""', "''", "“”", "‘’", "„“", "«»", "「」")
_MARKUP = r"(?:tags?|elements?|markers?|markup|syntax|etiquetas?|balises?|тег\w{0,3}|标签|標籤|タグ|태그)"
_NAMED_BEFORE = re.compile(rf"\b{_MARKUP}(?: (?:like|such as|called|named|wie|como|comme|вроде))? ?\Z", re.I)
_NAMED_AFTER = re.compile(rf"[ -]?{_MARKUP}(?![a-z])| (?:spans?|blocks?|sections?)\b", re.I)
# Between these two, the tag is a noun of its sentence: "anything after <private> is dropped".
_LEADS_TO_A_NOUN = re.compile(
    r"(?:^|[.!?] |\b(?:an?|the|in|inside|within|into|with|without|of|for|as|like|about|after|before|and|or|that|if|when"
    r"|why|does|is|us(?:e[sd]?|ing)|writ(?:e|ing)|typ(?:e|ing)|add(?:s|ed)?|put"
    r"|supports?|(?:shows?|prints?|says?)(?: \w+)?"
    r"|(?:mark|tag|wrap|label)\w* \w+|(?:match|strip|remov|handl|pars|ignor)\w*|unclosed|literal|open(?:ing)?) )\Z",
    re.IGNORECASE | re.MULTILINE,
)
_FOLLOWS_A_NOUN = re.compile(
    r" (?:is|are|was|gets?|do|does|works?|means?|will|would|can|should|must|has|hides|removes|keeps"
    r"|marks|stays|and|or|but|so|if|when|to|in|for|around|here|there|because|instead)\b"
)
_ENDS_A_CLAUSE = re.compile(r"[.,;?!)](?:\s|\Z)")
_NOTHING_BETWEEN = re.compile(r"\s?(?:and|or|/|\.\.\.|…)\s?")


def without_private_spans(text: str, depth: int = 0, *, closes_later: bool = False) -> tuple[str, int]:
    """The rest, and how many spans stay open. They nest, and an open one runs to the end: in doubt, less is kept."""
    if not depth and "<" not in text:
        return text, 0
    kept, start = [], 0
    for tag in _real_tags(text, depth, closes_later):
        if depth == 0:
            kept.append(text[start : tag.start()])
        depth += -1 if tag[1] else 1
        start = tag.end()
    if depth == 0:
        kept.append(text[start:])
    return "".join(kept), depth


def has_closing_tag(text: str) -> bool:
    return any(tag[1] for tag in _TAG.finditer(text))


def _real_tags(text: str, depth: int, closes_later: bool) -> list[re.Match[str]]:
    real: list[re.Match[str]] = []
    unclosed: list[re.Match[str]] = []
    for tag in _TAG.finditer(text):
        if not tag[1]:
            if _around(tag) != "``" and not _COMPONENT.match(text, tag.start()):
                unclosed.append(tag)
        elif unclosed:
            opening = unclosed.pop()
            if not _NOTHING_BETWEEN.fullmatch(text, opening.end(), tag.start()):
                real += [opening, tag]
        elif depth:
            depth -= 1
            real.append(tag)
    if unclosed and not closes_later:
        fences = [fence.start() for fence in _FENCE.finditer(text)]
        unclosed = [tag for tag in unclosed if not (_is_code(tag, fences) or _is_mentioned(tag))]
    return sorted(real + unclosed, key=re.Match.start)


def _is_code(tag: re.Match[str], fences: list[int]) -> bool:
    before, after = _context(tag)
    passed = bisect(fences, tag.start())
    is_fenced = passed % 2 == 1 and passed < len(fences)
    is_inline = before.count("`") % 2 == 1 and "`" in after
    return is_fenced or is_inline or bool(_TYPE_ARGUMENT.search(before + tag[0]) and not after[:1].isalnum())


def _is_mentioned(tag: re.Match[str]) -> bool:
    before, after = _context(tag)
    if _around(tag) in _QUOTES or _NAMED_AFTER.match(after) or _ENDS_A_CLAUSE.match(after):
        return True
    is_named = _NAMED_BEFORE.search(before) and after.strip() and not after[0].isalnum()
    return bool(is_named or (_LEADS_TO_A_NOUN.search(before) and _FOLLOWS_A_NOUN.match(after)))


def _around(tag: re.Match[str]) -> str:
    return tag.string[max(tag.start() - 1, 0) : tag.start()] + tag.string[tag.end() : tag.end() + 1]


def _context(tag: re.Match[str]) -> tuple[str, str]:
    """What stands beside the tag on its line."""
    before = tag.string[max(tag.start() - _CONTEXT, 0) : tag.start()]
    return before.rpartition("\n")[2], tag.string[tag.end() : tag.end() + _CONTEXT].partition("\n")[0]
