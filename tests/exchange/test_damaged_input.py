"""Whatever a file holds, reading it ends, and ends in records and not in an exception."""

import faulthandler
import json
import random

import pytest

from memory.formats.records import Record
from tests.exchange.importing import as_lines, bring, exported
from tests.exchange.reading import FILES, records_in, written, zipped

ODD_VALUES = [
    None,
    True,
    -1,
    1e308,
    10**30,
    "",
    " ",
    "\0",
    "\ud83c",
    "x" * 300,
    [],
    {},
    [[]],
    [None],
    {"": {}},
    "0",
]
ODD_BYTES = [
    b"\0",
    b'"',
    b"\\",
    b"\n",
    b"[" * 5000,
    b"{",
    b"\xff",
    b"---\n",
    b"```",
    b"<!--",
    b"<private>",
    b"9" * 5000,
]


@pytest.fixture(autouse=True)
def a_hang_ends_the_run():
    faulthandler.dump_traceback_later(600, exit=True)
    yield
    faulthandler.cancel_dump_traceback_later()


def with_damaged_bytes(content, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(content) + 1)
        end = chance.choice([start, start + 1, start + chance.randrange(80), len(content)])
        content = content[:start] + chance.choice([b"", chance.randbytes(2), *ODD_BYTES]) + content[end:]
    return content


def with_odd_values(value, chance, rate=0.06):
    if chance.random() < rate:
        return chance.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {
            key: with_odd_values(item, chance, rate)
            for key, item in value.items()
            if chance.random() > rate / 3
        }
    return [with_odd_values(item, chance, rate) for item in value] if isinstance(value, list) else value


def damaged(path, chance):
    if path.suffix == ".json" and chance.random() < 0.6:
        return json.dumps(with_odd_values(json.loads(path.read_text()), chance))
    if path.suffix == ".jsonl" and chance.random() < 0.6:
        return as_lines(with_odd_values(json.loads(line), chance) for line in path.read_text().splitlines())
    return with_damaged_bytes(path.read_bytes(), chance)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_damaged_file_gives_records(path, tmp_path):
    for seed in range(80):
        records = records_in(written(tmp_path, path.name, damaged(path, random.Random(seed))))
        assert all(isinstance(record, Record) for record in records), seed


def test_a_damaged_archive_gives_records(tmp_path):
    archive = zipped({path.name: path.read_bytes() for path in FILES[:3]})
    for seed in range(300):
        chance, content = random.Random(seed), bytearray(archive)
        for _ in range(3):
            content[chance.choice([chance.randrange(60), -chance.randrange(1, 220)])] = chance.randrange(256)
        assert all(
            isinstance(record, Record) for record in records_in(written(tmp_path, "a.zip", bytes(content)))
        )


@pytest.mark.parametrize(
    "unit", ["[", "<private>", "<!--", "- ", "|", "\ue200", "【1", "a.md ", "1/", " ", "project ", "("]
)
def test_long_runs_of_markup_do_not_hang(unit, tmp_path):
    run = unit * 100_000 + "x"
    chat = {
        "mapping": {
            "a": {
                "parent": "a",
                "message": {"author": {"role": "user"}, "content": {"content_type": "text", "parts": [run]}},
            }
        }
    }
    files = {
        "MEMORY.md": f"# {run}\n- {run}\n{run}",
        "n.csv": f"text,date,{run}\nTea,{run}",
        "c.json": json.dumps([chat]),
    }
    assert all(records_in(written(tmp_path, name, content)) for name, content in files.items())


def test_wide_objects_and_endless_links_do_not_hang(tmp_path):
    wide = json.dumps({f"key{n}": [] for n in range(60_000)}, indent=1)
    assert records_in(written(tmp_path, "wide.json", wide))
    assert records_in(written(tmp_path, "MEMORY.md", "- [a](" + ".md#" * 300_000))


def test_the_server_answers_every_item_of_a_damaged_file(api, keyword_only, tmp_path):
    for path in FILES:
        bring(api, path, flush=False)
    api.flush()
    export = written(tmp_path, "export.jsonl", exported(api))
    for seed in range(3):
        for path in [*FILES, export, export]:
            copy = written(
                tmp_path / "damaged", path.name, damaged(path, random.Random(f"{seed}{path.name}"))
            )
            bring(api, copy, f"damaged/{seed}", flush=False)
        assert api.flush(f"damaged/{seed}")["pending"] == 0
