"""A flush that a caller asks for. It goes in short steps, so that a server holds no thread while it waits."""

import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial

from memory.embedding import embedder
from memory.episodes.jobs import write_next_owed
from memory.exchange import dropbox
from memory.extraction import ledger
from memory.forgetting.requests import follow_requests
from memory.index import backlog
from memory.intake import inbox
from memory.intake.promotion import POLL_SECONDS, promote
from memory.jobs import wake
from memory.models import Purge, Space
from memory.purge import purge_owed

# Bulk work is the workers'. If they have done none of it for this long, they may be down.
PATIENCE_SECONDS = 8.0
# A wait is looked at again after this share of its length so far.
PAUSE_SHARE = 0.05
LONGEST_PAUSE = 1.0


@dataclass(frozen=True)
class Left:
    # What can be done now, and what waits for a cause.
    pending: int
    deferred: int


def flush(name: str, *, wait: bool, timeout: float) -> Left:
    """With `wait`, work beside the workers until what was owed at the call is done, or the time is up."""
    steps = flush_in_steps(name, timeout if wait else 0, patience=0)
    try:
        while True:
            time.sleep(next(steps))
    except StopIteration as end:
        left: Left = end.value
        return left


def flush_in_steps(name: str, seconds: float, patience: float) -> Generator[float, None, Left]:
    """Yields the seconds to pause before the next step, which any thread may take."""
    clock = _Clock(seconds)
    left = Left(0, 0)
    if space := Space.objects.filter(name=name).first():
        left = yield from _SpaceFlush(space, clock, patience).steps()
    owed_purges = Purge.objects.filter(space_name=name)
    purges = Purge.objects.filter(id__in=list(owed_purges.values_list("id", flat=True)))
    workers_until = time.monotonic() + patience
    while clock.seconds_left and purges.exists():
        if time.monotonic() >= workers_until:
            purge_owed()
        yield clock.pause()
    return Left(left.pending + owed_purges.count(), left.deferred)


class _Clock:
    def __init__(self, seconds: float) -> None:
        self._started, self._seconds = time.monotonic(), seconds

    @property
    def seconds_left(self) -> float:
        return max(self._started + self._seconds - time.monotonic(), 0)

    def pause(self) -> float:
        by_length = max(PAUSE_SHARE * (time.monotonic() - self._started), POLL_SECONDS)
        return min(by_length, LONGEST_PAUSE, self.seconds_left)


class _SpaceFlush:
    def __init__(self, space: Space, clock: _Clock, patience: float) -> None:
        self.space, self.clock, self.patience = space, clock, patience
        self.owed = inbox.owed().filter(space=space)
        self._others_worked_at = time.monotonic()

    def steps(self) -> Generator[float, None, Left]:
        dropbox.take_in(self.space)
        inbox.reconsider(self.space)
        ticket = ledger.request_flush(self.space)
        wake("flush")
        wake("extract")
        yield from self._promote()
        while self.clock.seconds_left and ledger.owed(self.space, ticket)[0]:
            yield self.clock.pause()
        yield from self._promote()  # The facts that extraction has just submitted.
        yield from self._embed()
        while self.clock.seconds_left and follow_requests(self.space):
            yield 0
        while self.clock.seconds_left and write_next_owed(self.space):
            yield 0
        # In this order, which is the one in which they hand work on.
        pending, deferred = ledger.owed(self.space)
        entries = inbox.backlog(self.owed)
        pending += entries.pending + backlog.awaiting_vectors(self.space).count()
        return Left(pending, deferred + entries.deferred)

    def _promote(self) -> Iterator[float]:
        last = inbox.last_id()
        while self.clock.seconds_left and self._look_again():
            if entries := inbox.claim(self.space, up_to=last, bulk=self._is_alone):
                yield self._do(partial(promote, self.space, entries))
            elif inbox.backlog(self.owed.filter(id__lte=last)).pending:
                yield self.clock.pause()
            else:
                return

    def _embed(self) -> Iterator[float]:
        promoted = self.space.generation if self._look_again() else -1
        while self.clock.seconds_left and self._look_again() and (model := embedder.current()):
            awaiting = backlog.awaiting_vectors(self.space).filter(changed__lte=promoted)
            if not awaiting.exists():
                return
            if self._is_alone:
                pause = self._do(partial(backlog.embed, self.space.id, backlog.next_batch(awaiting), model))
                # Workers that were only slow must get a chance to take it back.
                yield max(pause, min(self.patience, LONGEST_PAUSE, self.clock.seconds_left))
            else:
                yield self.clock.pause()

    @property
    def _is_alone(self) -> bool:
        return time.monotonic() - self._others_worked_at >= self.patience

    def _do(self, work: Callable[[], bool | None]) -> float:
        """One batch, which raises the generation by one at most. It returns False if another has taken it."""
        was_taken = work() is False
        self._look_again(own_changes=not was_taken)
        return self.clock.pause() if was_taken else 0

    def _look_again(self, own_changes: int = 0) -> bool:
        """False if the space is gone."""
        current = Space.objects.filter(id=self.space.id).first()
        if current and current.generation > self.space.generation + own_changes:
            self._others_worked_at = time.monotonic()
        self.space = current or self.space
        return current is not None
