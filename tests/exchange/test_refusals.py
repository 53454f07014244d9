"""A file that would make senseless notes is refused by name, and one that only resembles it is not."""

import json
import random

import pytest

from memory.formats.records import RefusedFile
from tests.exchange.importing import as_lines, bring
from tests.exchange.reading import flaws, records_in, texts, written

NOISE = random.Random(0).randbytes(3000)
PYTHON = 'import os\n\ndef greet(name):\n    if name:\n        print("Hello", name)\n    return 1\n'
TURNS = [("user", "Book the ferry"), ("assistant", "It is booked"), ("user", "And a cabin")]
REFUSED = {
    "paper.pdf": (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n" + NOISE, "a PDF"),
    "paper.md": (b"%PDF-1.4\n1 0 obj\n<< >>\nendobj\n", "a PDF"),
    "photo.jpg": (b"\xff\xd8\xff\xe0\0\x10JFIF" + NOISE, "a JPEG image"),
    "photo": (b"\0\0\0\x18ftypheic" + NOISE, "a HEIC"),
    "store.db": (b"SQLite format 3\0" + NOISE, "an SQLite database"),
    "sound.mp3": (NOISE, "a binary file (audio/mpeg)"),
    "logo.svg": ('<svg xmlns="http://www.w3.org/2000/svg">\n<path d="M0 0"/>\n</svg>', "an SVG image"),
    "logo.txt": ('<?xml version="1.0"?>\n<!-- drawn -->\n<svg>\n</svg>'.encode("utf-16"), "an SVG image"),
    "feed.txt": ("<feed>\n<entry>Tea</entry>\n</feed>\n", "an XML or HTML document"),
    "chat.html": ("<!DOCTYPE html>\n<p>Tea</p>", "an HTML page"),
    "greet.py": (PYTHON, "Python source code"),
    "greet.txt": (PYTHON, "looks like source code"),
    "main": ('int main(void) {\n  puts("Tea");\n  return 0;\n}\n', "looks like source code"),
    "Dockerfile": ("FROM python:3.12\nCOPY . .\n", "a build script"),
    "Makefile": ("clean:\n\trm -f app\n", "a build script"),
    ".env.local": ("HOST=db\nPORT=5432\n", "a program's settings"),
    ".npmrc": ("fund=false\n", "a program's settings"),
    "app.properties": ("shop.port=81\n", "a program's settings"),
    "deploy": ("#!/bin/sh\nmake ship\n", "a script"),
    "chat.txt": ("".join(f"{role.title()}: {text}\n" for role, text in TURNS), "transcript"),
    "chat.md": ("# Ferry\n" + "".join(f"## {role}\n\n{text}\n\n" for role, text in TURNS), "transcript"),
    "copied.md": ("**You said:**\nHi\n**ChatGPT said:**\nHello\n**You said:**\nBye", "transcript"),
    "phone.txt": ("[14/03/2025, 09:00:01] Ann: Tea?\n[14/03/2025, 09:00:09] Bo: At four\n", "transcript"),
    "events.jsonl": (as_lines({"type": role, "content": text} for role, text in TURNS), "transcript"),
    "nested.jsonl": (
        as_lines([{"text": "Started"}, *({"item": {"role": role, "say": text}} for role, text in TURNS)]),
        "transcript",
    ),
    "session.json": (json.dumps({"messages": [{"type": r, "content": t} for r, t in TURNS]}), "transcript"),
    "torn.jsonl": (
        '{"text": "Tea is at four"}\n' + "{oops\n" * 3,
        "3 of its 4 items cannot be read, as in line 2",
    ),
    "dates.csv": ("note,date\nTea,2024-01-01\nMilk,soon\nJam,later\n", "2 of its 3 items"),
}
NOTES = {
    "both.md": "## User\n- Lives in Porto\n## Assistant\n- Is called Claw\n",
    "roles.md": "- User: lives in Porto\n- Assistant: keeps it short\n- User: likes tea\n",
    "quoted.md": "How to log a chat:\n```\nUser: Hi\nAssistant: Hello\nUser: Bye\n```\n",
    "snippets.md": f"Greeting people:\n\n{PYTHON}",
    "howto.txt": f"The greeter lives in one file.\n```\n{PYTHON}```\nIt is run by hand.\n",
    "list.txt": "milk (two pints)\nreturn the drill to Ann\nfor Sunday:\nport = 81\nimport duty is due in May\n",
    "private.txt": "<private>\n<b>x</b>\n</private>\nThe van is blue\n<private>y</private>",
    "times.txt": "2024-03-15 09:30 Kiln: fired\n2024-03-16 09:30 Kiln: cooled\n",
    "kinds.jsonl": as_lines({"type": kind, "text": "Likes tea"} for kind in ("user", "feedback", "project")),
    "makefile.txt": "The makefile needs tabs\n",
    "BMW.txt": "BMW and MZ are both in the shed\n",
}


@pytest.mark.parametrize("name", REFUSED)
def test_case_48_a_file_of_another_kind_is_refused_as_what_it_is(name, tmp_path):
    content, named = REFUSED[name]
    [record] = records_in(written(tmp_path, name, content))
    assert isinstance(record, RefusedFile) and named in record.cause


@pytest.mark.parametrize("name", NOTES)
def test_notes_that_resemble_such_a_file_are_read(name, tmp_path):
    records = records_in(written(tmp_path, name, NOTES[name]))
    assert texts(records) and flaws(records) == []


def test_a_file_that_only_begins_badly_is_read(tmp_path):
    good = '{"text": "Tea is at four"}\n'
    records = records_in(written(tmp_path, "n.jsonl", good + "{oops\n" * 250 + good * 300))
    assert (len(texts(records)), len(flaws(records))) == (301, 250)


@pytest.mark.sqlite
def test_a_refusal_names_the_file_and_fails_the_import(api, keyword_only, tmp_path):
    written(tmp_path, "notes/good.md", "- The van is blue")
    path = written(tmp_path, "notes/chat.md", REFUSED["chat.md"][0])
    report = bring(api, path.parent)
    assert (report.is_complete(), report.summary()["refused"]) == (False, [str(path)])
    assert api.texts() == ["The van is blue"]


@pytest.mark.sqlite
def test_a_file_that_turns_unreadable_late_fails_the_import(api, keyword_only, tmp_path):
    path = written(tmp_path, "n.jsonl", '{"text": "Tea is at four"}\n' * 200 + "{oops\n" * 201)
    report = bring(api, path)
    assert not report.is_complete() and "201 of its 401 items" in report.notices[0]
