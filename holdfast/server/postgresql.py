"""Sets up each connection to PostgreSQL. Not by libpq's `options`, for which PgBouncer refuses a connection."""

from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver

# A frozen process must not hold a space's lock, and with it that space's captures, for good.
_IDLE = "idle_in_transaction_session_timeout"
_LIMIT_UNLESS_SET = f"CASE current_setting('{_IDLE}') WHEN '0' THEN set_config('{_IDLE}', '60s', false) END"


@receiver(connection_created)
def set_up(connection: BaseDatabaseWrapper, **details: Any) -> None:
    if connection.vendor != "postgresql":
        return
    raw = connection.connection
    [serving_process, _] = raw.execute(f"SELECT pg_backend_pid(), {_LIMIT_UNLESS_SET}").fetchone()
    # A pooler greets with a process id of its own making. It may give each transaction to another session,
    # which would not know the cursor.
    connection.settings_dict["DISABLE_SERVER_SIDE_CURSORS"] = serving_process != raw.info.backend_pid
