"""What the routes share: the caller's grant, and the base of request bodies."""

from datetime import datetime
from typing import Annotated, cast

from django.http import HttpRequest, HttpResponse, JsonResponse
from pydantic import BaseModel, BeforeValidator, ConfigDict

from memory.access import Grant
from memory.predicates.redaction import clean
from memory.predicates.validation import as_upper_bound

UpperBound = Annotated[datetime, BeforeValidator(as_upper_bound)]


class Body(BaseModel):
    """A request body. An unknown field is an error."""

    model_config = ConfigDict(extra="forbid")


class Reply(BaseModel):
    """A reply that is read off what `memory` returned."""

    model_config = ConfigDict(from_attributes=True)


def grant_of(request: HttpRequest) -> Grant:
    """That of the API's token, or of whoever is signed in to the console."""
    return cast(Grant, request.auth)  # type: ignore[attr-defined]


def error_reply(status: int, code: str, message: str) -> HttpResponse:
    return JsonResponse({"error": {"code": code, "message": clean(message)[:1000]}}, status=status)
