"""Good requests for every address of the console, sent with grants that must not get them through."""

import ast
import re
from datetime import timedelta
from urllib.parse import parse_qsl

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from memory import jobs, spaces, users
from memory.access import OPERATOR, tokens_for
from memory.credentials import create_token
from memory.exchange import uploads
from memory.extraction import enrolment
from memory.graph import building
from memory.health import alerts, brief
from memory.health.findings import findings
from memory.llm import pauses
from memory.map.jobs import ask_for
from memory.models import (
    BulkChange,
    Conversation,
    DefinedProfile,
    Entity,
    ForgetRequest,
    FormerName,
    LedgerEntry,
    Member,
    Message,
    Mirror,
    Pause,
    Purge,
    Role,
    Space,
    TokenUse,
    TrialReceipt,
)
from memory.predicates.failures import Failure, FailureCause
from memory.watch import journal, questions, switch
from tests.console.turns import add_turns
from tests.support.environment import ROOT

PREFIX = "team"
# The foreign name begins with the prefix, and is not under it.
OWN, FOREIGN = "team/a", "teamster"
# In each text, lane, category, file and conversation name of the foreign space.
MARK = "zebrafinch"

# Fields are filled from the own space or from the foreign one. Those of `own` always from the first.
READS = [
    "/",
    "/connect/",
    "/connect/first-write/",
    "/lanes/",
    "/lanes/?space={space}",
    "/lanes/export.csv",
    "/lanes/export.json",
    "/receipts/",
    "/receipts/?trials=1",
    "/receipts/{receipt}/",
    "/receipts/{own[receipt]}/?why={memory}",
    "/receipts/{own[receipt]}/?find=ringed",
    "/receipts/{own[mistyped]}/?find=ringed",
    "/receipts/trials/{trial}/",
    "/pipeline/",
    "/pipeline/?space={space}",
    "/map/",
    "/map/?space={space}",
    "/map/?memory={memory}",
    "/map/?receipt={receipt}",
    "/map/?space={own[space]}&view=table&receipt={receipt}",
    *(f"/map/{part}/?space={{space}}" for part in ("points", "stamp", "recent", "matches", "uses")),
    "/map/texts/?space={space}&ids={memory}",
    "/map/search/?space={space}&q=ringed",
    "/map/turn/?space={own[space]}&receipt={receipt}",
    "/map/selection/?space={space}&ids={memory}",
    "/map/memories/{memory}/",
    "/map/memories/{own[memory]}/?receipt={receipt}",
    "/map/memories/{memory}/summary/",
    *(f"/{page}/" for page in ("memories", "standing", "entities", "conversations", "playground", "watch")),
    "/memories/?space={space}",
    "/memories/{memory}/",
    "/standing/?space={space}",
    "/conversations/timeline/?space={space}",
    "/tidy/",
    "/tidy/?space={space}",
    "/tidy/changes/{change}/",
    *(f"/memories/bulk/?space={{space}}&of={source}" for source in ("memories", "standing", "map")),
    "/memories/bulk/?space={own[space]}&of=entity&entity={entity}",
    "/forget/",
    "/forget/?space={space}&about=ringed",
    "/forget/memories/{memory}/",
    "/entities/?space={space}",
    "/entities/{entity}/",
    "/conversations/?space={space}",
    "/conversations/{conversation}/",
    "/conversations/{conversation}/rehydrated/",
    "/playground/?space={space}&query=ringed",
    "/playground/?space={own[space]}&receipt={receipt}",
    "/profiles/",
    "/profiles/?space={space}",
    "/watch/?space={space}",
    "/watch/?space={own[space]}&run={run}",
    "/watch/tuning/?space={space}",
    "/watch/suggestions/?space={space}",
    "/spaces/",
    "/spaces/choices/?page=map",
    "/spaces/{space_id}/",
    "/upload/",
]
# These filter a list, so what is foreign gives an empty one.
FILTERS = [
    "/memories/bulk/?space={own[space]}&only={memory}&do=erase",
    "/receipts/?space={space}",
    "/receipts/{own[receipt]}/?find=%23{memory}",
    "/map/texts/?space={own[space]}&ids={memory}",
    "/map/selection/?space={own[space]}&ids={memory}",
]
WRITES = [
    "POST /receipts/{receipt}/again/",
    "POST /receipts/trials/{trial}/again/",
    "POST /receipts/{receipt}/feedback/?verdict=missing",
    "POST /receipts/{own[receipt]}/feedback/?verdict=wrong&memory={memory}",
    "POST /pipeline/ledger/{ledger}/skip/",
    "POST /pipeline/retry/?space={space}",
    "POST /pipeline/history/start/?space={space}",
    "POST /pipeline/history/stop/?space={space}",
    "POST /map/memories/{memory}/action/?action=pin",
    "POST /standing/{memory}/?action=confirm",
    "POST /conversations/{conversation}/say/?text=Hello",
    "POST /watch/run/?space={space}",
    "POST /watch/accept/?space={space}&reason=Fine",
    "POST /watch/configure/?space={space}&budget=900",
    "POST /watch/add/?space={space}&ask=Who&text=ringed",
    "POST /watch/adopt/?space={space}&memory={spare}",
    "POST /watch/adopt/?space={own[space]}&memory={spare}",
    "POST /watch/adopt/?space={own[space]}&memory={own[spare]}&turn-{own[spare]}={receipt}",
    "POST /watch/expect/?receipt={receipt}&memory={own[memory]}",
    "POST /watch/expect/?receipt={own[receipt]}&memory={memory}",
    "POST /watch/remove/?space={space}&question={question}",
    "POST /tidy/settle/?memory={memory}&choice=keep",
    "POST /tidy/settle/?memory={own[memory]}&other={spare}&choice=keep",
    "POST /tidy/changes/{change}/undo/",
    "POST /memories/bulk/carry-out/?space={space}&ids={spare}&do=pin",
    "POST /memories/bulk/carry-out/?space={own[space]}&ids={spare}&do=unpin",
    "POST /forget/confirm/?space={space}&ids={spare}",
    "POST /forget/carry-out/?space={space}&ids={spare}",
    "POST /forget/requests/{request}/restore/",
    "POST /forget/carry-out/?space={space}&ids={spare}&erase=1",
    "POST /upload/?into={space}",
    "POST /upload/{import}/undo/",
    "POST /conversations/{conversation}/erase/",
    "POST /spaces/{space_id}/erase/?name={space}",
]
INSTALLATION_READS = ["/brief/", "/brief/?space={space}"]
INSTALLATION_WRITES = [
    "POST /pipeline/probe/",
    "POST /pipeline/test/",
    "POST /brief/test-webhook/",
    "POST /upload/",
]
SETTINGS = [
    "POST /lanes/mute/?lane=chat",
    "POST /lanes/unmute/?lane=chat",
    "POST /profiles/save/?prefix={space}&name=lean&base=live",
    "POST /profiles/remove/?prefix={space}&name=lean",
    "POST /spaces/settings/?prefix={space}&daily_ceiling=1GB",
    "POST /spaces/{space_id}/move/?to=team/b",
    "POST /spaces/{space_id}/move/?to={space}",
    "POST /spaces/{space_id}/release/?name=team/b",
]
ADMIN_READS = ["/tokens/", "/users/", "/users/{user}/", "/audit/", "/audit/?space={space}"]
ADMIN_WRITES = [
    "POST /tokens/create/?name=bot&prefix={space}",
    "POST /tokens/create/?name=bot&prefix={own[space]}&owner={username}",
    "POST /tokens/{token}/revoke/",
    "POST /users/invite/?name=newcomer&role=viewer&prefix={space}",
    "POST /users/{user}/link/",
    "POST /users/{user}/change/?role=viewer&prefix={own[space]}",
    "POST /users/{own[user]}/change/?role=viewer&prefix={space}",
    "POST /users/{user}/remove/",
]


