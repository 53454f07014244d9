"""Secrets that a label announces: the ways from a label to its value, and where that value ends."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from memory.predicates.passages import Span
from memory.predicates.secrets import values
from memory.predicates.secrets.labels import Label, SecretKind, is_about_a_secret, labels_in, names_a_secret
from memory.predicates.secrets.values import Tie

_MOST_LABELS_IN_A_VALUE = 5
_BREAK = re.compile(r"""[\s"'`,;&，]""")

_UNSPACED_SCRIPTS = r"\u2e80-\ud7ff\uff00-\uffef\u0e00-\u0e7f"
_QUOTED = re.compile(
    r"""[bNEr]?"((?>[^"\\\n]|\\.){1,4000}+)" | [bNEr]?'((?>[^'\\\n]|\\.|''){1,4000}+)' | \\"([^"\\\n]{1,4000}+)\\"
      | `([^`\n]{1,4000}+)` | \*\*([^\s*]{1,200}+)\*\* | [“„]([^“”\n]{1,200}+)[“”] | ‘([^’\n]{1,200}+)’
      | «\s?([^»\n]{1,200}?)\s?» | 「([^」\n]{1,200}+)」""",
    re.VERBOSE,
)
# A comma, a semicolon or an apostrophe is part of a value, unless the next field or the end of a clause follows.
_BARE_CHARACTER = (
    rf"""(?>[^\s"'`,;<\\“”„«»{_UNSPACED_SCRIPTS}]|[,;](?![\s"']|\Z|[A-Za-z_ ]{{2,30}}[=:])|<(?!/|br)"""
    r"""|\\(?![nrt"'\s])|(?<=\w)'(?=\w))"""
)
_BARE = re.compile(rf"""(?:\\?["'`])?({_BARE_CHARACTER}{{1,{values.JUDGED_LENGTH}}}+)""")
_REST_OF_BARE = re.compile(rf"{_BARE_CHARACTER}*+")
_NEXT_PARAMETER = re.compile(r"&(?:amp;)?[a-z][\w.\[\]-]{0,40}=")
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}

_END_OF_NAME = r"""(?:\\?["'`]\]?|\*\*|__)?"""
_SIGN = r"(?:===?|=>|:=|(?<!\) )->|→|%3[Dd]|:(?!:\w)|[=：＝])(?:(?:\*\*?|__?)(?=\s))?"
_IS = (
    r"(?:is|are|was|will be|to|as|ist|lautet|war|est|es|este|é|è|är|er|je|jest|on|là|adalah|это|هي|هو|είναι|[-–—])"
    r"(?: (?:now|still|just|currently|set to|jetzt|ahora|теперь))?"
)
_SAYS = (
    rf"(?:'s |,? {_IS}(?: ?[:：]\s{{0,4}}|(?:\.\.\.|…|,[^,\n]{{1,20}},)? {{1,4}}(?!is |was ))"
    r"| ?(?:就?是|[设改]置?[为成]|为|為|は|[는은]|가)[:：、]? ?)"
)
_WORD = r"[^\s:=：.!?,;]{1,30}+(?:\.\w{1,20}){0,3}"
_PREPOSITION = (
    r"(?:for|of|to|on|at|in|from|für|vom|von|zum|d[aeiou]s?|del|della|para|pour|per|voor|van|dla"
    r"|ke?|pro|pentru|от|для|к|на|від|api)"
)
# Which password is meant: "(staging)", "for the old laptop".
_WHICH = rf"(?: ?[(（][^()（）\n]{{1,60}}[)）]| (?i:{_PREPOSITION}|d'\w{{1,20}})(?: {_WORD}){{0,5}}?)"
_TYPE = r"""(?:: ?&?[A-Za-z][\w\[\]<>|' ?]{0,30}?|\[\d{0,4}\]| string)"""

