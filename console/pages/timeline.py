"""A space's episodes as a timeline."""

from itertools import groupby

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from console.pages.handling import ListForm, page, page_of, parsed
from console.pages.navigation import current_space
from memory.browse import episodes
from memory.episodes.lines import lines_of


@page
def timeline(request: HttpRequest) -> HttpResponse:
    space, given = current_space(request), parsed(ListForm, request.GET)
    context: dict[str, object] = {"space": space, "given": given}
    if space:
        shown = page_of(episodes.timeline(space, search=given["q"]), given["page"])
        days = [
            (day, [(episode, lines_of(episode.text)) for episode in of_day])
            for day, of_day in groupby(shown.rows, lambda episode: timezone.localdate(episode.at))
        ]
        context |= {"page": shown, "days": days}
    return render(request, "conversations/timeline.html", context)
