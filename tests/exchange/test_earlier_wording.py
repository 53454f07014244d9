"""A file that release 0.1.0 imported is not doubled, though its notes now carry more of their headings."""

import pytest

from memory.exchange import batch
from memory.exchange.items import NoteItem
from tests.exchange.importing import bring
from tests.exchange.reading import written

pytestmark = pytest.mark.usefixtures("keyword_only")
PAGE = "- The van is blue\n## Staging\n### Database\n- Port 6543\n## Production\n### Database\n- Port 6543\n"
# As that release sent them.
SENT = {
    "The van is blue": "note:db39e1300736f863b0726a77d443493c",
    "Database: Port 6543": "note:dac30ff05bd725083ddda53c589c6358",
}
NAMED = ["The van is blue", "Staging: Database: Port 6543", "Production: Database: Port 6543"]
each_way = pytest.mark.parametrize(("follow", "as_file"), [(True, True), (False, True), (False, False)])


@pytest.fixture
def imported_then(api, tmp_path):
    def page(as_file):
        path = written(tmp_path, "MEMORY.md", PAGE)
        file = {"file": str(path.resolve())} if as_file else {}
        items = [{"type": "note", "text": text, "origin": origin, **file} for text, origin in SENT.items()]
        api.post("import", space="s", items=items)
        api.flush()
        return path

    return page


@each_way
@pytest.mark.parametrize("notes_per_commit", [1, 100])
def test_a_note_gains_its_headings_as_a_revision(
    api, imported_then, follow, as_file, notes_per_commit, monkeypatch
):
    monkeypatch.setitem(batch._ITEMS_PER_COMMIT, NoteItem, notes_per_commit)
    path = imported_then(as_file)
    assert bring(api, path, follow=follow).totals == {"repeated": 1, "revised": 1, "added": 1}
    assert bring(api, path, follow=follow).totals == {"repeated": 3}
    assert api.texts() == NAMED


@each_way
@pytest.mark.parametrize(
    ("erase", "totals"), [(True, {"repeated": 1, "erased": 2}), (False, {"repeated": 3})]
)
def test_a_note_that_was_erased_or_retired_does_not_return_with_its_headings(
    api, imported_then, follow, as_file, erase, totals
):
    path = imported_then(as_file)
    api.delete(f"memories/{api.memories()[1]['id']}?erase={erase}")
    assert [bring(api, path, follow=follow).totals for _ in range(2)] == [totals, totals]
    assert api.texts() == NAMED[:1]


def test_lines_that_were_carried_over_are_still_followed(api, imported_then, tmp_path):
    path = imported_then(True)
    bring(api, path, follow=True)
    written(tmp_path, "MEMORY.md", PAGE.replace("blue", "red").partition("## Production")[0])
    bring(api, path, follow=True)
    assert api.texts() == [NAMED[1], "The van is red"]


def test_the_rewording_can_be_undone_and_done_again(api, imported_then):
    path = imported_then(True)
    bring(api, path, run="r")
    api.post("imports/r/undo")
    assert api.texts() == list(SENT)
    bring(api, path)
    assert api.texts() == NAMED