def furnish(api, name, word):
    """One of everything that a page can show, and the ids."""
    where = {"space": name, "lane": word}
    memory = api.remember(f"The [[{word}]] is ringed.", category=word, **where)["id"]
    spare = api.remember(f"A {word} nests behind the boathouse.", **where)["id"]
    api.capture(f"Has the {word} been seen?", f'{{"{word}": {{"a": 1, "b": 2}}}}', conversation=word, **where)
    api.flush(name)
    building.catch_up_spaces()
    space = Space.objects.get(name=name)
    api.capture(f"The {word} waits in the inbox.", conversation=f"{word} again", **where)
    enrolment.enrol_all(space, live=False)
    entries = LedgerEntry.objects.filter(space=space)
    entries.filter(conversation__name=word).update(parked=True, wanted=True)
    [question] = questions.add(space, [questions.Wanted(f"Is the {word} ringed?", memory)])
    add_turns(f"{word} starved", 50, "timeout", space=name)
    spaces.configure(name, message_days=400)
    uploads.receive(OPERATOR, f"{word}.txt", 3, [b"Tea"], name, None)
    titled = {"type": "title", "conversation": word, "title": f"About the {word}"}
    api.post("import", space=name, items=[titled], run=str(space.id), files=f"{word}.json")
    Mirror.objects.create(folder=f"/{word}", space_name=name, scheduled=True, problems=["It is full."])
    DefinedProfile.objects.create(
        prefix=name,
        name=word,
        base="live",
        budget=900,
        least_need=0,
        price=0,
        pinned_share=0,
        dossier_share=0,
    )
    ask_for(space)
    return {
        "space": name,
        "space_id": space.id,
        "memory": memory,
        "spare": spare,
        "request": ForgetRequest.objects.create(space=space, message=Message.objects.latest("id")).id,
        "change": BulkChange.objects.create(space=space, action="pin", steps=[[spare, False, True]]).id,
        "import": str(space.id),
        "entity": Entity.objects.get(space=space).id,
        "conversation": Conversation.objects.get(name=word).id,
        "ledger": entries.get(parked=True).id,
        "question": question.id,
        "run": journal.run(switch.watch_of(space), by="test").id,
        "receipt": api.recall(f"{word} ringed", **where)["receipt"],
        "trial": api.recall(f"{word} ringed", trial=True, **where)["receipt"],
        "mistyped": api.recall("ringed", space=f"{name}ster", lane=word)["receipt"],
        "token": create_token(word, name)[0].id,
        "user": users.invite(OPERATOR, f"{name[-1]}-keeper", Role.EDITOR, name)[0].id,
        "username": f"{name[-1]}-keeper",
    }


