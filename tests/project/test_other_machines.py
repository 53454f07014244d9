"""What depends on the machine: its disk, its folders' owners and its Python."""

import os
import shutil
import subprocess

import pytest
from django.conf import settings
from typer.testing import CliRunner

from holdfast.cli import backup
from holdfast.server.settings import databases
from memory.exchange import mirror
from tests.support.environment import ROOT


@pytest.mark.sqlite
def test_a_commit_is_flushed_past_the_drives_cache_on_macos():
    pragmas = databases(settings.HOLDFAST)["default"]["OPTIONS"]["init_command"].split(";")
    assert {"PRAGMA fullfsync=ON", "PRAGMA synchronous=FULL"} <= set(pragmas)


@pytest.mark.sqlite
def test_a_backup_with_no_path_goes_to_the_home_if_the_working_folder_is_not_ours(api, monkeypatch, tmp_path):
    api.remember("The ladder is in the barn")
    monkeypatch.chdir(tmp_path)
    # By hand, since root may write anywhere.
    monkeypatch.setattr(
        os, "access", lambda path, mode, allowed=os.access: path != "." and allowed(path, mode)
    )
    said = CliRunner().invoke(backup.app, []).stdout
    [made] = (settings.HOLDFAST.home / "backups").glob("*.zip")
    assert str(made) in said


@pytest.mark.sqlite
def test_a_mirror_in_another_users_repository_says_why_it_is_not_committed(api, monkeypatch, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path / "theirs"], check=True)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    api.remember("The ladder is in the barn")
    written = mirror.write(mirror.register(tmp_path / "theirs", "s", scheduled=None, git=True))
    assert not written.committed and "safe.directory" in written.problems[0]


def test_the_install_script_replaces_an_environment_that_cannot_be_used(tmp_path):
    def program(path, script):
        path.parent.mkdir(parents=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    (tmp_path / "scripts").mkdir()
    shutil.copy(ROOT / "scripts/install", tmp_path / "scripts")
    for name in ("pyproject.toml", "constraints.txt"):
        (tmp_path / name).touch()
    program(tmp_path / ".venv/bin/python", "echo 'No module named pip' >&2; exit 1")
    program(tmp_path / "bin/python3", 'if [ "$2" = venv ]; then printf "#!/bin/sh\\n" > .venv/bin/python; fi')
    environment = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.defpath}"}
    done = subprocess.run([tmp_path / "scripts/install"], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / ".venv/installed").exists()
