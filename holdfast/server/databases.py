"""Django's DATABASES for each way of running."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import dj_database_url

from holdfast.server.options import Options


def databases(options: Options) -> dict[str, Mapping[str, Any]]:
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
    pragmas = ("journal_mode=WAL", *own_pragmas, "secure_delete=ON", "journal_size_limit=33554432")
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


def _postgres(url: str) -> Mapping[str, Any]:
    parts = urlsplit(url)
    # The query goes to libpq as text. The library would make lists, numbers and booleans of it.
    address = parts._replace(path=parts.path.lstrip("/"), query="").geturl()
    # With the health check, the first request after PostgreSQL restarts reconnects instead of failing.
    database = dj_database_url.parse(address, conn_max_age=None, conn_health_checks=True)
    if parts.hostname and ":" in parts.hostname:  # In an IPv6 address, % starts the zone and is no escape.
        database["HOST"] = parts.hostname
    database["OPTIONS"] = {
        "connect_timeout": 5,
        "application_name": "holdfast",
        # A frozen process must not hold a space's lock, and with it that space's captures, for good.
        "options": "-c idle_in_transaction_session_timeout=60s",
        **dict(parse_qsl(parts.query)),
    }
    return database
