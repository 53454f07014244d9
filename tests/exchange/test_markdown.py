import random

import pytest

from memory.formats import outline
from memory.formats.records import Note, Skipped
from tests.exchange.reading import FILES, FIXTURES, flaws, only, records_in, texts, written


def test_case_16_invalid_front_matter_keeps_both_bodies_and_changes_no_file():
    before = [path.read_bytes() for path in FILES]
    assert texts(records_in(FIXTURES / "markdown")) == [
        "Releases are cut on Thursdays.",
        "The gate code changes each spring.",
        "The ferns are watered every Monday morning.\n**Why:** they dried out in June.",
        "Kiln: Moved to the Malmö rack.",
        "Makefiles are indented with tabs.",
    ]
    assert [path.read_bytes() for path in FILES] == before


def test_markdown_lines_keep_the_context_they_stood_in(tmp_path):
    page = (
        "---\nname: a\n---\n---\ntype: user\n---\n# People\n"
        "## Ann\n- Birthday is 3 May\n- Allergies:\n  - nuts\n"
        "## Notes\nDeploy with this command, which has to be run from the folder that holds\n"
        "the makefile:\n"
        "```sh\n# not a heading\nmake ship\n```\n\n| host | port |\n|---|---|\n| kiln | 81 |\n"
    )
    notes = only(Note, records_in(written(tmp_path, "page.md", page)))
    assert [note.text for note in notes] == [
        "People: Ann: Birthday is 3 May",
        "People: Ann: Allergies: nuts",
        "People: Deploy with this command, which has to be run from the folder that holds the makefile:\n"
        "```sh\n# not a heading\nmake ship\n```",
        "People: host: kiln; port: 81",
    ]
    assert {note.category for note in notes} == {"user"}


def test_an_openclaw_session_is_a_conversation(tmp_path):
    page = "# Session: 2025-02-03 10:15:00 UTC\n- Session Key: k\n## Conversation Summary\n"
    page += "user: Book it\nfor two\nassistant: Done"
    messages = records_in(written(tmp_path, "2025-02-03-trip.md", page))
    assert [(m.role, m.content, m.at) for m in messages] == [
        ("user", "Book it\nfor two", "2025-02-03T10:15:00+00:00"),
        ("assistant", "Done", "2025-02-03T10:15:00+00:00"),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        [
            "The deploy key on this laptop belongs to the account that is called",
            "`ada-home` and cannot push.",
        ],
        ["The night shift writes each firing into the green book and hands it to", "Ines at six."],
        [
            "The kiln's controller keeps its log in a file named `firings.csv`",
            "and overwrites it every month, whether anyone has read it or not.",
            "Ines copies it on the last Friday.",
        ],
    ],
)
def test_a_hard_wrapped_paragraph_is_one_note(lines, tmp_path):
    page = "\n".join(lines) + "\n\nThe van is blue"
    assert texts(records_in(written(tmp_path, "page.md", page))) == [" ".join(lines), "The van is blue"]


def test_long_lines_of_a_plain_list_stay_apart(tmp_path):
    lines = [
        "The van is serviced at the garage behind the station every October",
        "Recycling is collected on Tuesdays, except in the week after Easter",
        "2024-03-15 the boiler was replaced",
    ]
    assert texts(records_in(written(tmp_path, "notes.txt", "\n".join(lines)))) == lines


def test_indented_code_keeps_its_lines_and_its_introduction(tmp_path):
    page = "To ship a release:\n\n    make test\n    make ship\n\nThe van is blue\n"
    assert texts(records_in(written(tmp_path, "page.md", page))) == [
        "To ship a release:\nmake test\nmake ship",
        "The van is blue",
    ]


PAGES = {
    "````md\n```\n# no heading\n```\n````\n- Tea": ["````md\n```\n# no heading\n```\n````", "Tea"],
    "```\n- code\n``` done\n- Tea": ["```\n- code\n``` done", "Tea"],
    "- Run\n  ```\n# unindented\n  ```\n- Tea": ["Run\n  ```\n# unindented\n  ```", "Tea"],
    "Tea\n~~~~~~~~\n- Milk": ["Tea\n~~~~~~~~", "Milk"],
    "a | b\n--|--\n1 | 2\n3 | 4\n- x | y": ["a: 1; b: 2", "a: 3; b: 4", "x | y"],
    "| a |\n|---|\n| x \\| y |\n```\n- code\n```": ["a: x | y\n```\n- code\n```"],
    "| a | b |\n| 1 | 2 | 3 |": ["a: 1; b: 2; 3"],
    "1. Kiln\n  - hot\n• Van\n2024. A wet year": ["Kiln", "Kiln: hot", "Van", "2024. A wet year"],
    "Tea\n---\nKiln\n===\nIs hot": ["Tea", "Kiln: Is hot"],
    "Run:\n\n    # no heading\n    make": ["Run:\n# no heading\nmake"],
    "# A <private>\n```\n</private> b\n- Tea": ["# A <private>\n```\n</private> b", "Tea"],
}