_ASSIGNED = re.compile(rf"(?! :\w){_END_OF_NAME}[ \t\xa0]{{0,30}}({_SIGN})([ \t\xa0]{{0,30}})")
# Each leads from the end of a label to where its value may start.
_WAYS = tuple(
    (re.compile(pattern), tie, is_argument)
    for pattern, tie, is_argument in (
        (rf"{_TYPE} ?= ?", Tie.QUOTED, True),
        (rf"{_END_OF_NAME}{_WHICH}{_END_OF_NAME} ?{_SIGN} {{0,4}}", Tie.SAID, False),
        (rf"{_END_OF_NAME}{_WHICH}?{_SAYS}", Tie.SAID, False),
        (r"[ \t]{0,30}(?:\| {1,30})?", Tie.BESIDE, False),
        # A setter's argument, a default, and the second of a name and a value.
        (rf"""{_END_OF_NAME}(?:\(|\)? ?(?:,|\|\||\?\?|or) ?| ?= ?[\w-]{{1,30}}[( ])""", Tie.BESIDE, True),
        (r"""["']?,?\s{1,30}["']?value["']? ?[:=] ?|["']?>|:?</t[dh]>\s{0,30}<td>""", Tie.SAID, False),
        (rf"{_END_OF_NAME}(?: {_WORD}){{1,6}}?(?: ?{_SIGN} ?|{_SAYS})", Tie.NEARBY, False),
    )
)
_NEXT_LINE = re.compile(
    rf"{_END_OF_NAME}(?:{_WHICH}?(?: is)? ?{_SIGN}(?: [|>][-+]?)?)?[ \t]{{0,8}}(?:\r?\n[ \t]{{0,30}}){{1,2}}"
    r"(?:```\w{0,12}\r?\n[ \t]{0,30}|[-*>] )?"
)
_ALONE_ON_ITS_LINE = re.compile(r"""[\\"'`*.,]{0,3}[ \t]{0,8}(?:\r?\n|\Z)""")
_LAST_WORD_OF_CLAUSE = re.compile(rf" (?i:{_PREPOSITION})(?: {_WORD}){{1,3}}? (?=\S{{8,64}}(?:[,.] |\n|\Z))")
_USER_FIRST = re.compile(r"[\w.@-]{1,40}(?: / |[:/])")
_LABEL_AFTER = re.compile(
    r" (?:is|as|ist|als|como|comme) (?:the|my|our|your|das|mein|la|le) (?:\w{1,20} )?\Z"
)
_ENDS_THE_VALUE = re.compile(
    r"[ \t]*(?:\Z|[^\w \t]|(?:and|for|on|with|please|if|but|so|then|user\w*|login|und|für)\b)", re.I
)
_WORDS_TO_THE_END = re.compile(r"[a-z]{1,15}(?: [a-z]{1,15}){2,23}(?=\.?[ \t]*(?:\r?\n|\Z))")
_IN_A_SENTENCE = re.compile(r"\b(?:[Tt]he|and|or|but|a) \Z")
_CHANGES = re.compile(r"chang|set|updat|rotat|switch", re.IGNORECASE)
_OPEN_CALL = re.compile(r"\w\([^()\n]*\Z")
_ENDS_A_STATEMENT = re.compile(r"[,;][ \t]*(?:\r?\n|\Z)| ?\}")


class Value(NamedTuple):
    start: int
    end: int
    is_quoted: bool


def labelled_secrets(text: str, *, surely_labelled: bool = False) -> Iterator[Span]:
    """With `surely_labelled`, words such as "key" and "pin" announce nothing."""
    done, labels = 0, list(labels_in(text))
    for label, later in zip_longest(labels, labels[_MOST_LABELS_IN_A_VALUE:]):
        if label.end <= done or (surely_labelled and not _is_sure(label)):
            continue
        # In an unbroken run of labels, each would judge nearly the same characters again.
        if (
            later
            and later.end - label.end < values.JUDGED_LENGTH
            and not _BREAK.search(text, label.end, later.end)
        ):
            continue
        if value := _assigned(text, label) or _announced(text, label) or _named_afterwards(text, label):
            end = value.end
            if not value.is_quoted and end - value.start >= values.JUDGED_LENGTH - 2:
                end = rest.end() if (rest := _REST_OF_BARE.match(text, end)) else end
            done = max(done, end)
            yield value.start, end


