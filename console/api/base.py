"""What the routes share: the caller's grant, and the base of request bodies."""

from typing import cast

from django.http import HttpRequest
from pydantic import BaseModel, ConfigDict

from memory.access import Grant


class Body(BaseModel):
    """A request body. An unknown field is an error."""

    model_config = ConfigDict(extra="forbid")


def grant_of(request: HttpRequest) -> Grant:
    return cast(Grant, request.auth)  # type: ignore[attr-defined]
