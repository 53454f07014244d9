"""Where the server is: the arguments, else the environment, else the files in HOLDFAST_HOME."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from holdfast_client.errors import NotConfigured


class Location(NamedTuple):
    url: str
    secure: bool
    host: str
    port: int
    prefix: str
    token: str

    @property
    def address(self) -> tuple[bool, str, int]:
        """What a connection is bound to."""
        return self.secure, self.host, self.port


def home() -> Path:
    return Path(os.environ.get("HOLDFAST_HOME") or "~/.holdfast").expanduser()


def locate(url: str | None = None, token: str | None = None) -> Location:
    url = (url or _setting("url")).strip().rstrip("/")
    token = (token or _setting("token")).strip()
    if not token.isascii() or not token.isprintable():
        raise NotConfigured("The token holds characters that no Holdfast token has.")
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError as error:
        raise NotConfigured(f"The server's address is not a valid URL: {error}.") from None
    if parts.username or parts.password:
        raise NotConfigured("The server's address must not hold a user or password. Use HOLDFAST_TOKEN.")
    if parts.scheme not in ("http", "https") or not parts.hostname or len(url.split()) > 1:
        raise NotConfigured(f"The server's address must look like http://HOST:PORT, not {url!r}.")
    secure = parts.scheme == "https"
    return Location(url, secure, parts.hostname, port or (443 if secure else 80), parts.path, token)


def _setting(name: str) -> str:
    variable = f"HOLDFAST_{name.upper()}"
    if value := os.environ.get(variable):
        return value
    path = home() / name
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except FileNotFoundError:
        raise NotConfigured(
            f"No server is known: {variable} is not set and {path} does not exist. "
            "Start one with `holdfast up`, or set HOLDFAST_URL and HOLDFAST_TOKEN."
        ) from None
    except OSError as error:
        raise NotConfigured(f"Cannot read {path}: {error.strerror}.") from None