@pytest.mark.parametrize("page", PAGES)
def test_blocks_are_read_alike_wherever_a_batch_ends(page, tmp_path, monkeypatch):
    for size in (1, 2, 3, 5, 8, 13, 1000):
        monkeypatch.setattr(outline, "_BATCH_CHARACTERS", size)
        assert texts(records_in(written(tmp_path, "page.md", page))) == PAGES[page], size


def test_notes_come_before_the_whole_file_is_read():
    lines = enumerate(["- Tea"] * 100_000)
    next(outline.statements(lines))
    assert next(lines)[0] < 10_000


def test_the_notes_before_a_span_that_never_closes_are_kept(tmp_path):
    records = records_in(written(tmp_path, "page.md", "- Tea\n- Milk\n- <private> marmot\n- more"))
    assert (texts(records), flaws(records)[0][0]) == (["Tea", "Milk"], 3)


NAMED = {
    "## Staging\n### Database\n- Port 6543\n## Production\n### Database\n- Port 6543": [
        "Staging: Database: Port 6543",
        "Production: Database: Port 6543",
    ],
    "## Ann\n### Preferences\n- Vegetarian\n## Bo\n**Preferences**\n- Vegetarian": [
        "Ann: Preferences: Vegetarian",
        "Bo: Preferences: Vegetarian",
    ],
    "## Ann\n### Notes\n- Planning a trip\n- Ann is away": ["Ann: Planning a trip", "Ann is away"],
    "- Ann:\n  - Allergies:\n    - nuts": ["Ann: Allergies: nuts"],
    "---\ntitle: Kiln\n---\n## 2024\n- Port 81\n## 09:30\n- Fired": ["Kiln: 2024: Port 81", "Kiln: Fired"],
    "## Kiln\n**Never fire on Fridays**\n## Van\n**Locked**": ["Kiln: Never fire on Fridays", "Van: Locked"],
    "# The van is in the shop\n# Open questions": ["The van is in the shop"],
    "| Kiln | port 81 |\n\nTea": ["Kiln; port 81", "Tea"],
    f"## {'long ' * 30}end\n- Tea": [f"{'long ' * 30}end", "Tea"],
    f"{'long ' * 30}end:\n- Tea": [f"{'long ' * 30}end:", "Tea"],
}


@pytest.mark.parametrize("page", NAMED)
def test_case_46_each_note_names_what_it_is_about(page, tmp_path):
    assert texts(records_in(written(tmp_path, "page.md", page))) == NAMED[page]


def test_a_note_takes_the_date_of_any_heading_above_it(tmp_path):
    [note] = records_in(written(tmp_path, "log.md", "## 2025-01-20\n### Kiln\n- Fired twice"))
    assert (note.text, note.at[:10]) == ("Kiln: Fired twice", "2025-01-20")


def test_case_46_no_line_vanishes(tmp_path):
    forms = [
        "# {}",
        "## {}",
        "### {}",
        "**{}**",
        "- {}",
        "- {}:",
        "  - {}",
        "{}",
        "{}:",
        "| {} |",
        "> {}",
        "",
        "---",
    ]
    for seed in range(300):
        chance = random.Random(seed)
        lines = [chance.choice(forms).format(f"word{n}x") for n in range(1, 9)]
        records = records_in(written(tmp_path, "page.md", "Tea\n" + "\n".join(lines)))
        said, skipped = " ".join(texts(records)), {record.line - 1 for record in only(Skipped, records)}
        lost = [
            line
            for n, line in enumerate(lines, 1)
            if "word" in line and f"word{n}x" not in said and n not in skipped
        ]
        assert lost == [], lines


def test_a_bold_line_before_an_underlined_heading_is_kept(tmp_path):
    page = "## Team\n- Ann leads\n\n**Never deploy on Fridays**\n\nOffice\n======\n- Floor 3\n"
    assert texts(records_in(written(tmp_path, "page.md", page))) == [
        "Team: Ann leads",
        "Team: Never deploy on Fridays",
        "Office: Floor 3",
    ]
