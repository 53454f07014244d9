"""Records what this version offers and stores. For a release: `python -m tests.compatibility.record VERSION`."""

import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from importlib import import_module
from pathlib import Path

from tests.support.anthropic_standin import AnthropicStandIn
from tests.support.processes import Server
from tests.support.services import Postgres, postgres_folder

RECORDED = Path(__file__).with_name("recorded")
BACKUPS = Path(__file__).with_name("backups")
DATABASES = ("holdfast", "receipts")
SPACE = "pottery/studio"
MESSAGES = [
    {"role": "assistant", "content": "The kiln finished its firing overnight.", "at": "2025-03-01T07:00:00Z"},
    {"role": "user", "name": "Ines", "id": "m2", "content": "Die Glasur heißt „Seladon“ 青瓷."},
    {"role": "assistant", "content": [{"type": "tool_use", "id": "t1", "name": "stock", "input": {"n": 2}}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": "2 tubs"}]},
    {"role": "assistant", "content": "Two tubs of celadon are left."},
]


def furnish(server):
    """One of each thing that is stored. Gives the paths that read them."""

    def remember(text, **fields):
        return server.post("remember", space=SPACE, lane="chat", text=text, **fields)["id"]

    server.post("capture", space=SPACE, lane="chat", conversation="firing", messages=MESSAGES)
    kept = [
        remember("The kiln fires to cone 6", slot="kiln.cone", at="2025-01-01T00:00:00Z"),
        remember("The kiln fires to cone 10", slot="kiln.cone", at="2025-02-01T00:00:00Z"),
        remember("[[Ines]] orders the clay", category="people", metadata={"site": 2}, pinned=True),
        remember("The old wheel stands in the shed"),
    ]
    server.call("DELETE", f"memories/{kept[-1]}")
    server.call("DELETE", f"memories/{remember('The door code is on the blue card')}?erase=true")
    server.call("PATCH", "spaces/pottery", {"daily_ceiling": 5_000_000})
    assert server.post("flush", space=SPACE, wait=True)["pending"] == 0
    receipt = server.post("recall", space=SPACE, lane="chat", query="How hot does the kiln fire?")["receipt"]
    server.post(f"receipts/{receipt}/feedback", verdict="helped", memory=kept[1])
    glazes = {"path": "/memories/glazes.md", "file_text": "# Glazes\n- Tenmoku needs a slow cooling\n"}
    assert (
        server.call("POST", "files", glazes | {"space": SPACE, "lane": "chat", "command": "create"})[0] == 200
    )
    server.post("watch/questions", space=SPACE, questions=[{"ask": "Which cone?", "slot": "kiln.cone"}])
    server.post("watch/runs", space=SPACE)
    server.post("watch/baseline", space=SPACE)
    return [
        *(f"memories/{memory}" for memory in kept),
        f"memories?space={SPACE}",
        f"conversations/firing/messages?space={SPACE}",
        f"receipts/{receipt}",
        f"watch/runs?space={SPACE}",
        f"files?space={SPACE}",
        f"episodes?space={SPACE}",
    ]


def record_store(folder):
    with tempfile.TemporaryDirectory() as scratch, AnthropicStandIn() as model:
        with Server(scratch, **model.environment()) as server:
            paths = furnish(server)
            (folder / "export.jsonl").write_text(server.run("export", "--space", SPACE, check=True).stdout)
            write_json(folder / "replies.json", {path: server.get(path) for path in paths})
        for name in DATABASES:
            with closing(sqlite3.connect(server.home / f"{name}.sqlite3")) as database:
                (folder / f"{name}.sql").write_text("".join(f"{line}\n" for line in database.iterdump()))


def write_recorded_store(version, home):
    home.mkdir()
    for name in DATABASES:
        with closing(sqlite3.connect(home / f"{name}.sqlite3")) as database:
            database.executescript((RECORDED / version / f"{name}.sql").read_text())


def record_backups(version, python=sys.executable):
    """The recorded store as a backup of each database, and as PostgreSQL's dump. `python` runs that version."""
    folder = BACKUPS / version
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch, Postgres(durable=False) as postgres:
        server = Server(scratch, program=python, DJANGO_SETTINGS_MODULE="holdfast.settings")
        run = partial(server.run, "-m", check=True)
        write_recorded_store(version, server.home)
        run("holdfast", "backup", folder / "sqlite.zip")
        # As YAML, since Django's JSON cuts times to milliseconds.
        for alias in ("default", "receipts"):
            run(
                "django",
                "dumpdata",
                "memory",
                "--all",
                "--format=yaml",
                "--database",
                alias,
                "-o",
                f"{alias}.yaml",
            )
        server.environment["HOLDFAST_DATABASE_URL"] = postgres.url
        run("django", "migrate")
        run("django", "loaddata", "default.yaml", "receipts.yaml")
        run("holdfast", "backup", folder / "postgresql.zip")
        dump = [postgres_folder() / "pg_dump", "--inserts", "--no-owner", "--no-privileges", postgres.url]
        # Without comments, settings and psql's own commands, which depend on the version of pg_dump.
        statements = re.sub(
            r"(?m)^(--|\\(un)?restrict |SET |$).*\n", "", subprocess.check_output(dump, text=True)
        )
        (folder / "postgresql.sql").write_text(statements)


def record_surface(folder):
    from holdfast.server.boot import load_django

    load_django()
    from tests.compatibility import surface

    programs = surface.of_programs()
    write_json(folder / "openapi.json", surface.api_schema())
    write_json(
        folder / "programs.json", {"offers": sorted(programs.offers), "demands": sorted(programs.demands)}
    )


def write_json(path, value):
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    import_module("tests.settings")  # For its temporary home.
    target = RECORDED / sys.argv[1]
    target.mkdir(parents=True)
    record_store(target)
    record_backups(target.name)
    record_surface(target)
