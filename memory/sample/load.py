"""Loads the sample through the real intake and recall, and removes it. A load that was cut short goes on."""

import time
from datetime import datetime, timedelta
from enum import Enum

from django.utils import timezone

from memory import spaces
from memory.db import writing
from memory.embedding import embedder
from memory.index import backlog
from memory.intake import inbox
from memory.intake.capture import capture
from memory.intake.changes import backdate
from memory.intake.erasure import erase_space
from memory.intake.promotion import POLL_SECONDS, drain
from memory.intake.remember import submit
from memory.models import DefinedProfile, Memory, Purge, SampleMark, Space, TurnReceipt
from memory.recall import defined_profiles, profiles
from memory.recall.request import RecallRequest
from memory.recall.turn import recall
from memory.receipts import feedback
from memory.receipts.replies import judge_replies
from memory.sample import SPACE, script
from memory.sample.mark import sample_space
from memory.watch import baseline, journal, questions, switch

WRITER = "sample"
WAIT_SECONDS = 300
# By days ago, the watch's budget. One day it is far too small, so that the history shows a regression.
WATCH_WEEK = {6: None, 4: None, 3: 250, 2: None, 0: None}


class Loaded(Enum):
    NOW = f"The sample is in the space {SPACE!r}. `holdfast sample remove` takes it away."
    BEFORE = "The sample is loaded already."
    REMOVED = "The sample was removed. `holdfast sample load` brings it back."
    NAME_TAKEN = f"The sample was not loaded: the space {SPACE!r} is one of your own."
    UNFINISHED = "The sample is not whole yet: some of it waits. `holdfast sample load` finishes it."


def load(*, even_if_removed: bool = False) -> Loaded:
    mark = SampleMark.objects.first()
    space = sample_space()
    if mark and space and mark.complete:
        return Loaded.BEFORE
    if mark and not space and not even_if_removed:
        return Loaded.REMOVED
    if not (mark and space):
        # A purge goes by the space's name, and would blank the new receipts.
        if Purge.objects.filter(space_name=SPACE).exists():
            return Loaded.UNFINISHED
        with writing():
            if Space.objects.filter(name=spaces.current_name(SPACE)).exists():
                return Loaded.NAME_TAKEN
            space = spaces.lock_for_write(SPACE)
            SampleMark.objects.all().delete()
            mark = SampleMark.objects.create(space_uid=space.uid, began_at=timezone.now())

    _write_memories(mark.began_at)
    if not _promote_all(space):
        return Loaded.UNFINISHED
    backdate(space, script.LABEL)
    _play_turns(mark.began_at)
    _define_profile()
    _set_watch(space, mark.began_at)
    with writing():
        SampleMark.objects.filter(pk=mark.pk).update(complete=True)
    return Loaded.NOW


def _write_memories(now: datetime) -> None:
    # As bulk, which a language model reads only when the operator asks for history.
    with writing():
        for lane, drafts in script.notes(now):
            submit(SPACE, drafts, lane=lane, writer=WRITER, bulk=True)
        answered = (turn for turn in script.turns(now) if turn.reply)
        talks = [script.StagedConversation(turn.conversation, turn.lane, turn.messages) for turn in answered]
        for talk in (*script.conversations(now), *talks):
            capture(
                SPACE,
                talk.name,
                talk.messages,
                lane=talk.lane,
                metadata=script.LABEL,
                writer=WRITER,
                bulk=True,
            )


def _promote_all(space: Space) -> bool:
    """Beside any workers. Not `flush`, which would also ask for extraction."""
    owed = inbox.owed().filter(space=space, writer=WRITER)
    drain(space, owed, WAIT_SECONDS)
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline and (batch := backlog.next_batch(backlog.awaiting_vectors(space))):
        if (model := embedder.current()) and not backlog.embed(space.id, batch, model):
            time.sleep(POLL_SECONDS)
    return not (owed.exists() or backlog.awaiting_vectors(space).exists())


def _play_turns(now: datetime) -> None:
    week = script.turns(now)
    receipts = TurnReceipt.objects.filter(space__in={turn.space for turn in week}, created_at__lte=now)
    played = set(receipts.values_list("lane", "created_at"))
    for turn in week:
        if (turn.lane, turn.at) not in played:
            _play(turn)
    while judge_replies():
        pass


def _play(turn: script.StagedTurn) -> None:
    request = RecallRequest(
        turn.space, turn.query, conversation=turn.conversation, as_of=turn.at, now=turn.at
    )
    recalled = recall(profiles.LIVE, request, lane=turn.lane)
    if turn.verdict and (given := recalled.packed.packed_ids):
        memory = None if turn.always else Memory.objects.get(id=given[0])
        feedback.give(recalled.receipt_id, turn.verdict, memory, turn.note)


def _define_profile() -> None:
    numbers = {name: getattr(profiles.LIVE, name) for name in defined_profiles.LARGEST} | {"price": 0.6}
    lean = DefinedProfile(prefix=SPACE, name=script.PROFILE, base=profiles.LIVE.name, budget=1_000, **numbers)
    defined_profiles.save(lean)


def _set_watch(space: Space, now: datetime) -> None:
    questions.add(space, script.questions())
    # Off meanwhile, so that no worker runs it at the staged budget.
    switch.switch_off(space)
    watch = switch.watch_of(space)
    done = watch.runs.filter(by=WRITER).count()
    for days_ago, budget in list(WATCH_WEEK.items())[done:]:
        watch.budget = budget
        run = journal.run(watch, by=WRITER, now=now - timedelta(days=days_ago))
        if not journal.baseline_of(watch, run.profile) and not baseline.objection_to(run):
            baseline.accept(watch, run.id, by=WRITER)
    switch.switch_on(space)


def remove() -> bool:
    """False if there was no sample. Its purge is then owed. Its mark stays, so that `load` knows it to be unwanted."""
    space = sample_space()
    if space is None:
        return False
    erase_space(space)
    return True
