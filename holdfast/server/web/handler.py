"""Django's middleware and views, for a request whose body has arrived."""

from collections.abc import Mapping
from typing import IO, Any

from django.core import signals
from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.base import BaseHandler
from django.http import HttpResponseBase


class Handler(BaseHandler):
    def __init__(self) -> None:
        self.load_middleware()

    def respond(self, scope: Mapping[str, Any], body: IO[bytes]) -> HttpResponseBase:
        signals.request_started.send(sender=type(self), scope=scope)
        request = ASGIRequest(scope, body)
        request.META["CONTENT_LENGTH"] = str(body.seek(0, 2))  # A chunked body has stated none.
        body.seek(0)
        response = self.get_response(request)
        if not response.streaming:
            response.close()
        return response
