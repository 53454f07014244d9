"""Secrets that need no label: a provider's prefix, a key block, or a place in a URL or a command gives them away."""

import re
from collections.abc import Iterator

from memory.predicates.passages import Span
from memory.predicates.secrets import values
from memory.predicates.secrets.labelled import value_at
from memory.predicates.secrets.labels import SecretKind, is_label
from memory.predicates.secrets.values import Tie

# Most strings in a tool's JSON are shorter than any shape.
_SHORTEST_TEXT = 7
KEY_EDGE = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY")
_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?>(?>\s|\\[rn])*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*+))*+"
    r"(?:(?:[\sA-Za-z0-9+/=]|\\[rn]){0,40}-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?"
)
# Every token is at least this long, so the slow pattern below need not read ordinary words.
_LONG_RUN = re.compile(r"[\w./:%=\\-]{15,}", re.ASCII)
_TOKEN = re.compile(
    r"""(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))(?:
        gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{30,} | gl(?:pat|rt|dt|ptt)-[\w-]{20,}
      | sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,} | sk-[A-Za-z0-9]{20,}
      | [sr]k_(?:live|test)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9]{24,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{35} | ya29\.[\w-]{30,} | GOCSPX-[\w-]{20,}
      | xox[abeprs]-[A-Za-z0-9-]{10,} | xapp-\d-[A-Za-z0-9-]{10,} | hooks\.slack\.com/services/[\w/]{20,}
      | (?:hf|npm|gsk|r8|do[opr]_v1|shp(?:at|ss|ca)|lin_api|ntn|sbp|glsa|nfp)_[A-Za-z0-9]{30,}
      | (?:pscale_(?:pw|tkn)|sk|secret)_[A-Za-z0-9]{30,}
      | (?:dckr_pat|sb_secret|sntry[su]|lsv2_(?:pt|sk)|figd)_[\w-]{24,} | (?:tskey-[a-z]{3,6}|nvapi|PMAK)-[\w-]{24,}
      | pypi-AgE[\w-]{30,} | (?:xai|pplx|tvly(?:-dev|-prod)?)-[A-Za-z0-9]{32,} | dapi[0-9a-f]{32} | ATATT3[\w=-]{40,}
      | SG\.[\w-]{16,40}\.[\w-]{30,} | AGE-SECRET-KEY-1[A-Z0-9]{50,} | hvs\.[\w-]{24,}
      | holdfast_[0-9a-f]{48} | (?:bot)?\d{8,12}:AA[\w-]{33} | discord(?:app)?\.com/api/webhooks/\d{1,30}/[\w-]{30,}
      | (?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}
    )""",
    re.VERBOSE | re.ASCII,
)

_ARGUMENTS = r"\b[^\n|]{0,200}? "
# Each place: words of which the text must hold one, and what leads up to the value.
_PASSWORD_PLACES = {
    ("curl",): r"\bcurl\b[^\n]{0,200}? (?:-u ?|--user )[\"']?[^\s:]{1,100}:",
    ("sshpass",): r"\bsshpass -p ?",
    ("mysql", "mariadb"): r"\b(?:mysql|mysqldump|mysqladmin|mariadb)\b[^\n]{0,200}? -p",
    (
        " login",
        "mongo",
    ): rf"\b(?:(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore)?){_ARGUMENTS}-p ",
    ("redis-cli",): rf"\bredis-cli{_ARGUMENTS}-a ",
    ("sqlcmd", "mosquitto_"): rf"\b(?:sqlcmd|mosquitto_[ps]ub){_ARGUMENTS}-P ",
    ("ldap",): rf"\bldap(?:search|add|modify|whoami){_ARGUMENTS}-w ",
    ("htpasswd",): r"\bhtpasswd -\w{0,4}b\w{0,4} \S{1,100} \S{1,100} ",
    ("sqlplus",): r"\bsqlplus \w{1,40}/(?=[^\s@]{1,100}@)",
    ("-pass",): r"-pass(?:in|out)? pass:",
    ("chpasswd",): r"\becho [\"']?[\w.-]{1,40}:(?=\S{1,200} ?\| ?(?:sudo )?chpasswd)",
    ("-stdin", "sudo -s"): r"\becho (?:-n )?(?=\S{1,200} ?\|[^\n|]{0,200}?(?:--password-stdin|sudo -S))",
    ("securestring",): r"ConvertTo-SecureString (?:-String )?(?=[\"'])",
    (
        "identified ",
    ): r"(?i:\bidentified (?:with \w{1,40} )?by (?=[\"']))|\bIDENTIFIED BY (?!PASSWORD|RANDOM)",
    ("pragma ",): r"(?i:\bpragma (?:re)?key ?= ?)",
}
# Here the value may as well be something else, so it must look like a password.
_LIKELY_PLACES = {
    ("auth", "login(", "credential"): (
        r"""(?:auth ?= ?|Auth|\blogin|Credentials?)\((?:"[^"\n]{1,100}"|'[^'\n]{1,100}'|\w{1,40}), ?(?=["'])"""
    ),
    ("login", "u/p"): r"(?i:\b(?:login: {1,4}[\w.@-]{1,40} / |u/p: {1,4}[\w.@-]{1,40} ?/ ?))",
    ("jwt.",): r"\bjwt\.(?:sign|verify|encode|decode)\([^,\n]{1,100}, ?(?=[\"'])",
    (" secret set ",): rf"\bgh secret set{_ARGUMENTS}(?:--body|-b) ",
}
_PLACES = [
    (words, re.compile(pattern), tie)
    for places, tie in ((_PASSWORD_PLACES, Tie.SET), (_LIKELY_PLACES, Tie.SAID))
    for words, pattern in places.items()
]

