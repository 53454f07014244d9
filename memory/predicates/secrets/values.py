"""Whether a value looks like a secret, or like a word, a placeholder or code."""

import re
from enum import IntEnum

from memory.predicates.secrets.labels import SecretKind, is_label, names_a_secret

# Only so much of a value is judged.
JUDGED_LENGTH = 200


class Tie(IntEnum):
    """How firmly a text says that a value is its label's. The looser, the more the value must speak for itself."""

    NEARBY = 1  # the password we agreed on: X
    BESIDE = 2  # password X
    SAID = 3  # the password is X
    LISTED = 4  # Password: X
    SET = 5  # PASSWORD=X
    QUOTED = 6  # password = "X"


_NAME = r"[A-Za-z_][A-Za-z_]*\d?(?:_\w+)?"
# A mark before "&" is what release 0.1.0 left of a password: the rest is still a secret.
_PLACEHOLDER = re.compile(
    r"""\[redacted(?!\]&[^\s=]+\Z) | \[erased | \$[{(] | [#%]?\{\{ | [#%]\{ | %\(\w+\) | <% | ENC[(\[] | \w+://
      | (?: <[^<>]*>? | \{[\w.:!()\[\]'" -]*\}? | \[[A-Za-z_ -]*\]{0,2} | .*\[\^?(?:\w-\w)+.*
          | %\w+% | %\d*[a-z] | \$\d | [:@][a-z_]+ | !(?:secret|vault|env|ENV|Ref|Sub)
          | __\w+__ | (?:~|\.{1,2}|[A-Z]:)[/\\].* | [\W_]* | [xX]+ | [\w-]{0,16}?(?:x{4,}|X{4,}|[*•.]{3,}|…)[\w-]{0,4}
          | (?i:(?:your|insert|enter|replace|put)[ _-][a-z _-]+ | your[a-z]+ | [a-z _-]+[ _-]here)
          | [A-Z]+(?:\d?_[A-Z]+)+\d? )\Z""",
    re.VERBOSE,
)
_VARIABLE = re.compile(rf"\$(?:env:)?({_NAME})(?:\Z|[\[.:/@$]|->)")
_PATH = re.compile(r"/[\w.@/-]+|[\w.-]+(?:/[\w.-]+)+/?")
_FILE_OR_BRANCH = re.compile(r"[a-z_-]+\.[a-z]{2,3}\d?|[a-z][a-z._-]*(?:/[a-z\d._-]+)+")
_EXPRESSION = re.compile(r"[&*!(\[]{0,2}([A-Za-z_][\w.:>?-]*)[(\[<]")
_DOTTED = re.compile(r"[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+")
_IDENTIFIER = re.compile(rf"[&*]?{_NAME}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_PRONOUNCEABLE = re.compile(r"(?=.*[aeiouy])(?!.*[^aeiouy]{5})[a-z]{3,}")
_SEPARATE_WORD = re.compile(r"(?<![A-Za-z\d])[a-z]{2,}(?![A-Za-z\d])")
_HEX = re.compile(r"(?=.*\d)(?=.*[a-f])[\da-f]{16,}", re.IGNORECASE)
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
# These have digits for another reason than to be hard to guess: algorithms, quantities and files.
_TERM = re.compile(
    r"""(?:(?:hmac-|scram-)?sha|md|aes|rsa|[her]s|ed|base|utf|oauth|argon|pbkdf|tls|ipv|wpa|fido|u?int|float)
        -?v?(?:[1-8]|16|32|64|128|256|384|512|2048|4096|25519|1\.\d)(?:i|d|id|url)?(?:[-_/][a-z]+\d{0,3})*
      | 1password | [2m]fa(?:-[a-z]+)* | [\w./-]+\.(?:txt|md|json|ya?ml|toml|env|pem|key|py|[jt]sx?|conf|kdbx)
      | [<>~≥]?=?\d[\d,.]{0,6}(?:-\d+)?\+?
        (?:(?:-[^\W\d]+)+|[smhd%]|ms|min|[kmg]b|(?:char|digit|bit|byte|day|hour|minute|second)[a-z]*)""",
    re.VERBOSE | re.IGNORECASE,
)
# A date, an address, a ticket, a version or a short id. It is a password only if the text says so outright.
_REFERENCE = re.compile(
    r"""\d{4}-\d\d(?:-\d\d[\dT:.+Z-]*)? | \d\d?[/.:]\d\d?(?:[/.:]\d{2,4})? | [\w.+-]+@[a-z\d-]+(?:\.[a-z]{2,})+
      | [A-Z]{2,8}-\d{1,6}(?:-\w{1,4})? | \#\d{1,6} | [A-Za-z-]{0,12}\d+(?:\.\d+)+(?:-\w+)?
      | (?i:rfc|iso|gpio|windows)\d{1,5} | 0x[\dA-Fa-f]{1,16}""",
    re.VERBOSE,
)
_WORDS_AND_NUMBERS = re.compile(
    r"(?:[A-Za-z]{1,16}\d{0,3}|\d{1,4})(?:[-_.:/](?:[A-Za-z]{1,16}\d{0,3}|\d{1,8}))+"
)
_PASSPHRASE = re.compile(r"[^\W\d_]{3,}(?:[-.][^\W\d_]{3,}){2,}")
_CONSTANT = re.compile(
    r"none|null|nil|true|false|undefined|yes|no|on|off|(?:en|dis)abled|required|optional|str|string|text|bytes|any"
    r"|bool(?:ean)?|varchar|empty|unset|redacted|hidden|masked|todo|tbd|n/a",
    re.IGNORECASE,
)
# What is said about a password, where its value could stand.
_DESCRIPTION = re.compile(
    r"\w+(?:ed|ing|ly|able|ible|ive|ory|ent|ant|ters?|tion|less|lich|ig|isch|atori[ao])|(?:un)?known|secret|missing|always|never"
    r"|within|strong|weak|same|written|forgotten|reset|change|please|(?:in)?correct|(?:in)?valid|wrong|blank|default"
    r"|m(?:in|ax)imum|mindestens|siehe|unique|random|number|object|expire[sd]?|(?:some|no|any)thing|whatever|(?:ab|ver)?ge\w+(?:en|t)"
    r"|[A-Z]\w*(?:Str|String|Type|Field|Input|Hash|Bytes)",
    re.IGNORECASE,
)
_SMALL_WORD = re.compile(r"\b(?:the|not|and|for|yet|per|non|one|only|out|with|too|from|your|must|are|was)\b")
_PATTERN = re.compile(r"%[sd]\b|^/|\\|\w[(\[]\W|\?\w+=")
_RULES = re.compile(r"[a-z_]+(?::[\w,]+)?(?:\|[a-z_]+(?::[\w,]+)?)+")


def is_secret(value: str, kind: SecretKind, tie: Tie) -> bool:
    value = value[:JUDGED_LENGTH]
    if len(value) < 4 or is_placeholder(value):
        return False
    if kind is SecretKind.PIN:
        return tie > Tie.NEARBY and value.isdecimal() and len(value) <= 12
    if tie <= Tie.BESIDE and _FILE_OR_BRANCH.fullmatch(value) and not is_random(value):
        return False
    if _UUID.fullmatch(value):
        return tie > Tie.NEARBY and kind not in (SecretKind.MAYBE_TOKEN, SecretKind.NAMED_KEY)
    if kind is SecretKind.PASSWORD and tie is Tie.NEARBY:
        return is_plainly_a_password(value)
    if kind is SecretKind.MAYBE_TOKEN or tie is Tie.NEARBY:
        return len(value) >= 16 and is_random(value) and not _is_made_of_words(value)
    # SHA-256 looks like a ticket. 3.14-pie looks like a quantity, and may well be a password.
    if _REFERENCE.fullmatch(value) and ("." in value or not _TERM.fullmatch(value)):
        return kind is SecretKind.PASSWORD and tie >= Tie.SAID and len(value) >= 6
    if kind is SecretKind.NAMED_KEY:
        is_opaque = is_random(value) or (_is_hard_to_guess(value) and not _WORDS_AND_NUMBERS.fullmatch(value))
        return is_opaque and _is_token(value, tie) and not _is_made_of_words(value)
    if kind is SecretKind.TOKEN:
        return _is_token(value, tie)
    if kind is SecretKind.MAYBE_PASSWORD:
        return _is_hard_to_guess(value)
    return _is_password(value, tie)


def is_plainly_a_password(value: str) -> bool:
    """It has digits or symbols, and is not put together as the names of hosts, files and branches are."""
    is_a_name = _WORDS_AND_NUMBERS.fullmatch(value) or _REFERENCE.fullmatch(value) or _is_made_of_words(value)
    return len(value) >= 8 and _is_hard_to_guess(value) and not is_a_name


def is_placeholder(value: str) -> bool:
    """It stands for a secret that is elsewhere: `$TOKEN`, `<password>`, `****`, a path."""
    if variable := _VARIABLE.match(value):
        name = variable[1]
        is_a_name = name.isupper() or names_a_secret(name) or not name[-1].isdigit()
        return is_a_name and not is_random(name)
    if value.startswith("/") and _PATH.fullmatch(value):
        return not is_random(value)
    return bool(_PLACEHOLDER.match(value))


def is_code(value: str, *, among_code: bool) -> bool:
    """For a value without quotes. `among_code` says that a bare name could be a variable where it stands."""
    value = value[:JUDGED_LENGTH]
    if call := _EXPRESSION.match(value):
        is_complete = value.endswith((")", "]", ">", "(", "[")) or not re.search(r"\d|[!@#$%^]", value)
        is_a_call = is_complete or (among_code and call[1][:3].isalpha())
        return is_a_call and not is_random(call[1]) and not is_random(value)
    if is_random(value) or re.fullmatch(r"[a-z]{16,}|.*[a-z]\d{4}", value):
        return False
    if _DOTTED.fullmatch(value):
        return among_code or not re.search(r"\d", value) or names_a_secret(value)
    if among_code and value.isidentifier() and value[-3:].isalpha() and names_a_secret(value):
        return True
    is_a_name = among_code and _IDENTIFIER.fullmatch(value)
    return bool(is_a_name and (not value[-1].isdigit() or names_a_secret(value)))


def is_random(value: str) -> bool:
    """Letters and digits change too often, and spell too little, for words."""
    if len(value) < 8 or " " in value:
        return False
    if _HEX.fullmatch(value):
        return True
    runs = [_PIECE.findall(run) for run in re.findall(r"[A-Za-z\d]+", value)]
    changes = sum(len(pieces) - 1 for pieces in runs)
    pieces = [piece for run in runs for piece in run]
    spelled = sum(len(piece) for piece in pieces if _PRONOUNCEABLE.fullmatch(piece.lower()))
    size = sum(map(len, pieces))
    vowels = len(re.findall(r"[aeiou]", value, re.IGNORECASE))
    if value.isalpha() and size >= 10 and changes >= 2 and vowels <= size / 6:
        return True
    return changes >= max(3, size / 5) and (spelled < size * 0.55 or changes >= size / 3) and size >= 8


def _is_token(value: str, tie: Tie) -> bool:
    if " " in value:
        return False
    if is_random(value):
        return not _TERM.fullmatch(value)
    is_a_path = _PATH.fullmatch(value) and (value.islower() or "." in value)
    if is_a_path or _PATTERN.search(value) or not value.isascii() or _is_short_name(value, tie):
        return False
    if len(value) >= 32 and tie >= Tie.SAID:
        return True
    is_firm = tie >= Tie.SET or (tie is Tie.LISTED and not names_a_secret(value))
    return len(value) >= (8 if is_firm else 10) and _is_hard_to_guess(value)


def _is_made_of_words(value: str) -> bool:
    """As a cache's key is, though it may end in a hash."""
    return len(_SEPARATE_WORD.findall(value)) >= 3


def _is_short_name(value: str, tie: Tie) -> bool:
    """Such as `my-tls-secret-v2` or `color.primary.500`."""
    if "_" in value and tie >= Tie.LISTED and len(value) >= 12 and not names_a_secret(value):
        return False
    parts = re.split(r"[-_.:/]", value.lstrip("-"))
    numbered = [part for part in parts if re.fullmatch(r"[A-Za-z]{3,}\d{3,}|\d{5,}", part)]
    return bool(_WORDS_AND_NUMBERS.fullmatch(value.lstrip("-"))) and len(parts) <= 7 and not numbered


def _is_password(value: str, tie: Tie) -> bool:
    if _CONSTANT.fullmatch(value) or is_label(value):
        return False
    if tie is Tie.QUOTED:
        return not _is_interface_text(value)
    if tie is Tie.SET or _is_hard_to_guess(value):
        return True
    word = value.rstrip("!?")
    if word.isdecimal():
        return len(word) >= 6 or tie is Tie.LISTED
    if _PASSPHRASE.fullmatch(word):
        return not (_SMALL_WORD.search(word) or names_a_secret(word) or word.endswith("ed"))
    # No word that is said about a password is this long.
    return len(word) >= 16 and word.isascii() and word.isalpha() and not _DESCRIPTION.fullmatch(word)


def may_be_plain_password(word: str) -> bool:
    """After "Password:", a word that says nothing about one."""
    is_a_word = len(word) >= 6 and word.isascii() and word.isalpha()
    return is_a_word and not any(
        test(word) for test in (_DESCRIPTION.fullmatch, _CONSTANT.fullmatch, is_label)
    )


def may_be_passphrase(line: str) -> bool:
    """After "Passphrase:", words that make no sentence."""
    words = line.split()
    described = sum(bool(_DESCRIPTION.fullmatch(word)) or len(word) < 3 for word in words)
    return len(words) >= 3 and described * 4 <= len(words) and not _SMALL_WORD.search(line)


def _is_hard_to_guess(value: str) -> bool:
    """Letters with digits or symbols among them, as a password has them and a word does not."""
    if len(value) < 6 or " " in value or _TERM.fullmatch(value.rstrip("!?")):
        return False
    if is_random(value):
        return True
    if not re.search(r"[^\W\d_]", value):
        return False
    if _WORDS_AND_NUMBERS.fullmatch(value) and re.search(
        r"[-_](?:[a-z]+ed|[a-z]+s|long|bit|digit|only)$", value
    ):
        return False
    return bool(re.search(r"\d|[!@#$%^*&+=?]\w", value))


def _is_interface_text(value: str) -> bool:
    """A caption, a message, a route or a validation rule, under a name such as `confirmPassword`."""
    if _PATH.fullmatch(value) and not re.search(r"\d", value) and names_a_secret(value):
        return True
    # Many scripts have no capitals, and some have no spaces.
    is_uncased = value.lower() == value.upper() and not re.search(r"\d", value)
    is_a_sentence = is_uncased or (" " in value and value[0].isupper())
    describes = value[-1] in ".:?" and any(map(_DESCRIPTION.fullmatch, value[:-1].split()))
    about_it = is_a_sentence and (describes or names_a_secret(value))
    is_a_prompt = is_label(value.rstrip(": ")) or value.endswith(": ")
    return bool(about_it or is_a_prompt or _RULES.fullmatch(value))
