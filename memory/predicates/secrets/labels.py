"""The words that announce a secret, in prose of many languages and inside names such as `DB_PASSWORD_PROD`."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple


class SecretKind(Enum):
    # Anything that a person may choose.
    PASSWORD = auto()
    # A word that sometimes means a password, such as "pass". A plain word after it is no secret.
    MAYBE_PASSWORD = auto()
    PIN = auto()
    # Made by a machine, or at least long.
    TOKEN = auto()
    # A key with a name, such as `OPENAI_KEY`: a token, unless it is words or an id.
    NAMED_KEY = auto()
    # A word that mostly means something else, such as "key". Only a random value counts.
    MAYBE_TOKEN = auto()


class Label(NamedTuple):
    kind: SecretKind
    # Of the whole name that holds the word.
    start: int
    end: int
    name: str
    # The word is not the name's last part, as in `SECRET_KEY_BASE`.
    has_suffix: bool


_WORDS = {
    SecretKind.PASSWORD: (
        "password|passwd|passphrase|passcode|passwort|pass phrase|seed phrase|recovery phrase|pwd|psk|masterauth"
        "|authtok|kennwort|mot de passe|contraseña|contrasena|senha|palavra-passe|wachtwoord|hasło|haslo|şifresi"
        "|şifrem|şifre|parola d'ordine|lösenordet|lösenord|passordet|passord|adgangskode|heslo|salasana|jelszó"
        "|mật khẩu|kata sandi|пароль|пароля|паролем|密码|密碼|口令|パスワード|비밀번호|비번|암호|كلمة المرور|كلمة السر"
        "|رمز عبور|סיסמה|पासवर्ड|κωδικός πρόσβασης|รหัสผ่าน|lozinka|parool|geslo|slaptažodis|парола|kata laluan"
    ),
    SecretKind.MAYBE_PASSWORD: "pass|pw|mdp|clave|parola|credentials|credential|creds|zugangsdaten",
    SecretKind.PIN: "pin code|pin-code|pincode|pin|пин-код|暗証番号",
    SecretKind.TOKEN: (
        "secret|secret_key_base|token|authtoken|apikey|jeton|токен|密钥|秘钥|密鑰|令牌|トークン|토큰|シークレット"
    ),
    SecretKind.MAYBE_TOKEN: "key|auth|salt|sessionid|schlüssel|clé|chave|chiave|sleutel|klucz|ключ|キー|키",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split("|")}
_WORD = re.compile("|".join(sorted(_KINDS, key=len, reverse=True)))
# These also stand inside other words: compass, spin, monkey, author.
_WHOLE_WORDS = frozenset("pass pw psk mdp clave parola creds pin key auth salt clé senha heslo".split())  # noqa: SIM905

_NAME_START = re.compile(r"[A-Za-z\d_.-]{0,40}")
_NAME_END = re.compile(r"(?:s|\d{0,2})(?:[_.-][A-Za-z\d]{1,20}|[A-Z][a-z\d]{1,20}){0,4}(?![a-zA-Z])")
_JOINED_PART = re.compile(
    r"(?:db|store|key|root|bind|require|admin|user|auth|access|private|account|secret)\Z", re.IGNORECASE
)
_KEY_OF_A_SERVICE = re.compile(
    r"(?:api|access|secret|private|account|signing|encryption|master|license|subscription|recovery|shared)[ _.-]?\Z"
)
_KEY_OF_DATA = re.compile(
    r"(?:cache|public|pub|partition|sort|foreign|idempotency|object|row|host|dedupe?|routing|site)[ _.-]?\Z"
)
_PASS_OVER_DATA = re.compile(
    r"(?:first|second|third|last|final|next|one|two|single|multi|render|by|low|high|band|did|should|must"
    r"|compiler|optimi[sz]ation|forward|backward|shadow|boarding|full|cgi|uwsgi|grpc)[_.-]?\Z"
)
# `password_file` holds something about a password.
_ATTRIBUTE = re.compile(
    r"(?:id|name|file|path|dir|ur[li]|endpoint|ref|type|field|label|hint|prompt|policy|length|len|size|count|limit"
    r"|hash(?:er)?|digest|algorithm|method|pattern|regex|format|version|ttl|timeout|at|env|var|header|prefix|error"
    r"|message|arn|fingerprint|stdin|command|provider|class|mode|sha\d*)s?\Z"
)


_SUBJECT = re.compile(
    r"reset|manager|hashing|rule|requirement|change|login|auth\w*|bug|issue|ticket|fix|commit|branch|page|form|link"
    r"|user\w*|account|owner|server|host|service|store|stored|vault|usage|test|check|rotation"
)


def labels_in(text: str) -> Iterator[Label]:
    # The one letter whose lower case is longer would shift every position.
    lowered = text.replace("İ", "I").lower()
    for word in _WORD.finditer(lowered):
        start, end = word.span()
        if word[0] in _WHOLE_WORDS and text[start - 1 : start].isalpha() and not _starts_a_part(text, start):
            continue
        suffix = _NAME_END.match(text, end)
        if word[0].isascii() and (not suffix or _ATTRIBUTE.search(suffix[0].lower())):
            continue
        name_end = suffix.end() if suffix and word[0].isascii() else end
        before = lowered[max(start - 40, 0) : start]
        prefix = _NAME_START.match(before[::-1])
        name_start = start - (prefix.end() if prefix else 0)
        if kind := _kind(word[0], before[-16:], is_in_a_name=name_start < start):
            has_suffix = bool(text[end:name_end].strip("s0123456789"))
            yield Label(kind, name_start, name_end, text[name_start:name_end], has_suffix)


def is_about_a_secret(words: str) -> bool:
    """In "password reset link: X", the words after the label say that X is something else."""
    return any(
        _ATTRIBUTE.fullmatch(word) or _SUBJECT.fullmatch(word) for word in re.findall(r"\w+", words.lower())
    )


def is_label(text: str) -> bool:
    return text.lower() in _KINDS


def names_a_secret(text: str) -> bool:
    return next(labels_in(text), None) is not None


def _starts_a_part(text: str, start: int) -> bool:
    """As "Pass" does in `dbPass`, "key" after a word of a script without spaces, and "PASS" in `DBPASS`."""
    previous = text[start - 1]
    is_camel_case = previous.islower() and text[start].isupper()
    return is_camel_case or previous >= "\u2e80" or bool(_JOINED_PART.search(text, max(start - 8, 0), start))


def _kind(word: str, before: str, *, is_in_a_name: bool) -> SecretKind | None:
    kind = _KINDS[word]
    if kind is SecretKind.MAYBE_TOKEN and word != "auth":
        if _KEY_OF_DATA.search(before):
            return None
        if _KEY_OF_A_SERVICE.search(before):
            return SecretKind.TOKEN
        return SecretKind.NAMED_KEY if is_in_a_name and word == "key" else kind
    if word in ("pass", "pw") and is_in_a_name:
        return None if _PASS_OVER_DATA.search(before) else SecretKind.PASSWORD
    if word == "pass" and _PASS_OVER_DATA.fullmatch("".join(before.rpartition("\n")[2].split()[-1:])):
        return None
    return kind
