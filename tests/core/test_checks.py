"""The system checks, and what each way of starting makes of them."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from django.core.checks import run_checks

from holdfast.server import checks, embedded
from tests.support.environment import ROOT
from tests.support.processes import Server, eventually, free_port, migrated_home


def found():
    return [message.id for message in run_checks(tags=[checks.TAG]) if message.hint]


def manage(server, *arguments):
    command = [sys.executable, ROOT / "manage.py", *arguments]
    return subprocess.run(command, env=server.environment, capture_output=True, text=True)


def test_a_sound_installation_has_no_warnings(store):
    assert checks.startup_warnings() == []


@pytest.mark.sqlite
def test_a_model_that_cannot_be_called_is_named(store, options, monkeypatch, tmp_path):
    options(model="anthropic:any")
    assert found() == ["holdfast.W003"]
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    assert found() == []
    options(model="claude-cli")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert found() == ["holdfast.W004"]


@pytest.mark.sqlite
def test_up_refuses_a_home_that_cannot_be_written(store, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *arguments: False)  # Permissions do not bind root.
    assert found() == ["holdfast.W002"]
    with pytest.raises(SystemExit, match=r"cannot be written\. Set HOLDFAST_HOME"):
        embedded.serve(0, demo=False, open_browser=False)


def test_up_warns_of_a_missing_key_and_starts(embedding_model, tmp_path):
    with Server(tmp_path, HOLDFAST_MODEL="anthropic:any") as server:
        assert "Set ANTHROPIC_API_KEY" in server.log.read_text()


def test_a_database_out_of_reach_is_told_and_fails_no_deployment_check(tmp_path):
    server = Server(tmp_path, HOLDFAST_DATABASE_URL=f"postgresql://127.0.0.1:{free_port()}/none")
    checked = manage(server, "check", "--deploy", "--fail-level", "WARNING")
    assert (checked.returncode, "holdfast.I001" in checked.stderr) == (0, True)


def test_a_newer_store_stops_up_and_is_a_warning_to_a_deployment(embedding_model, tmp_path):
    server = Server(tmp_path)
    shutil.copytree(migrated_home(), server.home)
    with closing(sqlite3.connect(server.home / "holdfast.sqlite3")) as database, database:
        database.execute("INSERT INTO django_migrations VALUES (NULL, 'memory', '9999_later', '2030-01-01')")

    refused = server.run("up", "--no-open", "--port", "0")
    assert refused.returncode == 1
    assert refused.stderr == "This store was written by a newer Holdfast. Upgrade before opening it.\n"
    for command in ("check", "migrate"):
        done = manage(server, command)
        assert (done.returncode, "HINT: Upgrade" in done.stderr) == (0, True)

    gunicorn = [Path(sys.executable).with_name("gunicorn"), "--config", "python:holdfast.gunicorn"]
    gunicorn += ["--workers", "1", "--bind", f"127.0.0.1:{server.port}", "holdfast.wsgi"]
    with subprocess.Popen(gunicorn, env=server.environment, stderr=subprocess.PIPE, text=True) as web:
        try:
            assert eventually(lambda: web.poll() is not None or server.is_ready()) and web.poll() is None
        finally:
            web.terminate()
        assert any("holdfast.W001" in json.loads(line)["message"] for line in web.stderr)
