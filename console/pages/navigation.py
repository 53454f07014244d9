"""The sidebar and the tabs: which pages there are, which of them is open, and which space they show."""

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
    "profiles": "Profiles",
    "watch": "Watch",
    "tidy": "Tidy",
    "forget": "Forget",
}
MANAGE = {
    "spaces": "Spaces",
    "upload": "Import",
    "tokens": "Tokens",
    "users": "Users",
    "audit": "Audit log",
    "connect": "Connect an agent",
}
# These have no entry in the sidebar. Each is a tab beside the page that it names.
TAB_OF = {
    "standing": "memories",
    "entities": "memories",
    "tidy": "memories",
    "forget": "memories",
    "profiles": "playground",
    "users": "tokens",
    "audit": "tokens",
}
GROUP_LABELS = {"tokens": "Access"}
OPERATORS_ONLY = ("brief",)
ADMINS_ONLY = ("tokens", "users", "audit")

SESSION_KEY = "space"


@dataclass(frozen=True)
class NavLink:
    name: str
    label: str
    url: str
    current: bool


def sidebar(request: HttpRequest) -> dict[str, object]:
    space, section = last_space(request), _section(request)

    def entries(pages: dict[str, str], space_name: str | None = None) -> list[NavLink]:
        return [
            NavLink(
                name, GROUP_LABELS.get(name, label), link(name, space=space_name), name == _group(section)
            )
            for name, label in pages.items()
            if name not in TAB_OF and _may_open(request, name)
        ]

    return {
        "space": space,
        "grant": grant_of(request),
        "everywhere": entries(EVERYWHERE),
        "in_space": entries(IN_SPACE, space.name if space else None),
        "manage": entries(MANAGE),
        "picker_page": section if section in IN_SPACE else "map",
    }


def tabs(request: HttpRequest) -> list[NavLink]:
    """The pages of the open page's group. None for a page that stands alone, or that shows one thing of a list."""
    section, pages = _section(request), EVERYWHERE | IN_SPACE | MANAGE
    names = [name for name in pages if _group(name) == _group(section) and _may_open(request, name)]
    if len(names) < 2 or any(step.isdecimal() for step in request.path_info.split("/")[:3]):
        return []
    space = last_space(request) if section in IN_SPACE else None
    return [
        NavLink(name, pages[name], link(name, space=space and space.name), name == section) for name in names
    ]


def _section(request: HttpRequest) -> str:
    return request.path_info.strip("/").partition("/")[0] or "overview"


def _group(name: str) -> str:
    return TAB_OF.get(name, name)


def _may_open(request: HttpRequest, name: str) -> bool:
    grant = grant_of(request)
    return (name not in OPERATORS_ONLY or grant.covers_all) and (name not in ADMINS_ONLY or grant.admin)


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
