"""Each column that can hold text is emptied by an erasure, or is known to hold none of a user's."""

import pytest
from django.apps import apps
from django.db import models

from memory import purge
from memory.intake import erasure
from memory.models import Space
from memory.sample import load
from tests.support import extraction_steps as steps
from tests.support.traces import places_with

# Emptied in the erasure's own transaction, by `memory.intake.erasure`.
ERASED_AT_ONCE = {"Memory", "Source", "Message", "Conversation", "InboxEntry", "Refusal"}
# These hold names that an operator or a program chose, causes, hashes and numbers.
NO_USERS_TEXT = {
    "Token": "name digest prefix owner",
    "TokenUse": "digest",
    "Member": "role prefix invitation identity",
    "AuditEntry": "user token_name act space what",
    "LoginLink": "digest",
    "SignInAttempt": "address",
    "Space": "name",
    "SpaceSetting": "prefix",
    "DefinedProfile": "prefix name base kinds",
    "DailyLog": "writer",
    "FollowedLine": "origin file entry_origin",
    "ImportRun": "key files",
    "ImportStep": "kind foreseen",
    "Event": "action by",
    "RequestKey": "key request_digest result",
    "Purge": "space_name memory_ids conversation_name fingerprints",
    "Erasure": "conversation_name fingerprints",
    "SpaceErasure": "name_digest runs",
    "ForgetRequest": "memory_ids retired_ids",
    "Lease": "name holder",
    "JobRun": "name error",
    "LaneHour": "prefix lane causes latencies",
    "LaneMute": "lane",
    "RunningTotal": "name labels",
    "ModelSetup": "options",
    "Pause": "scope setting cause detail",
    "ModelCall": "purpose model failure",
    "PointBatch": "points",
    "IndexProgress": "embedded_with",
    "Watch": "profile",
    "WatchRun": "by profile numbers embedder reranker model_fault version results state",
}
TEXT_FIELDS = (models.CharField, models.TextField, models.JSONField, models.BinaryField)


def unaccounted_for(purges):
    purged = ERASED_AT_ONCE | {table.__name__ for tables in purges.values() for table in tables}
    return [
        f"{table.__name__}.{column.name}"
        for table in apps.get_app_config("memory").get_models()
        for column in table._meta.concrete_fields
        if isinstance(column, TEXT_FIELDS)
        and table.__name__ not in purged
        and column.name not in NO_USERS_TEXT.get(table.__name__, "").split()
    ]


def test_every_table_that_holds_users_text_has_a_purge():
    assert unaccounted_for(purge.PURGES) == []


def test_a_table_that_lost_its_purge_is_noticed():
    without = {job: tables for job, tables in purge.PURGES.items() if job is not purge.building.purge}
    assert "Entity.dossier" in unaccounted_for(without)


@pytest.mark.sqlite
def test_the_purges_leave_no_word_of_an_erased_space_in_any_table(store, settings):
    load.load()
    steps.work()
    word = "eggs"
    assert {"Memory", "TurnReceipt", "Question"} <= set(places_with(word, settings.HOLDFAST.home))
    erasure.erase_space(Space.objects.get(name="sample"))
    purge.purge_owed()
    assert places_with(word, settings.HOLDFAST.home) == []
