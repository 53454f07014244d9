"""Properties of every route in the OpenAPI schema."""

import json

import pytest
from django.apps import apps
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.db import RECEIPT_MODELS
from memory.graph.building import catch_up_spaces
from memory.models import Event, InboxEntry, Memory, Message, Space
from tests.support.api import Api
from tests.support.requests import operations, send, spoiled_requests, valid_requests

OPERATIONS = operations()
each_route = pytest.mark.parametrize(
    ("method", "path", "operation"), OPERATIONS, ids=[f"{method} {path}" for method, path, _ in OPERATIONS]
)


def furnish(api, space, word):
    """A space with one of everything, and the values that lead to those things."""
    api.capture(
        f"The {word} ladder is in the garage.", space=space, conversation=f"{word}-talk", lane=f"{word}-lane"
    )
    memory = api.remember(f"[[{word}]] keeps the ladder", space=space, slot="ladder")["id"]
    api.flush(space)
    catch_up_spaces()
    receipt = api.recall(f"where is the {word} ladder?", space=space, lane=f"{word}-lane")["receipt"]
    ids = {field: [memory] for field in ("memory", "memory_id", "replaces")}
    return ids | {
        "id": [memory, receipt],
        "receipt_id": [receipt],
        "space": [space],
        "also": [space],
        "prefix": [space, ""],
        "name": [space, f"{word}-talk"],
        "conversation": [f"{word}-talk"],
        "role": ["user", "assistant"],
        "kind": ["note"],
        "profile": ["live", "topic", "opening"],
        "metadata": ["{}"],
        "cursor": ["99999999"],
        "days": [7],
    }


def stored():
    models = apps.get_app_config("memory").get_models()
    return {
        model.__name__: repr([*model._base_manager.order_by("pk").values()])
        for model in models
        if model._meta.model_name not in RECEIPT_MODELS
    }


def sizes():
    return [model._base_manager.count() for model in (Space, Message, InboxEntry, Memory, Event)]


@each_route
def test_awkward_input_gets_no_500_and_a_refusal_stores_nothing(api, method, path, operation):
    known = furnish(api, "s", "old")

    @settings(max_examples=25 if "requestBody" in operation else 8)
    @given(spoiled_requests(operation, known))
    def check(request):
        before = sizes()
        status, body = send(api, method, path, request)
        assert status < 500
        if status >= 400:
            assert json.loads(body)["error"]["message"]
            assert sizes() == before

    check()


def test_no_route_lets_a_token_read_write_or_learn_of_another_space(api):
    theirs, mine = furnish(api, "theirs", "zebrafinch"), furnish(api, "mine", "own")
    limited, before = Api("mine"), api.call("GET", "export?space=theirs").getvalue().splitlines()[1:]
    known = {field: theirs[field] + mine[field] for field in mine} | {
        "name": ["theirs", "own-talk"],
        "conversation": ["c"],
    }
    known["space"] = ["mine", "theirs", "mine"]
    for method, path, operation in sorted(OPERATIONS, key=lambda route: route[0] == "DELETE"):

        @settings(max_examples=8)
        @given(
            valid_requests(operation, known if "{name}" in path else known | {"name": ["Ines"]}),
            st.just((method, path)),
        )
        def check(request, route):
            status, body = send(limited, *route, request)
            assert "zebrafinch" not in body
            assert "theirs" not in body or (status >= 400 and "theirs" in json.dumps(request))
            if "theirs" in json.dumps(request) and status >= 400:
                unknown = json.loads(json.dumps(request).replace("theirs", "nobody"))
                assert send(limited, *route, unknown) == (status, body.replace("theirs", "nobody"))

        check()
    assert api.call("GET", "export?space=theirs").getvalue().splitlines()[1:] == before
    assert [lane["turns"] for lane in api.get("lanes?space=theirs")["lanes"]] == [1]


def test_no_route_lets_a_reading_token_change_anything(api):
    known, reader = furnish(api, "s", "old"), Api(read_only=True)
    before = stored()
    for method, path, operation in OPERATIONS:
        if method != "GET":

            @settings(max_examples=4)
            @given(valid_requests(operation, known), st.just((method, path)))
            def check(request, route):
                assert send(reader, *route, request)[0] < 500

            check()
    assert stored() == before


def test_every_route_needs_a_token(api):
    api.client.defaults["HTTP_AUTHORIZATION"] = ""
    ones = {
        "path": dict.fromkeys(("id", "name", "memory_id", "receipt_id", "run"), 1),
        "query": {},
        "body": {},
    }
    assert {send(api, method, path, ones)[0] for method, path, _ in OPERATIONS} == {401}
