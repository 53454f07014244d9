"""The store that `holdfast import` writes to: a server, over HTTP."""

import time
from collections.abc import Callable

from holdfast_client import ApiError, Holdfast
from holdfast_client.client import new_key
from memory.formats.records import Json
from memory.importer.batching import Rejected
from memory.importer.report import ImportReport
from memory.wording import counted

FLUSH_SECONDS = 20.0


class RemoteStore:
    def __init__(self, api: Holdfast, *, dry_run: bool) -> None:
        self._api = api
        self._dry_run = dry_run

    def check(self, space: str | None) -> None:
        """Fail before anything is read, if the server is down or will not take this space."""
        if space is None:
            self._api.request("GET", "status")
        else:
            self._api.request("POST", "import", {"space": space, "items": []})

    def send(self, space: str, items: list[Json]) -> Json:
        body = {"space": space, "items": items, "dry_run": self._dry_run}
        try:
            # The key lets the client retry. The items' own ids are what makes that safe.
            return dict(self._api.request("POST", "import", body, key=new_key()))
        except ApiError as error:
            if not error.blames_the_content:
                raise
            raise Rejected(error.message, divisible=not error.message.startswith("space:")) from error

    def known_lines(self, space: str, path: str) -> list[Json]:
        return list(self._api.request("GET", "import/lines", params={"space": space, "path": path})["items"])

    def wait_for_flush(self, report: ImportReport, waiting: Callable[[str], None]) -> None:
        """Wait a little for the flush, so that a small import can be recalled as soon as the command ends."""
        deadline = time.monotonic() + FLUSH_SECONDS
        changed = [
            name for name, counts in report.spaces.items() if counts.get("added") or counts.get("revised")
        ]
        unfinished = 0
        for space in [] if self._dry_run else changed:
            waiting(space)
            left = deadline - time.monotonic()
            body = {"space": space, "wait": True, "timeout": left}
            unfinished += left < 1 or self._api.request("POST", "flush", body)["pending"] > 0
        if unfinished:
            report.notice(
                f"The flush goes on in {counted(unfinished, 'space')}: `holdfast status` shows how far."
            )
