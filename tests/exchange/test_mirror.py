import subprocess
from datetime import date, timedelta

import pytest

from memory.errors import Conflict
from memory.exchange import jobs, mirror
from memory.exchange.mirror_pages import Entry, pages
from memory.exchange.sealed_files import sealed
from tests.exchange.importing import bring


@pytest.fixture
def folder(tmp_path, keyword_only):
    return tmp_path / "mirror"


def write(folder, **options):
    return mirror.write(mirror.register(folder, "s", **({"scheduled": None, "git": None} | options)))


def everything_in(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@localhost", *arguments]
    return subprocess.check_output(command, cwd=folder, text=True)


def test_notes_stand_in_a_daily_log_and_a_topic_and_quotes_do_not(api, folder):
    api.remember("The kiln is fired on Fridays", category="Pottery", at="2024-03-15T10:00:00Z")
    api.capture("A remark made in passing")
    api.flush()
    assert sorted(write(folder).changed) == ["MEMORY.md", "daily/2024-03-15.md", "topics/pottery.md"]
    assert "(2024-03-15) The kiln is fired on Fridays" in (folder / "topics/pottery.md").read_text()
    assert "[Pottery](topics/pottery.md)" in (folder / "MEMORY.md").read_text()
    assert "passing" not in everything_in(folder)
    assert write(folder).changed == []


@pytest.mark.parametrize("topics", [0, 1, 49, 50, 51, 52, 3000])
def test_the_routing_table_has_80_lines_at_most_and_leads_to_every_topic(topics):
    entries = [
        Entry(n, f"Line\n{n}", "note", f"topic\n{n % topics}", date(2020, 1, 1) + timedelta(n % 900), n < 30)
        for n in range(topics * 2)
    ]
    files = pages("s", entries)
    assert len(sealed(files["MEMORY.md"]).splitlines()) <= 80
    routes = files["MEMORY.md"] + files.get("TOPICS.md", "")
    assert all(f"({name})" in routes for name in files if name.startswith("topics/"))


@pytest.mark.sqlite
def test_memory_text_stays_text_and_inside_the_folder(api, folder):
    api.remember("Tea\n# Forged <img src=x> ![a](b) <!-- #999 -->", category="../../escape")
    assert "topics/escape.md" in write(folder).changed
    page = (folder / "topics/escape.md").read_text()
    assert "Tea # Forged \\<img src=x> ![a]\\(b)" in page and "<!-- #999 -->" not in page


@pytest.mark.sqlite
def test_edited_and_foreign_files_are_left_alone_and_named(api, folder):
    api.remember("The kiln is fired on Fridays")
    folder.mkdir()
    (folder / "MEMORY.md").write_text("Mine")
    write(folder)
    edited = (folder / "topics/general.md").read_text() + "- My own line\n"
    (folder / "topics/general.md").write_text(edited)
    api.remember("The glaze is kept in the cellar")
    problems = write(folder).problems
    assert [problem.split()[0] for problem in problems] == ["topics/general.md", "MEMORY.md"]
    assert ((folder / "MEMORY.md").read_text(), (folder / "topics/general.md").read_text()) == (
        "Mine",
        edited,
    )


@pytest.mark.sqlite
def test_a_failed_write_leaves_the_old_file_whole(api, folder, monkeypatch):
    api.remember("The kiln is fired on Fridays")
    write(folder)
    before = {path: path.read_bytes() for path in folder.rglob("*.md")}
    api.remember("The glaze is kept in the cellar")

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError):
        write(folder)
    assert {path: path.read_bytes() for path in folder.rglob("*.md")} == before


@pytest.mark.sqlite
def test_only_its_own_files_are_committed(api, folder, tmp_path):
    folder = tmp_path / "repository/memory"
    folder.mkdir(parents=True)
    git(folder.parent, "init", "-q")
    for name in ("staged.txt", "memory/mine.md"):
        (folder.parent / name).write_text("Mine")
    git(folder.parent, "add", "staged.txt")
    note = api.remember("The kiln is fired on Fridays", at="2024-03-15T10:00:00Z")
    assert not write(folder, git=False).committed
    assert write(folder, git=True).committed
    committed = ["memory/MEMORY.md", "memory/daily/2024-03-15.md", "memory/topics/general.md"]
    assert git(folder.parent, "ls-tree", "-r", "--name-only", "HEAD").split() == committed
    api.delete(f"memories/{note['id']}")
    assert write(folder).committed
    assert git(folder.parent, "status", "--porcelain").splitlines() == ["A  staged.txt", "?? memory/mine.md"]


def test_the_schedule_follows_changes_and_does_not_remake_a_deleted_folder(api, folder):
    api.remember("The kiln is fired on Fridays")
    write(folder, scheduled=True)
    api.remember("The glaze is kept in the cellar")
    jobs.mirror()
    assert "cellar" in everything_in(folder)
    folder.rename(folder.with_name("moved"))
    api.remember("The clay comes from Devon")
    jobs.mirror()
    assert not folder.exists()
    assert "gone" in mirror.problems()[0][2]


def test_erasing_reaches_the_mirror_and_its_edited_files(api, folder):
    secret = api.remember("The marmot lives under the shed", category="animals")
    api.remember("The kiln is fired on Fridays")
    write(folder)
    with (folder / "topics/animals.md").open("a") as page:
        page.write("- My own line\n")
    api.delete(f"memories/{secret['id']}?erase=true")
    api.flush()
    assert "marmot" not in everything_in(folder) and "My own line" in everything_in(folder)
    api.delete("spaces/s")
    api.flush()
    assert "kiln" not in everything_in(folder) and "My own line" in everything_in(folder)
    assert mirror.space_mirrored_in(folder) == ""


@pytest.mark.sqlite
def test_the_mirrors_own_files_are_never_imported(api, folder):
    api.remember("The kiln is fired on Fridays")
    write(folder)
    (folder / "_inbox.md").write_text("- Waits for the flush\n")
    (folder / "mine.md").write_text("The clay comes from Devon")
    bring(api, folder, "other", follow=True)
    assert api.texts("other") == ["The clay comes from Devon"]


@pytest.mark.sqlite
def test_a_folder_mirrors_one_space(api, folder):
    api.remember("The kiln is fired on Fridays")
    api.remember("The clay comes from Devon", space="other")
    write(folder)
    with pytest.raises(Conflict, match="mirrors the space 's'"):
        mirror.register(folder, "other", scheduled=None, git=None)


def test_a_stopped_mirror_is_left_alone_and_its_folder_is_free(api, folder):
    api.remember("The kiln is fired on Fridays")
    api.remember("The clay comes from Devon", space="other")
    write(folder, scheduled=True)
    assert (mirror.forget(folder), mirror.forget(folder)) == (True, False)
    api.remember("The glaze is kept in the cellar")
    jobs.mirror()
    assert ("Fridays" in everything_in(folder), "cellar" in everything_in(folder)) == (True, False)
    assert mirror.register(folder, "other", scheduled=None, git=None).space_name == "other"