class Console:
    def __init__(self, client, own, foreign):
        self.client, self.own, self.foreign = client, own, foreign
        self.user = User.objects.create(username="ines")
        client.force_login(self.user)

    def become(self, role, prefix=""):
        """In the session that is open."""
        Member(user=self.user, role=role, prefix=prefix).save()

    def send(self, request, known):
        """As htmx does, so that a refused action answers with its status."""
        address = request.removeprefix("POST ").format(own=self.own, **known)
        if not request.startswith("POST "):
            return self.client.get(address)
        path, _, fields = address.partition("?")
        form = {**dict(parse_qsl(fields)), "files": SimpleUploadedFile("notes.txt", b"Tea")}
        return self.client.post(path, form, headers={"HX-Request": "true"})

    def failing(self, requests, known, statuses):
        return [
            (request, status)
            for request in requests
            if (status := self.send(request, known).status_code) not in statuses
        ]

    def assert_hidden(self, requests, known, statuses):
        for request in requests:
            reply = self.send(request, known)
            assert reply.status_code in statuses, request
            shown = f"{reply.content} {reply.headers} {reply.cookies}".lower()
            assert MARK not in shown, request
            # A page may repeat the name that it was asked for.
            assert FOREIGN not in shown or (known is self.foreign and "{space}" in request), request


@pytest.fixture
def console(api, client, request):
    own, foreign = furnish(api, OWN, "heron"), furnish(api, FOREIGN, MARK)
    # The foreign space is the busiest and the fullest, and its turn was the last to get an own memory.
    api.remember(f"The {MARK} sings. " * 40, space=FOREIGN)
    own["across"] = api.recall("Who is ringed?", OWN, "heron", also=[FOREIGN])["receipt"]
    assert own["memory"] in [
        item["id"] for item in api.recall(f"{MARK} heron ringed", FOREIGN, MARK, also=[OWN])["items"]
    ]
    Purge.objects.create(space_id=foreign["space_id"], space_name=FOREIGN, space_uid=Space().uid)
    request.getfixturevalue("model")
    pauses.pause_model(Failure(FailureCause.RATE_LIMIT, "Slow down."))
    Pause.objects.update(probe_at=F("probe_at") + timedelta(minutes=4))  # However slow the machine is.
    jobs.record_heartbeat(MARK, every=2, seconds=0.01, error="OSError")
    alerts.follow(findings())
    brief.keep(brief.compose())
    return Console(client, own, foreign)


def stored():
    """Every row but the playground's trials in the own space, which a reading token may leave too."""
    tables = {model: model._base_manager for model in apps.get_app_config("memory").get_models()}
    del tables[TokenUse]
    tables[TrialReceipt] = TrialReceipt.objects.exclude(space=OWN, lane="playground")
    return {model.__name__: list(rows.order_by("pk").values_list()) for model, rows in tables.items()}


