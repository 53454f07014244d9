"""Every HOLDFAST_* setting of the server, parsed strictly: a mistyped one stops the start and names itself."""

import difflib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from memory.predicates.limits import parse_size

PREFIX = "HOLDFAST_"

# Read by clients and hooks, which may share the server's environment.
READ_ELSEWHERE = frozenset({"URL", "TOKEN", "SPACE", "PERSON_SPACE", "HOOK_TIMEOUT", "MODEL_CALL"})


class BadOption(ValueError):
    pass


@dataclass(frozen=True)
class Options:
    home: Path
    models_dir: Path
    port: int = 7411
    database_url: str = ""
    redis_url: str = ""
    secret_key: str = ""
    public_url: str = ""
    allowed_hosts: tuple[str, ...] = ()
    time_zone: str = "UTC"
    log_level: str = "warning"
    rate_limit: int = 60_000
    daily_ceiling: int = 64 * 2**20
    embedder: str = "Xenova/all-MiniLM-L6-v2"
    reranker: str = ""
    model: str = ""
    model_concurrency: int = 2
    model_timeout: int = 120
    daily_tokens: int = 500_000
    history_tokens: int = 200_000
    quiet_seconds: int = 300
    synthesis: bool = False
    receipt_days: int = 30
    brief_hour: int = 7
    webhook_url: str = ""

    @property
    def index_dir(self) -> Path:
        return self.home / "index"


def _whole(least: int, most: int = 10**12) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise ValueError(f"expected a whole number from {least} to {most:,}")
        return int(text)

    return parse


def _matching(pattern: str, expected: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"expected {expected}")
        return text

    return parse


def _url(*schemes: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        parts = urlsplit(text)
        if parts.scheme not in schemes or not parts.hostname or parts.port == 0:
            raise ValueError(f"expected a URL such as {schemes[0]}://host")
        return text

    return parse


def _switch(text: str) -> bool:
    if text.lower() not in ("on", "off", "true", "false", "1", "0"):
        raise ValueError("expected on or off")
    return text.lower() in ("on", "true", "1")


def _zone(text: str) -> str:
    try:
        ZoneInfo(text)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("expected a time zone such as UTC or Europe/Berlin") from None
    return text


def _hosts(text: str) -> tuple[str, ...]:
    hosts = tuple(host.strip() for host in text.split(",") if host.strip())
    if "*" in hosts:
        raise ValueError("name each host: * would let any web page reach this server by DNS rebinding")
    return hosts


def _folder(text: str) -> Path:
    return Path(text).expanduser().absolute()


PARSERS: dict[str, Callable[[str], Any]] = {
    "HOME": _folder,
    "MODELS_DIR": _folder,
    "PORT": _whole(1, 65_535),
    "DATABASE_URL": _url("postgresql", "postgres"),
    "REDIS_URL": _url("redis", "rediss"),
    "SECRET_KEY": _matching(r".{50,}", "at least 50 random characters"),
    "PUBLIC_URL": _matching(
        r"https?://[\w.:\[\]-]+/?", "an address with no path, such as https://memory.example"
    ),
    "ALLOWED_HOSTS": _hosts,
    "TIME_ZONE": _zone,
    "LOG_LEVEL": _matching("debug|info|warning|error", "debug, info, warning or error"),
    "RATE_LIMIT": _whole(1),
    "DAILY_CEILING": parse_size,
    "EMBEDDER": str,
    "RERANKER": str,
    "MODEL": _matching(r"anthropic:\S+|claude-cli(:\S+)?", "anthropic:<model id> or claude-cli[:<model>]"),
    "MODEL_CONCURRENCY": _whole(1, 64),
    "MODEL_TIMEOUT": _whole(1, 3600),
    "DAILY_TOKENS": _whole(0),
    "HISTORY_TOKENS": _whole(0),
    "QUIET_SECONDS": _whole(0, 86_400),
    "SYNTHESIS": _switch,
    "RECEIPT_DAYS": _whole(1, 36_500),
    "BRIEF_HOUR": _whole(0, 23),
    "WEBHOOK_URL": _url("https", "http"),
}


def read_options(environment: Mapping[str, str]) -> Options:
    values: dict[str, Any] = {}
    for variable, text in environment.items():
        name = variable.removeprefix(PREFIX)
        if not variable.startswith(PREFIX) or name in READ_ELSEWHERE:
            continue
        if name not in PARSERS:
            close = difflib.get_close_matches(name, [*PARSERS, *READ_ELSEWHERE], n=1)
            hint = f"Did you mean {PREFIX}{close[0]}?" if close else "See docs/settings.md."
            raise BadOption(f"{variable} is not a setting. {hint}")
        if text.strip():
            try:
                values[name.lower()] = PARSERS[name](text.strip())
            except ValueError as error:
                # The value stays out of the message: it may hold a password.
                raise BadOption(f"{variable}: {error}.") from None
    home = values.setdefault("home", Path.home() / ".holdfast")
    values.setdefault("models_dir", home / "models")
    return Options(**values)
