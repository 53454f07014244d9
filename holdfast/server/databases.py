"""Django's DATABASES for each way of running."""

from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from holdfast.server.options import Options


def databases(options: Options) -> dict[str, dict[str, Any]]:
    if options.database_url:
        return {"default": _postgres(options.database_url)}
    return {
        "default": _sqlite(options.home / "holdfast.sqlite3", "synchronous=FULL"),
        # A file of their own, so that a receipt never queues behind a flush. It survives a crash of the
        # process; a power cut may take the last few, which spares each recall an fsync. At SQLite's own
        # interval, one recall in forty would still wait for the fsyncs of a checkpoint.
        "receipts": _sqlite(
            options.home / "receipts.sqlite3", "synchronous=NORMAL", "wal_autocheckpoint=8000"
        ),
    }


def _sqlite(path: Path, *own_pragmas: str) -> dict[str, Any]:
    pragmas = (
        "journal_mode=WAL",
        *own_pragmas,
        "secure_delete=ON",
        "journal_size_limit=33554432",
    )
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": ";".join(f"PRAGMA {pragma}" for pragma in pragmas),
        },
    }


def _postgres(url: str) -> dict[str, Any]:
    parts = urlsplit(url)
    return {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": unquote(parts.path.lstrip("/")),
        "USER": unquote(parts.username or ""),
        "PASSWORD": unquote(parts.password or ""),
        "HOST": parts.hostname,
        "PORT": parts.port or "",
        "CONN_MAX_AGE": None,
        # With the check, the first request after PostgreSQL restarts reconnects instead of failing.
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {
            "connect_timeout": 5,
            "application_name": "holdfast",
            # A frozen process must not hold a space's lock, and with it that space's captures, for good.
            "options": "-c idle_in_transaction_session_timeout=60s",
            **dict(parse_qsl(parts.query)),
        },
    }
