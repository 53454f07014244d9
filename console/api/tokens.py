"""What an admin token can do: make, list and revoke narrower tokens, and read the audit log."""

from datetime import datetime
from typing import Any, Self

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import BaseModel, Field, StrictBool

from console.api.base import Body, Reply, UpperBound, grant_of
from console.api.paging import Paged
from memory import access, audit, credentials
from memory.models import Act, Token
from memory.predicates.limits import LARGEST_ID

router = Router(tags=["access"])


class TokenIn(Body):
    """What is left out is as the calling token has it, but for `admin`."""

    name: str
    prefix: str | None = None
    read_only: StrictBool = False
    erase: StrictBool | None = None
    export: StrictBool | None = None
    admin: StrictBool = False
    expires_at: UpperBound | None = None


class TokenOut(BaseModel):
    id: int
    name: str
    owner: str
    prefix: str
    read_only: bool
    erase: bool
    export: bool
    admin: bool
    created_at: datetime
    expires_at: datetime | None
    last_used_at: datetime | None = Field(description="To the minute.")

    @classmethod
    def of(cls, row: Token, last_used_at: datetime | None = None, **more: Any) -> Self:
        return cls(
            id=row.id,
            name=row.name,
            owner=row.owner,
            prefix=row.prefix,
            read_only=row.read_only,
            erase=credentials.rights_of(row).may_erase,
            export=row.exports,
            admin=row.admin,
            created_at=row.created_at,
            expires_at=row.expires_at,
            last_used_at=last_used_at,
            **more,
        )


class NewToken(TokenOut):
    token: str = Field(description="The secret. It cannot be had again.")


class TokenPage(BaseModel):
    items: list[TokenOut]
    next: str | None


class AuditListing(Paged):
    space: str = Field("", description="A space, or a prefix of spaces.")
    act: Act | None = None
    user: str = ""
    token: int | None = Field(None, ge=1, le=LARGEST_ID)
    since: datetime | None = None
    until: UpperBound | None = None


class AuditEntryOut(Reply):
    id: int
    at: datetime
    user: str = Field(description="Who acted, or owns the token. Empty for the server's command line.")
    token_id: int | None
    token_name: str
    act: Act
    space: str = Field(description="A space or a prefix. Empty for all spaces.")
    what: str


class AuditPage(Reply):
    items: list[AuditEntryOut]
    next: str | None


@router.get("tokens", response=TokenPage, summary="List tokens, without their secrets")
def list_tokens(request: HttpRequest, asked: Query[Paged]) -> TokenPage:
    found, cursor = asked.page_of(access.tokens_for(grant_of(request)))
    return TokenPage(items=[TokenOut.of(*each) for each in credentials.with_last_use(found)], next=cursor)


@router.post("tokens", response=NewToken, summary="Make a narrower token")
def create_token(request: HttpRequest, response: HttpResponse, body: TokenIn) -> NewToken:
    grant = grant_of(request)
    made, secret = credentials.create_token(
        body.name,
        grant.prefix if body.prefix is None else body.prefix,
        body.read_only,
        erases=grant.erases if body.erase is None else body.erase,
        exports=grant.exports if body.export is None else body.export,
        admin=body.admin,
        expires_at=body.expires_at,
        by=grant,
    )
    response["Cache-Control"] = "no-store"
    return NewToken.of(made, token=secret)


@router.delete("tokens/{id}", response=TokenOut, summary="Revoke a narrower token, or this one")
def revoke_token(request: HttpRequest, id: int) -> TokenOut:
    [revoked] = credentials.with_last_use([credentials.revoke_token(id, grant_of(request))])
    return TokenOut.of(*revoked)


@router.get("audit", response=AuditPage, summary="Read the audit log")
def read_audit_log(request: HttpRequest, asked: Query[AuditListing]) -> dict[str, Any]:
    wanted = audit.AuditFilter(**asked.model_dump(exclude=set(Paged.model_fields)))
    found, cursor = asked.page_of(audit.matching(grant_of(request), wanted))
    return {"items": found, "next": cursor}
