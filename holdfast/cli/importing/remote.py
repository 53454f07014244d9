"""The store that `holdfast import` writes to: a server, over HTTP."""

import math
import time
import uuid
from collections.abc import Callable

from holdfast_client import ApiError, Holdfast
from holdfast_client.client import new_key
from memory.formats.records import Json
from memory.importer.batching import Rejected
from memory.importer.fates import Correction, Fate
from memory.importer.report import ImportReport
from memory.predicates.limits import NOTE_LENGTH
from memory.wording import counted

FLUSH_SECONDS = 20.0


class RemoteStore:
    def __init__(self, api: Holdfast, *, dry_run: bool, files: str) -> None:
        self._api = api
        self._dry_run = dry_run
        self._run = {"run": uuid.uuid4().hex[:12], "files": files[:NOTE_LENGTH]}

    def check(self, space: str | None) -> None:
        """Fail before anything is read, if the server is down or will not take this space."""
        if space is None:
            self._api.request("GET", "status")
        else:
            self._api.request("POST", "import", {"space": space, "items": []})

    def send(self, space: str, items: list[Json]) -> Json:
        body = {"space": space, "items": items, "dry_run": self._dry_run, **self._run}
        try:
            # The key lets the client retry. The items' own ids are what makes that safe.
            return dict(self._api.request("POST", "import", body, key=new_key()))
        except ApiError as error:
            if not error.blames_the_content or error.message.startswith("run:"):
                raise
            raise Rejected(error.message, divisible=not error.message.startswith("space:")) from error

    def known_lines(self, space: str, path: str) -> list[Json]:
        return list(self._api.request("GET", "import/lines", params={"space": space, "path": path})["items"])

    def wait_for_flush(self, report: ImportReport, waiting: Callable[[str], None], to_the_end: bool) -> None:
        """Wait a little at least, so that a small import can be recalled as soon as the command ends."""
        deadline = math.inf if to_the_end else time.monotonic() + FLUSH_SECONDS
        fates = (Fate.ADDED, Fate.REVISED, Fate.MERGED)
        changed = [name for name, counts in report.spaces.items() if any(map(counts.get, fates))]
        unfinished = 0
        for space in [] if self._dry_run else changed:
            waiting(space)
            unfinished += not self._flushed(space, deadline)
        if unfinished:
            report.notice(
                f"The flush goes on in {counted(unfinished, 'space')}: `holdfast status` shows how far."
            )

    def settle(self, report: ImportReport) -> str | None:
        """Put what the flush decided into the report. Gives the import's id, if it stored anything."""
        try:
            stored = self._api.request("GET", f"imports/{self._run['run']}")
        except ApiError as error:
            if error.status == 404:
                return None
            raise
        report.correct(Correction(**each) for each in stored["corrections"])
        return self._run["run"]

    def _flushed(self, space: str, deadline: float) -> bool:
        while (left := min(deadline - time.monotonic(), FLUSH_SECONDS)) >= 1:
            if not self._api.request("POST", "flush", {"space": space, "wait": True, "timeout": left})[
                "pending"
            ]:
                return True
        return False
