"""A reply that is not there yet. The web server takes its steps, and holds no thread between them."""

from collections.abc import Generator
from dataclasses import asdict
from typing import TYPE_CHECKING

from django.http import HttpResponse, JsonResponse

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


class WaitingResponse(HttpResponse):
    def __init__(self, steps: "Generator[float, None, DataclassInstance]") -> None:
        super().__init__(content_type="application/json")
        self._steps = steps

    def advance(self) -> float | None:
        """The seconds until the next step, or None once the reply is whole."""
        try:
            return next(self._steps)
        except StopIteration as end:
            self.become(JsonResponse(asdict(end.value)))
            return None

    def become(self, reply: HttpResponse) -> None:
        """It keeps the headers that the middleware has set."""
        self.status_code, self.content = reply.status_code, reply.content
        self["Content-Length"] = str(len(reply.content))
