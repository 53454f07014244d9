"""What the routes share: the caller's grant, and the base of request bodies."""

from datetime import datetime
from typing import Annotated, cast

from django.http import HttpRequest, HttpResponse, JsonResponse
from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from memory.access import Grant
from memory.predicates.redaction import clean
from memory.predicates.validation import as_upper_bound, check_count

UpperBound = Annotated[datetime, BeforeValidator(as_upper_bound)]


class Body(BaseModel):
    """A request body. An unknown field is an error."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _counted(cls, sent: object) -> object:
        """First, since validation would write a complaint about each item."""
        if isinstance(sent, dict):
            check_count(sent, "body")
            for field, value in sent.items():
                if isinstance(value, list):
                    check_count(value, field)
        return sent


class Reply(BaseModel):
    """A reply that is read off what `memory` returned."""

    model_config = ConfigDict(from_attributes=True)


def grant_of(request: HttpRequest) -> Grant:
    """That of the API's token, or of whoever is signed in to the console."""
    return cast(Grant, request.auth)  # type: ignore[attr-defined]


def token_of(request: HttpRequest) -> str:
    scheme, _, token = str(request.META.get("HTTP_AUTHORIZATION", "")).partition(" ")
    return token if scheme.lower() == "bearer" else ""


def error_reply(status: int, code: str, message: str) -> HttpResponse:
    return JsonResponse({"error": {"code": code, "message": clean(message)[:1000]}}, status=status)
