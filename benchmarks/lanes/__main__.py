"""python -m benchmarks.lanes [--receipts N] [--spaces N] [--home FOLDER]"""

import argparse
import os
import tempfile

from holdfast.server.boot import open_store


def main() -> None:
    parser = argparse.ArgumentParser(description="Lane figures at a million receipts.")
    parser.add_argument("--receipts", type=int, default=1_000_000)
    parser.add_argument("--spaces", type=int, default=2_000)
    parser.add_argument("--home", help="Keep the store in this empty folder, and use it again next time.")
    parser.add_argument("--database-url", default="", help="An empty PostgreSQL database, instead of SQLite.")
    given = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        # Set even when empty: made-up receipts must never land in the store that the shell points to.
        os.environ.update(HOLDFAST_HOME=given.home or scratch, HOLDFAST_DATABASE_URL=given.database_url)
        open_store()
        from benchmarks.lanes import measure, traffic
        from memory.models import TurnReceipt

        if not TurnReceipt.objects.exists():
            traffic.add(given.receipts, given.spaces)
        measure.roll_up()
        measure.requests()


if __name__ == "__main__":
    main()
