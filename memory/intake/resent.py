"""Which messages of a request without ids are history that the conversation already holds.

Callers resend everything, or a sliding window, and may have edited or regenerated some of it. The request is
matched with the stored messages by the runs that they share. Each stored message accounts for one of the
request's at most, so words that were really said again are kept.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from memory.models import Conversation, Message

INSTRUCTING_ROLES = ("system", "developer")
# A prompt and its reply can be said again word for word. A longer run is history.
EXCHANGE = 2
# Stored messages that are read at each place, beyond twice the request's: room for replies since regenerated.
SLACK = 20
# Of the places where the same words stand, so many are tried at each end. It keeps the matching linear.
PLACES_TRIED = 8


class Said(NamedTuple):
    digest: str
    at: datetime | None


class _Run(NamedTuple):
    sent: int
    stored: int
    size: int


def resent_rows(conversation: Conversation, rows: list[Message]) -> set[int]:
    """The indexes of the rows that were sent before."""
    # A system prompt may change from call to call, so it has no say in whether the rest was sent before.
    turns = [index for index, row in enumerate(rows) if row.role not in INSTRUCTING_ROLES]
    sent = [Said(rows[index].digest, rows[index].at) for index in turns]
    stored = _stored_near(conversation, sent) if sent else []
    resent = {turns[index] for index in overlap(stored, sent)}
    if resent or not stored:
        prompts = {row.digest for row in rows if row.role in INSTRUCTING_ROLES}
        known = {digest for digest in prompts if conversation.messages.filter(digest=digest).exists()}
        resent.update(index for index, row in enumerate(rows) if row.digest in known)
    return resent


def overlap(stored: Sequence[Said], sent: Sequence[Said]) -> set[int]:
    """The indexes in `sent` of the messages that `stored` holds."""
    if not (stored and sent):
        return set()
    matcher = _Matcher(stored, sent)
    runs = matcher.shared_runs()
    telling = [run for run in runs if _shows_history(run, len(stored), len(sent))]
    anchor = max(telling, key=lambda run: run.size, default=None) or matcher.shared_opening()
    if anchor is None:
        return set()
    # What follows the anchor in the request cannot have been said before it.
    kept = [run for run in runs if run.sent < anchor.sent or run.stored > anchor.stored]
    return matcher.with_single_messages([anchor, *kept], anchor)


def _shows_history(run: _Run, stored: int, sent: int) -> bool:
    from_the_start = run.sent == run.stored == 0
    # All but the last stored message will do: that may be the reply which the request replaces.
    leads_on = run.stored + run.size >= stored - 1 and run.size < sent
    return from_the_start or leads_on or run.size > EXCHANGE


def _stored_near(conversation: Conversation, sent: list[Said]) -> list[Said]:
    """The conversation's start, its end, and the place where the request begins: no more than the request needs."""
    reach = 2 * len(sent) + SLACK
    turns = conversation.messages.exclude(role__in=INSTRUCTING_ROLES).order_by("position")
    columns = turns.values_list("position", "digest", "at")
    found = set(columns.reverse()[:reach])
    if len(found) == reach:
        found.update(columns[:reach])
        if len(sent) > EXCHANGE:
            places = conversation.messages.order_by("-position").values_list("position", flat=True)
            # Two, since a prompt such as "go on" stands in many places.
            starts = {places.filter(digest=said.digest).first() for said in sent[:EXCHANGE]}
            for start in starts - {None, *(position for position, _, _ in found)}:
                found.update(columns.filter(position__gte=(start or 0) - EXCHANGE)[:reach])
    return [Said(digest, at) for _, digest, at in sorted(found)]


class _Matcher:
    def __init__(self, stored: Sequence[Said], sent: Sequence[Said]) -> None:
        self._stored, self._sent = stored, sent
        # By a message, with its time and without, and by the same with the digest of the next.
        self._places: dict[tuple[Said, str], list[int]] = defaultdict(list)
        for place, said in enumerate(stored):
            for following in ("", *(each.digest for each in stored[place + 1 : place + 2])):
                for key in {said, Said(said.digest, None)}:
                    self._places[key, following].append(place)

    def shared_runs(self) -> list[_Run]:
        """Of two messages or more, in the request's order."""
        runs: list[_Run] = []
        used: set[int] = set()
        index = 0
        while index < len(self._sent) - 1:
            places = self._places_of(index, self._sent[index + 1].digest)
            found = (_Run(index, place, self._length(index, place, used)) for place in places)
            run = max((run for run in found if run.size > 1), key=self._likelihood, default=None)
            if run:
                runs.append(run)
                used.update(range(run.stored, run.stored + run.size))
            index += run.size if run else 1
        return runs

    def shared_opening(self) -> _Run | None:
        """One of the request's first messages, where that alone shows it to be history."""
        last = len(self._stored) - 1
        if len(self._sent) > 1 and self._is_same(0, last):
            return _Run(0, last, 1)
        # A prompt and the reply that was regenerated for it.
        if len(self._sent) > EXCHANGE and self._is_same(1, last) and any(self._places_of(0)):
            return _Run(1, last, 1)
        # Only the opening line in common is the same prompt asked anew, as a scheduled lane does every day.
        if self._is_same(0, 0) and (len(self._sent) == 1 or any(self._places_of(1))):
            return _Run(0, 0, 1)
        return None

    def with_single_messages(self, runs: list[_Run], anchor: _Run) -> set[int]:
        """An edit or a regenerated reply is stored at the end, and so stands apart from its neighbours."""
        matched = {run.sent + step: run.stored + step for run in runs for step in range(run.size)}
        used, last_in_a_run = set(matched.values()), max(matched)
        for index in (index for index in range(len(self._sent)) if index not in matched):
            floor = anchor.stored if index > anchor.sent else -1
            in_its_place = matched[last_in_a_run] + index - last_in_a_run
            for place in reversed(self._places_of(index)):
                follows = place > matched.get(index - 1, len(self._stored))
                if (
                    place > floor
                    and place not in used
                    and (index < last_in_a_run or follows or place == in_its_place)
                ):
                    matched[index] = place
                    used.add(place)
                    break
        return set(matched)

    def _likelihood(self, run: _Run) -> tuple[int, int]:
        """History is mostly sent from the start or up to the end, which outweighs one chance match elsewhere."""
        at_an_edge = run.sent == run.stored == 0 or run.stored + run.size == len(self._stored)
        return run.size + at_an_edge, run.stored

    def _places_of(self, index: int, following: str = "") -> list[int]:
        places = self._places.get((self._sent[index], following), [])
        return places if len(places) <= 2 * PLACES_TRIED else places[:PLACES_TRIED] + places[-PLACES_TRIED:]

    def _length(self, index: int, place: int, used: set[int]) -> int:
        size, most = 0, min(len(self._sent) - index, len(self._stored) - place)
        while size < most and place + size not in used and self._is_same(index + size, place + size):
            size += 1
        return size

    def _is_same(self, index: int, place: int) -> bool:
        sent, stored = self._sent[index], self._stored[place]
        return sent.digest == stored.digest and sent.at in (None, stored.at)
