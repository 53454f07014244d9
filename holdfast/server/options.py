"""Every HOLDFAST_* setting of the server, parsed strictly: a mistyped one stops the start and names itself."""

import difflib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BeforeValidator, Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from memory.predicates.limits import parse_size

PREFIX = "HOLDFAST_"


def _whole(least: int, most: int = 10**12) -> BeforeValidator:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ValueError(f"expected a whole number from {least} to {most:,}")
        return int(text)

    return BeforeValidator(parse)


def _matching(pattern: str, expected: str) -> BeforeValidator:
    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"expected {expected}")
        return text

    return BeforeValidator(parse)


def _url(*schemes: str) -> BeforeValidator:
    def parse(text: str) -> str:
        with suppress(ValueError):  # Its words quote the port, which may be a part of a password.
            parts = urlsplit(text)
            if parts.scheme in schemes and parts.hostname and parts.port != 0:
                return text
        raise ValueError(f"expected a URL such as {schemes[0]}://host")

    return BeforeValidator(parse)


def _zone(text: str) -> str:
    try:
        return ZoneInfo(text).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("expected a time zone such as UTC or Europe/Berlin") from None


def _hosts(text: str) -> tuple[str, ...]:
    hosts = tuple(host.strip() for host in text.split(",") if host.strip())
    if "*" in hosts:
        raise ValueError("name each host: * would let any web page reach this server by DNS rebinding")
    return hosts


_Folder = Annotated[Path, BeforeValidator(lambda text: Path(text).expanduser().absolute())]
_ADDRESS = _matching(r"https?://[\w.:\[\]-]+/?", "an address with no path, such as https://memory.example")
# TLS is all that vouches for the provider's answers.
_ISSUER = _matching(r"https://[^\s/]\S*|http://(localhost|127\.0\.0\.1)(:\d+)?(/\S*)?", "an https:// address")
_MODEL = _matching(
    r"(anthropic|openai):\S+|claude-cli(:\S+)?",
    "anthropic:<model id>, openai:<model id> or claude-cli[:<model>]",
)


class Options(BaseSettings):
    model_config = SettingsConfigDict(
        alias_generator=lambda name: PREFIX + name.upper(),
        case_sensitive=True,
        enable_decoding=False,
        validate_default=False,
        frozen=True,
    )

    home: _Folder = Field(default_factory=lambda: Path.home() / ".holdfast")
    models_dir: _Folder = Field(default_factory=lambda earlier: earlier["home"] / "models")
    port: Annotated[int, _whole(1, 65_535)] = 7411
    database_url: Annotated[str, _url("postgresql", "postgres")] = ""
    redis_url: Annotated[str, _url("redis", "rediss")] = ""
    storage_url: Annotated[str, _matching(r"s3://[a-z0-9.-]{3,63}(/\S{0,200})?", "s3://bucket/folder")] = ""
    secret_key: Annotated[str, _matching(r".{50,}", "at least 50 random characters")] = ""
    public_url: Annotated[str, _ADDRESS] = ""
    allowed_hosts: Annotated[tuple[str, ...], BeforeValidator(_hosts)] = ()
    time_zone: Annotated[str, BeforeValidator(_zone)] = "UTC"
    log_level: Annotated[str, _matching("debug|info|warning|error", "debug, info, warning or error")] = (
        "warning"
    )
    rate_limit: Annotated[int, _whole(1)] = 60_000
    daily_ceiling: Annotated[int, BeforeValidator(parse_size)] = 64 * 2**20
    embedder: str = "Xenova/all-MiniLM-L6-v2"
    reranker: str = ""
    model: Annotated[str, _MODEL] = ""
    model_concurrency: Annotated[int, _whole(1, 64)] = 2
    model_timeout: Annotated[int, _whole(1, 3600)] = 120
    daily_tokens: Annotated[int, _whole(0)] = 500_000
    history_tokens: Annotated[int, _whole(0)] = 200_000
    quiet_seconds: Annotated[int, _whole(0, 86_400)] = 300
    synthesis: Annotated[bool, _matching("(?ai)on|off|true|false|1|0", "on or off")] = False
    receipt_days: Annotated[int, _whole(1, 36_500)] = 30
    brief_hour: Annotated[int, _whole(0, 23)] = 7
    webhook_url: Annotated[str, _url("https", "http")] = ""
    traces_url: Annotated[str, _url("https", "http")] = ""
    oidc_issuer: Annotated[str, _ISSUER] = ""
    oidc_client_id: str = ""
    oidc_client_secret: str = Field(default="", repr=False)

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, variables: dict[str, str]) -> dict[str, str]:
        return {name: text.strip() for name, text in variables.items() if text.strip()}


# Read by clients and hooks, which may share the server's environment.
_READ_ELSEWHERE = ("URL", "TOKEN", "SPACE", "PERSON_SPACE", "HOOK_TIMEOUT", "MODEL_CALL")
VARIABLES = frozenset(PREFIX + name.upper() for name in (*Options.model_fields, *_READ_ELSEWHERE))


def read_options() -> Options:
    for variable in os.environ:
        if variable.startswith(PREFIX) and variable not in VARIABLES:
            # Without the prefix, which would make every name look close to every other.
            names = [known.removeprefix(PREFIX) for known in VARIABLES]
            close = difflib.get_close_matches(variable.removeprefix(PREFIX), names, n=1)
            hint = f"Did you mean {PREFIX}{close[0]}?" if close else "See docs/settings.md."
            raise SystemExit(f"{variable} is not a setting. {hint}")
    try:
        return Options()
    except ValidationError as error:
        # Not the error's own text, which shows the value: that may hold a password.
        first = error.errors()[0]
        raise SystemExit(f"{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}.") from None
