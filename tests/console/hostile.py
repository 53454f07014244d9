"""A store in which every name and text tries to be markup."""

from console.pages.handling import link
from memory import users
from memory.access import OPERATOR
from memory.credentials import create_token
from memory.graph.building import catch_up_spaces
from memory.intake.drafts import Draft
from memory.intake.remember import submit
from memory.models import Conversation, Entity, Role, Space
from memory.spaces import configure
from memory.watch import questions
from tests.console.turns import add_turns

NAME = '"><b id=pwned>x'
LANE = "<a href='//x'>y</a>"
TEXT = "The kiln <script>window.pwned=1</script> fires <img id=pwned src=x> at dawn " + "long" * 40


def fill(api):
    """The address of every page, each with that text on it."""
    memory = api.remember(TEXT, space=NAME, lane=LANE, category=NAME)["id"]
    about = {
        "entities": [{"name": NAME, "kind": NAME}, {"name": "Kiln", "kind": "app"}],
        "relations": [{"subject": NAME, "relation": NAME, "object": "Kiln"}],
    }
    submit(NAME, [Draft(text=f"{NAME} looks after the Kiln.", about=about)], lane=LANE, writer=LANE)
    api.capture(
        {"role": "assistant", "name": NAME, "content": f"Good morning. {TEXT}"},
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "t", "name": NAME, "input": {NAME: TEXT}}],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": TEXT}]},
        "ok",
        space=NAME,
        lane=LANE,
        conversation=NAME,
    )
    api.flush(NAME)
    catch_up_spaces()
    receipt = api.recall(TEXT, space=NAME, lane=NAME, filter={"category": [NAME, ""]})["receipt"]
    add_turns(LANE, 50, "unknown_space", space=f"{NAME}2", query=TEXT)
    questions.add(Space.objects.get(), [questions.Wanted(TEXT, text=NAME)])
    create_token(NAME, prefix=NAME)
    invited, _ = users.invite(OPERATOR, "ana", Role.VIEWER, NAME)
    configure(NAME, daily_ceiling=2048)
    return [
        link("overview"),
        link("lanes"),
        link("receipts", q="<script>"),
        link("receipt", receipt, why=memory),
        link("playground", space=NAME, query=TEXT),
        link("pipeline", space=NAME),
        link("conversations", space=NAME, q="<img"),
        link("conversation", Conversation.objects.get().id, q="<script>"),
        link("memories", space=NAME, q="<script>"),
        link("memory", memory),
        link("entities", space=NAME),
        link("entity", Entity.objects.exclude(name="Kiln").get().id),
        link("map", space=NAME, view="table", receipt=receipt),
        link("watch", space=NAME),
        link("forget", space=NAME, about="<script>"),
        link("brief"),
        link("spaces"),
        link("space", Space.objects.get().id),
        link("tokens"),
        link("users"),
        link("user", invited.id),
        link("audit"),
        link("memories", space=f"{NAME}?"),
    ]
