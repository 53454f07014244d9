"""The sidebar: which pages there are, and which of them is open."""

from dataclasses import dataclass

from django.http import Http404, HttpRequest

from console.pages.handling import link
from memory.browse import spaces
from memory.models.spaces import Space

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
    "entities": "Entities",
    "conversations": "Conversations",
    "playground": "Playground",
    "watch": "Watch",
}
MANAGE = {"spaces": "Spaces", "tokens": "Tokens", "upload": "Import", "connect": "Connect an agent"}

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
    space = spaces.named(name)
    if space is None:
        raise Http404(f"There is no space named “{name}”.")
    choose_space(request, space)
    return space


def last_space(request: HttpRequest) -> Space | None:
    return spaces.named(request.session.get(SESSION_KEY, "")) or spaces.busiest()


def choose_space(request: HttpRequest, space: Space) -> None:
    # Only on a change: saving the session is a write, and would queue behind a flush.
    if request.session.get(SESSION_KEY) != space.name:
        request.session[SESSION_KEY] = space.name
