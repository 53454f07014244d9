"""The sidebar: which pages there are, which of them is open, and which space they show."""

from dataclasses import dataclass

from django.http import Http404, HttpRequest

from console.api.base import grant_of
from console.pages.handling import link
from memory.access import space_or_none
from memory.browse import spaces
from memory.errors import Forbidden, Invalid
from memory.models import Space

EVERYWHERE = {
    "overview": "Overview",
    "lanes": "Lanes",
    "receipts": "Receipts",
    "pipeline": "Pipeline",
    "brief": "Morning brief",
}
IN_SPACE = {
    "map": "Map",
    "memories": "Memories",
    "standing": "Standing",
    "entities": "Entities",
    "conversations": "Conversations",
    "playground": "Playground",
    "watch": "Watch",
    "forget": "Forget",
}
MANAGE = {"spaces": "Spaces", "tokens": "Tokens", "upload": "Import", "connect": "Connect an agent"}
OPERATORS_ONLY = ("brief", "tokens")

SESSION_KEY = "space"


@dataclass(frozen=True)
class NavLink:
    name: str
    label: str
    url: str
    current: bool


def sidebar(request: HttpRequest) -> dict[str, object]:
    space = last_space(request)
    section = request.path_info.strip("/").partition("/")[0] or "overview"

    def links(pages: dict[str, str], space_name: str | None = None) -> list[NavLink]:
        return [
            NavLink(name, label, link(name, space=space_name), current=name == section)
            for name, label in pages.items()
            if name not in OPERATORS_ONLY or grant_of(request).covers_all
        ]

    return {
        "space": space,
        "everywhere": links(EVERYWHERE),
        "in_space": links(IN_SPACE, space.name if space else None),
        "manage": links(MANAGE),
        "picker_page": section if section in IN_SPACE else "map",
    }


def current_space(request: HttpRequest) -> Space | None:
    """The space in `?space=`, else the one last looked at. None only while there is no space at all."""
    name = request.GET.get("space") or request.POST.get("space")
    if not name:
        return last_space(request)
    space = named_space(request, name)
    choose_space(request, space)
    return space


def last_space(request: HttpRequest) -> Space | None:
    remembered = visible_space(request, request.session.get(SESSION_KEY, ""))
    return remembered or spaces.matching(grant_of(request)).first()


def named_space(request: HttpRequest, name: str) -> Space:
    if space := visible_space(request, name):
        return space
    raise Http404(f"There is no space named “{name}”.")


def visible_space(request: HttpRequest, name: str) -> Space | None:
    """On a page, a name that is malformed or outside the grant is just another that does not exist."""
    try:
        return space_or_none(grant_of(request), name)
    except (Forbidden, Invalid):
        return None


def choose_space(request: HttpRequest, space: Space) -> None:
    # Only on a change: saving the session is a write, and would queue behind a flush.
    if request.session.get(SESSION_KEY) != space.name:
        request.session[SESSION_KEY] = space.name
