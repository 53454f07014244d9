"""Takes out of the watch what came from something that was erased."""

from collections.abc import Sequence

from django.db.models import Q

from memory.db import writing
from memory.models.inbox import Purge
from memory.models.memories import Memory, State
from memory.models.watch import Question, Watch
from memory.watch.results import latest_revision

BATCH = 500


def purge(erased: Purge) -> None:
    if erased.whole_space:
        with writing():
            Watch.objects.filter(space_id=erased.space_id).delete()
        return
    questions = Question.objects.filter(watch__space_id=erased.space_id)
    # A question from a turn repeats that turn's words, which may be the very ones that were erased.
    conversations = _conversations_of(erased.memory_ids) | {erased.conversation_name}
    from_erased_turn = Q(conversation__in=[name for name in conversations if name])
    orphans = [
        question.id
        for question in questions.select_related("memory")
        if latest_revision(question.memory).state == State.ERASED
    ]
    with writing():
        questions.filter(from_erased_turn | Q(id__in=orphans)).delete()


def _conversations_of(memory_ids: Sequence[int]) -> set[str | None]:
    names = Memory.objects.values_list("conversation__name", flat=True).distinct()
    batches = (memory_ids[start : start + BATCH] for start in range(0, len(memory_ids), BATCH))
    return {name for batch in batches for name in names.filter(id__in=batch)}