def is_secret_field(name: str, value: str, *, surely_labelled: bool = False) -> bool:
    """For a field of JSON or metadata."""
    return any(
        values.is_secret(value, label.kind, _weakened(Tie.QUOTED, label))
        for label in labels_in(name)
        if label.end == len(name) and (_is_sure(label) or not surely_labelled)
    )


def value_at(text: str, start: int) -> Value | None:
    if quoted := _QUOTED.match(text, start):
        return Value(*quoted.span(quoted.lastindex or 0), is_quoted=True)
    if not (bare := _BARE.match(text, start)):
        return None
    value = bare[1].rstrip(".:")
    while value and value[-1] in _CLOSERS and value.count(value[-1]) > value.count(_CLOSERS[value[-1]]):
        value = value[:-1].rstrip(".:")
    return Value(bare.start(1), bare.start(1) + len(value), is_quoted=False)


def _is_sure(label: Label) -> bool:
    return label.kind in (SecretKind.PASSWORD, SecretKind.TOKEN) and not label.has_suffix


def _weakened(tie: Tie, label: Label) -> Tie:
    return min(tie, Tie.BESIDE) if label.has_suffix else tie


def _assigned(text: str, label: Label) -> Value | None:
    """`name=value` and `Name: value`."""
    way = _ASSIGNED.match(text, label.end)
    if not way or not (value := value_at(text, way.end())):
        return None
    if value.is_quoted:
        return _judged(text, label, value, Tie.QUOTED)
    sign, is_spaced = way[1], bool(way[2])
    if label.name == "PASS" and sign == ":":
        return None  # A test runner's verdict.
    if sign == "=" and not is_spaced and not label.name.isupper():
        parameter = _NEXT_PARAMETER.search(text, value.start, value.end)
        value = value._replace(end=parameter.start()) if parameter else value
    written = text[value.start : value.end]
    among_code = _is_among_code(text, label, value, is_spaced and "=" in sign)
    if values.is_code(written, among_code=among_code):
        return None
    is_listed = is_spaced or sign != "="
    words = _WORDS_TO_THE_END.match(text, value.start) if label.name.lower().endswith("phrase") else None
    if words and values.may_be_passphrase(words[0]):
        return value._replace(end=words.end())
    # Only in English and German do we know the words that describe a password.
    if (
        is_listed
        and label.kind is SecretKind.PASSWORD
        and not label.has_suffix
        and "pass" in label.name.lower()
    ):
        is_english = " " not in label.name and "-passe" not in label.name
        if is_english and values.may_be_plain_password(written) and _ENDS_THE_VALUE.match(text, value.end):
            return value
    return _judged(text, label, value, Tie.LISTED if is_listed else Tie.SET)


def _is_among_code(text: str, label: Label, value: Value, is_spaced_assignment: bool) -> bool:
    if label.name.isupper() and not is_spaced_assignment:
        return False
    if is_spaced_assignment or _OPEN_CALL.search(text, max(label.start - 120, 0), label.start):
        return True
    if not _ENDS_A_STATEMENT.match(text, value.end):
        return False
    if text[value.start - 1] == "=":
        return text[value.end] == ","  # An argument on a line of its own. A connection string has semicolons.
    written = text[value.start : value.end]
    return not (written.isalpha() and (written.islower() or written.istitle()))


def _announced(text: str, label: Label) -> Value | None:
    for way, tie, is_argument in _WAYS:
        if (gap := way.match(text, label.end)) and (value := value_at(text, gap.end())):
            is_adjacent = not gap[0].strip()
            if is_adjacent and not _may_adjoin(text, label, value):
                continue
            if tie is Tie.NEARBY and is_about_a_secret(gap[0]):
                continue
            if is_argument and not (value.is_quoted and _may_be_argument(text[value.start : value.end], tie)):
                continue
            if found := _judged(text, label, value, _tie_in_context(text, label, value, tie, gap[0])):
                return found
    if (gap := _NEXT_LINE.match(text, label.end)) and (value := value_at(text, gap.end())):
        is_alone = _ALONE_ON_ITS_LINE.match(text, value.end) and not _is_a_field(
            text[value.start : value.end]
        )
        has_sign = ":" in gap[0] or "：" in gap[0]
        if is_alone and (has_sign or label.start == 0 or text[label.start - 1] in "\n#* "):
            return _judged(text, label, value, Tie.SAID if has_sign else Tie.NEARBY)
    if label.kind is SecretKind.PASSWORD and (gap := _LAST_WORD_OF_CLAUSE.match(text, label.end)):
        value = value_at(text, gap.end())
        written = text[value.start : value.end] if value else ""
        # A host's or a user's name may stand there too, but that has no capital.
        if value and (values.is_random(written) or re.search(r"[!#$%&*]\w|\d[!#$%&*]|[A-Z].*\d\d", written)):
            return _judged(text, label, value, Tie.NEARBY)
    return None


