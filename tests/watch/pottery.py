"""A small space to watch: each note, a question for it, and the words that answer."""

from memory.intake import inbox
from memory.intake.drafts import Draft
from memory.intake.promotion import promote
from memory.intake.remember import submit
from memory.models import Memory, Space
from memory.watch import journal
from memory.watch.results import results_of

FACTS = (
    (
        "For stoneware, the gas kiln in the back yard is fired to 1260 degrees and then left shut overnight.",
        "How hot is the gas kiln fired?",
        "1260 degrees",
    ),
    (
        "The studio's clay is delivered by Marlow Minerals on the first Tuesday of every second month.",
        "Who delivers the clay?",
        "Marlow Minerals",
    ),
    (
        "The spare key to the glaze cupboard hangs behind the calendar in the little office upstairs.",
        "Where is the spare key to the glaze cupboard?",
        "behind the calendar",
    ),
    (
        "Evening classes for beginners take at most nine people, because there are only so many wheels.",
        "How many people can join the evening class?",
        "nine people",
    ),
)


def store_notes(texts, space="s", **fields):
    submit(space, [Draft(text, **fields) for text in texts], lane="chat", writer="test")
    row = Space.objects.get(name=space)
    while entries := inbox.claim(row):
        promote(row, entries)


def memory_with(words):
    return Memory.objects.get(text__contains=words)


def marks(run):
    return [result.mark for result in results_of(run).values()]


def run_now(watch, **options):
    watch.refresh_from_db()
    return journal.run(watch, by="test", **options)
