"""The files of Anthropic's memory tool."""

from typing import Literal

from django.http import HttpRequest
from ninja import Router
from pydantic import Field

from console.api.base import Body, Reply, grant_of
from console.api.intake import IDEMPOTENCY_KEY
from memory import access
from memory.intake import tool_files
from memory.predicates.tool_files import ROOT

router = Router(tags=["files"])


class FileCommandIn(Body):
    """Beside `space` and `lane`, the tool's input as the model gave it."""

    space: str
    lane: str
    command: Literal["create", "str_replace", "insert", "delete", "rename"]
    path: str | None = None
    file_text: str | None = None
    old_str: str | None = None
    new_str: str | None = None
    insert_line: int | None = None
    insert_text: str | None = None
    old_path: str | None = None
    new_path: str | None = None


class FileChangedOut(Reply):
    text: str | None = Field(description="After `str_replace`, the whole file.")
    line: int | None = Field(description="After `str_replace`, the line at which the change begins.")


class FileEntryOut(Reply):
    path: str
    size: int
    folder: bool


class FileOut(Reply):
    path: str
    size: int = Field(description="In bytes. A folder's is that of all its files.")
    text: str | None = Field(description="Null for a folder.")
    entries: list[FileEntryOut] = Field(description="What a folder holds, at any depth.")


@router.get("files", response=FileOut, summary="Read a file or list a folder")
def view_file(request: HttpRequest, space: str, path: str = ROOT) -> tool_files.Viewed:
    return tool_files.view(access.space_or_none(grant_of(request), space), path)


@router.post("files", response=FileChangedOut, summary="Create, edit, delete or rename a file")
def change_file(
    request: HttpRequest, body: FileCommandIn, key: str | None = IDEMPOTENCY_KEY
) -> tool_files.Changed:
    space = access.allowed_name(grant_of(request), body.space, write=True)
    command = tool_files.Command(**body.model_dump(exclude={"space", "lane"}))
    return tool_files.change(space, command, lane=body.lane, key=key)
