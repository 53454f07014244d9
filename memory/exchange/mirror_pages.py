"""Lays a space's notes, facts and episodes out as Markdown: daily logs, topic files and a routing table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from memory.formats.records import digest
from memory.index.common_words import ENGLISH, OTHER_LANGUAGES

ROUTING_LINES = 80
PAGE_ENTRIES = 500

_COMMON_WORDS = ENGLISH | OTHER_LANGUAGES
_PINNED_SHOWN = 10
_DAYS_SHOWN = 7
_HINT_WORDS = 6
_PINNED_CHARACTERS = 200
_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|(?<=\])\(|(?<=\])\[|\\(?=[<(\[])")


@dataclass(frozen=True)
class Entry:
    id: int
    text: str
    kind: str
    topic: str
    day: date
    pinned: bool


def pages(space_name: str, entries: list[Entry]) -> dict[str, str]:
    """Each file's text by its path. `entries` come oldest first, so new ones change the last page only."""
    by_day: dict[date, list[Entry]] = defaultdict(list)
    by_topic: dict[str, list[Entry]] = defaultdict(list)
    episodes = [entry for entry in entries if entry.kind == "episode"]
    entries = [entry for entry in entries if entry.kind != "episode"]
    for entry in entries:
        by_day[entry.day].append(entry)
        by_topic[_slug(entry.topic)].append(entry)
    files = {
        f"daily/{day}.md": _page(str(day), (_bullet(entry, _inline(entry.topic)) for entry in of_day))
        for day, of_day in by_day.items()
    }
    routes: list[str] = []
    spread = Counter(word for of_topic in by_topic.values() for word in _words(of_topic))
    for slug, of_topic in sorted(by_topic.items(), key=lambda pair: (-len(pair[1]), pair[0])):
        title = _inline(of_topic[0].topic)
        paths = []
        for number, start in enumerate(range(0, len(of_topic), PAGE_ENTRIES), start=1):
            paths.append(f"topics/{slug}.md" if number == 1 else f"topics/{slug}.{number}.md")
            on_page = of_topic[start : start + PAGE_ENTRIES]
            files[paths[-1]] = _page(title, (_bullet(entry, str(entry.day)) for entry in on_page))
        routes.append(_route(title, paths, of_topic, spread))
    months = groupby(episodes, lambda episode: f"{episode.day:%Y-%m}")
    timeline = {
        f"episodes/{month}.md": _page(
            f"Episodes of {month}", (_bullet(each, str(each.day)) for each in of_month)
        )
        for month, of_month in months
    }
    days = sorted(by_day, reverse=True)
    return files | timeline | _routing(space_name, entries, routes, days, max(timeline, default=""))


def without_entries(text: str, memory_ids: Iterable[int]) -> str:
    """A page without the lines of these memories, whatever else has been done to it."""
    marks = {f"<!-- #{memory_id} -->" for memory_id in memory_ids}
    kept = (line for line in text.split("\n") if marks.isdisjoint(re.findall(r"<!-- #\d+ -->", line)))
    return "\n".join(kept)


def ids_in(text: str) -> list[int]:
    return [int(found) for found in re.findall(r"<!-- #(\d{1,18}) -->", text)]


def _routing(
    space_name: str, entries: list[Entry], routes: list[str], days: list[date], episodes: str
) -> dict[str, str]:
    pinned = [entry for entry in reversed(entries) if entry.pinned]
    opening = [
        f"# Memory of {_inline(space_name)}",
        "",
        f"Notes and facts: {len(entries):,}. Open the file that fits the question.",
        "To add one, append a line to `_inbox.md`.",
    ]
    files = {}
    if pinned:
        opening += [
            "",
            "## Pinned",
            "",
            *(_bullet(e, str(e.day), _PINNED_CHARACTERS) for e in pinned[:_PINNED_SHOWN]),
        ]
        if len(pinned) > _PINNED_SHOWN:
            files["PINNED.md"] = _page("Pinned", (_bullet(entry, str(entry.day)) for entry in pinned))
            opening.append(f"- All {len(pinned):,} are in [PINNED.md](PINNED.md).")
    closing = ["", "## Recent days", "", *(f"- [{day}](daily/{day}.md)" for day in days[:_DAYS_SHOWN])]
    if len(days) > _DAYS_SHOWN:
        closing.append(f"- Earlier days, back to {days[-1]}, are in `daily/`.")
    if episodes:
        closing += [
            "",
            f"What each conversation did is in `episodes/`, the latest in [{episodes}]({episodes}).",
        ]
    table = ["| topic | memories | about |", "|---|---|---|"]
    opening += ["", "## Topics", "", *table]
    # The file's first line is its seal.
    room = ROUTING_LINES - 1 - len(opening) - len(closing)
    if len(routes) > room:
        files["TOPICS.md"] = _page("Topics", [*table, *routes])
        routes = [*routes[: room - 1], f"| [All {len(routes):,} topics](TOPICS.md) | | |"]
    return files | {"MEMORY.md": "\n".join([*opening, *routes, *closing]) + "\n"}


def _route(title: str, paths: list[str], entries: list[Entry], spread: Counter[str]) -> str:
    counts = _words(entries)
    hints = sorted(counts, key=lambda word: (-counts[word] / spread[word] ** 2, word))[:_HINT_WORDS]
    label = re.sub(r"[\[\]|\\]", " ", title).replace("<", "&lt;")
    later = f", pages 2 to [{len(paths)}]({paths[-1]})" if len(paths) > 1 else ""
    return f"| [{label}]({paths[0]}){later} | {len(entries):,} | {', '.join(hints)} |"


def _words(entries: list[Entry]) -> Counter[str]:
    found = (re.findall(r"\b[^\W\d_]{4,24}\b", entry.text.lower()) for entry in entries[-PAGE_ENTRIES:])
    return Counter(word for words in found for word in set(words) if word not in _COMMON_WORDS)


def _page(title: str, lines: Iterable[str]) -> str:
    return "\n".join([f"# {title}", "", *lines]) + "\n"


def _bullet(entry: Entry, label: str, length: int | None = None) -> str:
    text = entry.text if length is None or len(entry.text) <= length else f"{entry.text[:length]}…"
    extracted = ", extracted" if entry.kind == "fact" else ""
    return f"- ({label}{extracted}) {_inline(text)} <!-- #{entry.id} -->"


def _inline(text: str) -> str:
    """On one line, and unable to become a heading, link, image, tag or comment."""
    return _MARKUP.sub(lambda found: f"\\{found[0]}", " ".join(text.split())).replace("<!--", "<\\!--")


def _slug(topic: str) -> str:
    slug = re.sub(r"[\W_]+", "-", topic.casefold()).strip("-")[:48].strip("-")
    return slug or digest(topic)[:8]
