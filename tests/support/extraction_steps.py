"""The steps that these tests are told in."""

from datetime import datetime

from memory.extraction import jobs, ledger
from memory.graph import building
from memory.intake import jobs as intake_jobs
from memory.intake.capture import Incoming, capture
from memory.intake.drafts import Draft
from memory.intake.remember import remember
from memory.models import Memory, Space
from tests.support.anthropic_standin import asks_for, prompt_of, says

SPACE = "home"


def say(*texts, conversation="talk", space=SPACE, role="user", at=None, name="", **options):
    moment = at and datetime.fromisoformat(at)
    count = Space.objects.filter(name=space, conversation__name=conversation).values_list(
        "conversation__message_count", flat=True
    )
    first = count.first() or 0
    messages = [Incoming(role, text, f"m{n}", name, moment) for n, text in enumerate(texts, first)]
    capture(space, conversation, messages, lane="chat", **options)


def note(text, space=SPACE, **fields):
    return Memory.objects.get(id=remember(space, Draft(text, **fields), lane="chat").id)


def home():
    return Space.objects.get(name=SPACE)


def drain(job):
    for _ in range(300):
        if not job():
            return
    raise AssertionError(f"{job.__name__} never came to rest")


def work():
    """What the workers do when left alone."""
    for job in (intake_jobs.flush_inboxes, jobs.extract, intake_jobs.flush_inboxes, building.catch_up_spaces):
        drain(job)


def flush():
    for space in Space.objects.order_by("id"):
        ledger.request_flush(space)
    work()


def answer(*changes):
    return says({"changes": list(changes)})


def facts(space=SPACE, state="current"):
    found = Memory.objects.filter(space__name=space, kind="fact", state=state)
    return list(found.order_by("id").values_list("text", flat=True))


def windows(standin):
    """The texts of each extraction request."""
    asked = [prompt_of(request) for request in standin.requests if asks_for(request) == "changes"]
    return [[message["text"] for message in prompt["messages"]] for prompt in asked]
