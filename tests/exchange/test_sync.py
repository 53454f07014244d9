import pytest

from tests.exchange.importing import bring
from tests.exchange.reading import written

pytestmark = pytest.mark.usefixtures("keyword_only")
PORT, NEW_PORT, BACKUPS = "Kiln listens on port 81", "Kiln listens on port 82", "Backups run on Sunday night"


@pytest.fixture
def edit(api, tmp_path):
    def to(*lines, name="MEMORY.md", **options):
        written(tmp_path / "notes", name, "".join(f"- {line}\n" for line in lines))
        return bring(api, tmp_path / "notes", **({"follow": True} | options))

    return to


def test_a_changed_line_revises_and_a_deleted_one_retires(api, edit):
    edit(PORT, BACKUPS)
    port, backups = api.memories()
    report = edit(NEW_PORT)
    assert (report.totals["revised"], report.totals["retired"], api.texts()) == (1, 1, [NEW_PORT])
    assert [api.get(f"memories/{m['id']}")["state"] for m in (port, backups)] == ["revised", "retired"]
    assert edit(NEW_PORT).totals == {"repeated": 1}


def test_a_line_can_go_back_to_what_it_was(api, edit):
    for lines in ([PORT], [NEW_PORT], [PORT], [], [PORT], [PORT]):
        edit(*lines)
        assert api.texts() == lines


def test_lines_that_change_before_the_flush_end_right(api, edit):
    edit(PORT, BACKUPS, flush=False)
    edit(NEW_PORT)
    assert api.texts() == [NEW_PORT]


def test_without_sync_nothing_is_retired_until_the_next_sync(api, edit):
    edit(PORT, follow=False)
    edit(BACKUPS, follow=False)
    assert api.texts() == [PORT, BACKUPS]
    assert edit(BACKUPS, dry_run=True).totals["retired"] == 1
    assert api.texts() == [PORT, BACKUPS]
    edit(BACKUPS)
    assert api.texts() == [BACKUPS]


def test_a_line_that_moves_stays_and_a_deleted_file_retires(api, edit, tmp_path):
    edit(PORT, BACKUPS)
    port, _ = api.memories()
    (tmp_path / "notes/MEMORY.md").unlink()
    edit(PORT, name="kiln.md")
    assert api.memories() == [port]


def test_another_folder_is_left_alone(api, edit, tmp_path):
    bring(api, written(tmp_path / "notes-old", "MEMORY.md", BACKUPS).parent)
    edit(PORT)
    assert api.texts() == [BACKUPS, PORT]


def test_what_someone_else_also_said_is_not_retired(api, edit):
    edit(PORT)
    api.remember(PORT)
    edit()
    assert api.texts() == [PORT]


def test_an_unreadable_file_retires_nothing(api, edit, tmp_path):
    edit(PORT)
    written(tmp_path / "notes", "MEMORY.md", b"\0" * 40 + b"\x01\x02")
    assert bring(api, tmp_path / "notes", follow=True).refused
    assert api.texts() == [PORT]


def test_an_erased_line_stays_erased_when_it_is_written_again(api, edit):
    edit(PORT)
    api.delete(f"memories/{api.memories()[0]['id']}?erase=true")
    for lines in ([PORT], [], [PORT]):
        edit(*lines)
        assert api.texts() == []