def _is_a_field(line: str) -> bool:
    """An empty `PASSWORD=` is followed by the next setting, not by its value."""
    return bool(re.match(r"[A-Z][A-Z\d_]+=|[a-z_]+=.", line)) or values.is_code(line, among_code=False)


def _may_be_argument(value: str, tie: Tie) -> bool:
    """In `("password", "password2")`, the second is another field's name."""
    return tie is Tie.QUOTED or not (
        value.isidentifier() and names_a_secret(value) and not value[-2:].isdigit()
    )


def _may_adjoin(text: str, label: Label, value: Value) -> bool:
    """With nothing but space between. "Pass" and "pin" are verbs too, and "password'" ends a string."""
    if text[label.end : label.end + 1] in ("'", '"', "`", "*"):
        return False
    if value.start == label.end and label.name[-1].isascii():
        return False
    if label.kind is SecretKind.PIN:
        return label.name == "PIN" or label.name.startswith("--")
    return label.kind is not SecretKind.MAYBE_PASSWORD or label.name.lower() in ("pw", "mdp", "--pass")


def _tie_in_context(text: str, label: Label, value: Value, tie: Tie, gap: str) -> Tie:
    """Quotes and command-line flags say more than the words around them, and "send the password to" says less."""
    if tie not in (Tie.BESIDE, Tie.SAID):
        return tie
    leads_elsewhere = gap == " as " or (gap == " to " and label.name.lower() == "password")
    if leads_elsewhere and not _CHANGES.search(text, max(label.start - 60, 0), label.start):
        return Tie.BESIDE
    written = text[value.start : value.end]
    is_flag = label.name.startswith("--") and not _IN_A_SENTENCE.search(
        text, max(label.start - 8, 0), label.start
    )
    if (
        is_flag
        and gap == " "
        and not written.startswith("-")
        and not (written.isupper() and written.isalpha())
    ):
        return Tie.QUOTED if value.is_quoted else Tie.SET if len(written) >= 6 else tie
    is_stated = value.is_quoted and text[value.start - 1] not in "`*" and not re.search(r"[(,|?>]| or ", gap)
    is_code = bool(re.search(r"= ?\w|value", gap))
    return Tie.QUOTED if is_stated and not is_code else tie


def _named_afterwards(text: str, label: Label) -> Value | None:
    """ "Use X as the password"."""
    window = max(label.start - 40, 0)
    if label.kind is SecretKind.PIN or not (link := _LABEL_AFTER.search(text, window, label.start)):
        return None
    before = text[max(link.start() - values.JUDGED_LENGTH, 0) : link.start()]
    word = before.split()[-1] if before[-1:].strip() else ""
    value = value_at(text, link.start() - len(word)) if word else None
    is_last = not re.match(r" (?!for\b|of\b|to\b|on\b|and\b|when\b)\w", text[label.end : label.end + 8])
    return _judged(text, label, value, Tie.BESIDE) if value and is_last else None


def _judged(text: str, label: Label, value: Value, tie: Tie) -> Value | None:
    if label.kind is SecretKind.MAYBE_PASSWORD and (user := _USER_FIRST.match(text, value.start)):
        value = value_at(text, user.end()) or value
    written = text[value.start : value.end]
    is_a_verb = label.kind is SecretKind.PIN and label.name in ("pin", "Pin")
    if is_a_verb and not _ENDS_THE_VALUE.match(text, value.end):
        return None
    if tie < Tie.LISTED and not value.is_quoted and values.is_code(written, among_code=False):
        return None
    return value if values.is_secret(written, label.kind, _weakened(tie, label)) else None
