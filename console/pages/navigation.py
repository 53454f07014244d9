"""The sidebar: which pages there are, and which of them is open."""

from dataclasses import dataclass

from django.http import HttpRequest

from console.pages.links import link
from console.pages.space_choice import last_space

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
