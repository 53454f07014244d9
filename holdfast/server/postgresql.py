"""Sets up each connection to PostgreSQL. Not by libpq's `options`, for which PgBouncer refuses a connection."""

from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver

# A frozen process must not hold a space's lock, and with it that space's captures, for good.
_LIMIT_IDLE_TRANSACTIONS = """
    SELECT set_config(name, '60s', false) FROM pg_settings
    WHERE name = 'idle_in_transaction_session_timeout' AND setting = '0' AND source <> 'client'
"""


@receiver(connection_created)
def set_up(connection: BaseDatabaseWrapper, **details: Any) -> None:
    if connection.vendor != "postgresql":
        return
    raw = connection.connection
    [serving_process, _] = raw.execute(f"SELECT pg_backend_pid(), ({_LIMIT_IDLE_TRANSACTIONS})").fetchone()
    # A pooler greets with a process id of its own making. It may give each transaction to another session,
    # which would not know the cursor.
    connection.settings_dict["DISABLE_SERVER_SIDE_CURSORS"] = serving_process != raw.info.backend_pid