_URL_PASSWORD = re.compile(r"://[^\s/:@]{0,100}:(?!\d{1,5}/)([^\s/]{1,200}|[^\s@]{1,200})(?=@[\w\[])")
_URL_TOKEN = re.compile(r"://([\w-]{20,200})@")
_ELEMENT = re.compile(r"<(?:password|passwd|secret|api_?key)>([^<\n]{1,200})(?=</)", re.IGNORECASE)
_SIGNED_OR_SESSION = re.compile(
    r"(?:[A-Z0-9]_KEY|[?&](?i:key|sig|signature|x-amz-signature)|\b(?i:session_?id|jsessionid|phpsessid))=[\"']?"
    r"(?=[\w+/=%-]{0,80}\d)(?![\da-f]{8}-[\da-f]{4}-)(?=[\w+/=%-]{0,80}[A-Za-z\d]{16})([\w+/=%-]{24,})",
    re.ASCII,
)
_AUTHORIZATION = re.compile(
    r"(?:\bBearer\s{1,4}(?=[A-Za-z._~+/=-]{0,80}\d)|\bAuthorization[\"']?:\s{0,4}[\"']?(?:Basic|Bearer|Token)\s{1,4})"
    r"([\w.~+/=-]{12,})",
    re.IGNORECASE | re.ASCII,
)
_FIELDS: tuple[tuple[tuple[str, ...], re.Pattern[str]], ...] = (
    (("://",), _URL_PASSWORD),
    (("</",), _ELEMENT),
    (("key=", "sig=", "signature=", "id="), _SIGNED_OR_SESSION),
    (("bearer", "authorization"), _AUTHORIZATION),
)
_TELLING_WORDS = {word for rules in (_FIELDS, _PLACES) for rule in rules for word in rule[0]}


def shaped_secrets(text: str) -> Iterator[Span]:
    if len(text) < _SHORTEST_TEXT:
        return
    yield from (block.span() for block in _KEY_BLOCK.finditer(text))
    for run in _LONG_RUN.finditer(text):
        yield from (token.span() for token in _TOKEN.finditer(text, *run.span()))
    yield from (user.span(1) for user in _URL_TOKEN.finditer(text) if values.is_random(user[1]))
    lowered = text.lower()
    if not (present := {word for word in _TELLING_WORDS if word in lowered}):
        return
    for words, pattern in _FIELDS:
        for field in pattern.finditer(text) if present.intersection(words) else ():
            if not values.is_placeholder(field[1][: values.JUDGED_LENGTH]) and not is_label(field[1]):
                yield field.span(1)
    for words, pattern, tie in _PLACES:
        for place in pattern.finditer(text) if present.intersection(words) else ():
            value = value_at(text, place.end())
            if value and values.is_secret(text[value.start : value.end], SecretKind.PASSWORD, tie):
                yield value.start, value.end
