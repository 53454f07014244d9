"""Lists that are read latest first, a page at a time."""

from typing import TypeVar

from django.db.models import Model, QuerySet
from pydantic import BaseModel, Field

Row = TypeVar("Row", bound=Model)


class Paged(BaseModel):
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,18}$", description="The `next` of the page before.")
    limit: int = Field(100, ge=1, le=1000)

    def page_of(self, rows: QuerySet[Row]) -> tuple[list[Row], str | None]:
        """By id, so that rows which arrive meanwhile shift no page."""
        earlier = rows.filter(pk__lt=int(self.cursor)) if self.cursor else rows
        found = list(earlier.order_by("-pk")[: self.limit + 1])
        return found[: self.limit], str(found[self.limit - 1].pk) if found[self.limit :] else None
