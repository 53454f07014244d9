"""Runs the database tests again on a PostgreSQL of their own. Arguments go to pytest."""

import os
import signal
import subprocess
import sys

from tests.support.services import MISSING_POSTGRES, Postgres, postgres_folder

if __name__ == "__main__":
    # A shell starts its background jobs deaf to Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if postgres_folder() is None:
        print(f"SKIPPED the run on PostgreSQL. {MISSING_POSTGRES}")
        sys.exit(1 if os.environ.get("TEST_NO_SKIPS") else 0)
    with Postgres(durable=False) as postgres:
        environment = os.environ | {"TEST_DATABASE_URL": postgres.url}
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment))
