import shutil
from pathlib import Path

import pytest

from holdfast.agents import mcp_server
from holdfast.agents.workspace import FOLDER_VARIABLES, space_and_warning
from memory.predicates.validation import checked_space_name
from memory.projects.spaces import current_space, is_stray, person_space, project_space, spaces_beside
from tests.agents.machine import git, repository


@pytest.mark.parametrize(
    "remote",
    [
        "git@example.org:acme/api.git",
        "https://example.org/Acme/api",
        "https://ines:hunter2@example.org/acme/api.git/",
        "ssh://git@example.org:2222/acme/api.git",
    ],
)
def test_every_form_of_a_remote_names_one_space(tmp_path, remote):
    assert project_space(repository(tmp_path / "clone", remote)) == "project/example.org/acme/api"


@pytest.mark.parametrize("in_git", [True, False])
def test_folders_with_like_names_get_different_spaces(tmp_path, in_git):
    folders = [tmp_path / path for path in ("north/api", "south/api", "a/b-c", "a-b/c", "倉庫", "仓库")]
    spaces = {project_space(repository(folder) if in_git else folder) for folder in folders}
    assert len(set(map(checked_space_name, spaces))) == len(folders)


def test_odd_remotes_get_valid_and_different_spaces(tmp_path):
    paths = ["~ines/a b", "~ines/a_b", "a/../b", "x" * 300, "x" * 301]
    folders = [repository(tmp_path / str(n), f"git@example.org:{path}") for n, path in enumerate(paths)]
    assert len({checked_space_name(project_space(folder)) for folder in folders}) == len(paths)


@pytest.mark.parametrize("remote", [None, "git@example.org:acme/api.git"])
def test_worktrees_and_subfolders_share_the_space(tmp_path, remote):
    main = repository(tmp_path / "main", remote)
    git(main, "commit", "--allow-empty", "-m", "Start")
    git(main, "worktree", "add", str(tmp_path / "feature"))
    assert project_space(tmp_path / "feature") == project_space(main / "src" / "gone") == project_space(main)
    shutil.rmtree(main / ".git" / "worktrees")
    assert project_space(tmp_path / "feature") == project_space(main)


def test_a_clone_of_a_local_repository_shares_its_space(tmp_path):
    origin = repository(tmp_path / "origin")
    git(tmp_path, "clone", "origin", "copy")
    assert project_space(tmp_path / "copy") == project_space(origin)


def test_origin_wins_over_an_earlier_remote(tmp_path):
    folder = repository(tmp_path / "api")
    git(folder, "remote", "add", "upstream", "git@example.org:other/api.git")
    assert project_space(folder) == "project/example.org/other/api"
    git(folder, "remote", "add", "origin", "git@example.org:acme/api.git")
    assert project_space(folder) == "project/example.org/acme/api"


def test_a_repository_in_the_home_folder_does_not_join_its_projects(tmp_path, monkeypatch):
    home = repository(tmp_path / "home", "git@example.org:ines/dotfiles.git")
    monkeypatch.setenv("HOME", str(home))
    assert project_space(home / "taxes") != project_space(home / "novel")


def test_the_variable_overrides_git_config_which_overrides_the_remote(tmp_path, monkeypatch):
    folder = repository(tmp_path / "api", "git@example.org:acme/api.git")
    git(folder, "config", "holdfast.space", "team/kiln #2")
    assert current_space(folder) == "team/kiln #2"
    monkeypatch.setenv("HOLDFAST_SPACE", "other")
    assert current_space(folder) == "other"


def test_the_persons_space_follows_the_login_and_can_be_switched_off(monkeypatch):
    monkeypatch.setenv("LOGNAME", "Ines")
    assert (spaces_beside("kiln"), spaces_beside("user/ines")) == (["user/ines"], [])
    monkeypatch.setenv("HOLDFAST_PERSON_SPACE", "")
    assert person_space() is None


@pytest.fixture
def main(tmp_path):
    folder = repository(tmp_path / "api", "git@example.org:acme/api.git")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    return folder


def test_a_worktree_that_was_deleted_by_hand_keeps_its_repositorys_space(tmp_path, main):
    git(main, "worktree", "add", "--detach", "../scratch")
    shutil.rmtree(tmp_path / "scratch")
    assert project_space(tmp_path / "scratch" / "src") == project_space(main)


@pytest.mark.parametrize("name", ["api-login", "api-fix-login", "login", "api.worktrees/anything"])
def test_a_worktree_that_git_removed_is_known_by_its_branch_even_once_merged(tmp_path, main, name):
    git(main, "worktree", "add", "-b", "fix/login", tmp_path / name)
    git(tmp_path / name, "commit", "--allow-empty", "-m", "Fix")
    git(main, "worktree", "remove", tmp_path / name)
    assert project_space(tmp_path / name) == project_space(main)
    git(main, "merge", "fix/login")
    git(main, "branch", "-d", "fix/login")
    assert project_space(tmp_path / name) == project_space(main)


def test_a_folder_that_is_gone_joins_no_project_without_evidence(tmp_path, main):
    git(main, "branch", "login")
    git(tmp_path, "clone", "-q", "--branch", "login", "api", "other")
    for name in ("api-docs", "master", "login"):  # Two repositories have the last.
        assert is_stray(str(tmp_path / name), project_space(tmp_path / name))
    assert not is_stray(str(tmp_path), project_space(tmp_path))


def test_an_import_warns_of_a_folder_that_no_repository_claims(machine):
    conversation = machine.conversation(machine.folder / "work" / "gone")
    conversation.says("user", "The kiln fires at cone six.")
    (notice,) = machine.json("import", conversation.transcript, "--dry-run")["notices"]
    assert f"{conversation.folder} is gone" in notice


def test_a_conversation_whose_folder_is_removed_before_its_capture_keeps_its_space(machine, texts):
    folder = repository(machine.folder / "work" / "brief", f"git@example.org:acme/{machine.login}.git")
    space, conversation = project_space(folder), machine.conversation(folder)
    conversation.start()
    conversation.says("user", "The kiln fires at cone six.")
    shutil.rmtree(folder)
    conversation.stop()
    assert "The kiln fires at cone six." in texts(space)


@pytest.mark.parametrize("started_in", ["~", "/"])
def test_an_mcp_server_outside_any_project_finds_the_project_or_warns(
    tmp_path, main, monkeypatch, started_in
):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in FOLDER_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(Path(started_in).expanduser())
    assert space_and_warning(None, "~/api") == (project_space(main), "")
    assert space_and_warning("team/kiln", None) == ("team/kiln", "")
    assert "does not exist" in space_and_warning(None, "~/mistyped")[1]
    for folder in (None, "", "${workspaceFolder}"):
        assert "no project" in space_and_warning(None, folder)[1]
    monkeypatch.setenv("WORKSPACE_FOLDER_PATHS", str(main))
    assert space_and_warning(None, None) == (project_space(main), "")


def test_the_agent_is_told_of_that_warning(holdfast):
    server = mcp_server.build(holdfast, "kiln", opening=False, warning="This is no project.")
    assert "This is no project." in server.instructions
