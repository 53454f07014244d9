"""`python -m benchmarks.forgetting` scores requests to forget on the labelled sets, in a store of its own."""

import argparse
import os
import tempfile
from pathlib import Path

from holdfast.server.boot import open_store


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--errors", action="store_true", help="List the errors on the tuning part.")
    parser.add_argument("--tuning", action="store_true", help="Leave the held-out part alone.")
    parser.add_argument("--locomo", type=Path, help="Also count the requests found in locomo10.json's turns.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOLDFAST_HOME"] = home
        os.environ.pop("HOLDFAST_DATABASE_URL", None)
        open_store()
        from benchmarks.forgetting import scoring

        scoring.report(["tuning"] if given.tuning else ["tuning", "held_out"], given.errors, given.locomo)


if __name__ == "__main__":
    main()
