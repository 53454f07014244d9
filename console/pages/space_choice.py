"""Which space a page is about."""

from django.http import Http404, HttpRequest

from memory.browse import spaces
from memory.models.spaces import Space

SESSION_KEY = "space"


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
