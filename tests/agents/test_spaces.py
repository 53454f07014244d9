import shutil

import pytest

from memory.predicates.validation import checked_space_name
from memory.projects.spaces import current_space, person_space, project_space, spaces_beside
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
