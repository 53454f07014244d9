import pytest

from memory.formats.records import Note
from tests.exchange.reading import FILES, FIXTURES, only, records_in, texts, written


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
        "Ann: Birthday is 3 May",
        "Ann: Allergies: nuts",
        "Deploy with this command, which has to be run from the folder that holds the makefile:\n"
        "```sh\n# not a heading\nmake ship\n```",
        "host: kiln; port: 81",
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