def names_its_target(request):
    return re.search(r"\{(?!own)", request)


def test_a_limited_grant_sees_and_changes_only_its_own_spaces(console):
    own, foreign = console.own, console.foreign
    # The session remembers a space from when the grant was wider.
    console.send("/memories/?space={space}", foreign)
    assert all(
        MARK in console.send(page, foreign).text for page in ("/", "/pipeline/", "/upload/", "/audit/")
    )
    FormerName.objects.create(name=f"{MARK}/before", space_id=own["space_id"])
    console.become(Role.ADMIN, PREFIX)
    before = stored()

    console.assert_hidden(READS + FILTERS + ADMIN_READS, own, [200])
    console.assert_hidden(FILTERS, foreign, [200])
    console.assert_hidden(filter(names_its_target, READS + ADMIN_READS), foreign, [403, 404])
    console.assert_hidden(ADMIN_WRITES + WRITES, foreign, [403, 404, 409])
    console.assert_hidden(INSTALLATION_READS + INSTALLATION_WRITES + SETTINGS, own, [403])
    console.assert_hidden((each for each in SETTINGS if "{space_id}" in each), foreign, [404])
    console.assert_hidden(["/receipts/{across}/"], own, [404])
    owners = console.send("/tokens/", own).text
    assert own["username"] in owners and foreign["username"] not in owners
    assert stored() == before

    overview, pipeline = console.send("/", own), console.send("/pipeline/", own)
    assert (overview.context["totals"].spaces, overview.context["totals"].memories) == (1, 3)
    assert [each.key for each in overview.context["findings"]] == [
        "lane-starved:heron starved",
        "watch",
        "forget-requests",
    ]
    assert (overview.context["inbox"].total, pipeline.context["inbox"].purges) == (1, 0)
    assert (sum(pipeline.context["ledger_counts"].values()), pipeline.context["history"].conversations) == (
        2,
        2,
    )
    assert not re.search('/brief/|/probe/|id="spend"|id="jobs"', pipeline.text)
    assert "jobs" not in pipeline.context

    theirs = LedgerEntry.objects.filter(space_id=foreign["space_id"]).order_by("id").values_list()
    untouched = list(theirs)
    for action in ("retry", "history/start", "history/stop"):
        assert console.send(f"POST /pipeline/{action}/", own).status_code == 302
        assert list(theirs.all()) == untouched, action

    # With no prefix named, these get the admin's own.
    unnamed = ["POST /tokens/create/?name=unnamed", "POST /users/invite/?name=unnamed&role=viewer"]
    console.assert_hidden([*unnamed, "POST /users/{user}/change/?role=editor"], own, [200, 302])
    members = Member.objects.filter(user__username__in=["unnamed", own["username"]])
    assert [each.prefix for each in (*members, tokens_for(OPERATOR).get(name="unnamed"))] == [PREFIX] * 3

    LedgerEntry.objects.filter(id=own["ledger"]).update(parked=True)
    console.assert_hidden(ADMIN_WRITES + WRITES, own, [200, 302])
    # Its only space is erased now.
    assert console.send("/connect/first-write/", own).status_code == 204
    console.assert_hidden(["/", "/memories/", "/pipeline/"], own, [200])


def test_a_reading_grant_opens_every_page_and_changes_nothing(console):
    console.become(Role.VIEWER)
    before = stored()

    assert console.failing(WRITES + INSTALLATION_WRITES + SETTINGS + ADMIN_WRITES, console.own, [403]) == []
    assert console.failing(READS + FILTERS + INSTALLATION_READS, console.own, [200]) == []
    assert stored() == before


def test_a_viewer_is_offered_nothing_that_it_may_not_do(console):
    def offered():
        bulk = console.send("/memories/bulk/?space={space}&of=memories", console.own)
        replay = console.send("/profiles/?prefix={space}&name=lean&base=live", console.own)
        return ['href="/tokens/"' in bulk.text, "erase" in dict(bulk.context["actions"]), replay.status_code]

    console.become(Role.ADMIN)
    assert offered() == [True, True, 200]
    console.become(Role.VIEWER)
    assert offered() == [False, False, 403]


def test_no_view_names_the_operator_or_queries_a_model():
    named = {
        (path.relative_to(ROOT).as_posix(), ast.unparse(node))
        for path in (ROOT / "console").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Name | ast.Attribute | ast.Call)
        and re.search(r"(\bOPERATOR|\bGrant\(.*\)|\.objects|\.with_erased|_set)$", ast.unparse(node))
    }
    assert named == set()
