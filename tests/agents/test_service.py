"""`holdfast service` against scripts that stand in for systemctl and launchctl."""

import fcntl
import os
import plistlib

import pytest
from typer.testing import CliRunner

from holdfast.cli import service
from holdfast.server.service import Launchd, Systemd

STAND_IN = """#!/bin/sh
echo "$*" >> "$HOME/calls"
[ -e "$HOME/broken" ] && echo "Failed to connect to bus" >&2 && exit 1
case "$*" in
  *restart*|bootstrap*) echo yes > "$HOME/running" ;;
  *disable*|bootout*) : > "$HOME/running" ;;
  *show*) [ -s "$HOME/running" ] && echo ActiveState=active || echo ActiveState=inactive ;;
  print*) [ -s "$HOME/running" ] && echo "	state = running" || exit 113 ;;
esac
"""


@pytest.fixture
def run(machine, monkeypatch):
    programs = machine.folder / "bin"
    programs.mkdir()
    for name in ("systemctl", "launchctl"):
        (programs / name).write_text(STAND_IN)
        (programs / name).chmod(0o755)
    for name in [name for name in os.environ if name.startswith(("HOLDFAST_", "XDG_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setenv("HOME", str(machine.home))
    monkeypatch.setattr(service, "manager_here", Systemd)
    return lambda *arguments, **variables: CliRunner().invoke(service.app, arguments, env=variables)


@pytest.mark.parametrize("manager", [Systemd, Launchd])
def test_the_service_is_installed_checked_and_removed(run, machine, server, monkeypatch, manager):
    monkeypatch.setattr(service, "manager_here", manager)
    home = str(machine.holdfast_home.rename(machine.folder / 'a "100%" home'))
    assert "not installed" in run("status").stderr
    installed = run("install", "--port", "7500", HOLDFAST_HOME=home, HOLDFAST_TOKEN="marmot")
    assert f"answers at {server.url}" in installed.stdout
    assert manager().environment().items() >= {"HOLDFAST_HOME": home, "HOLDFAST_PORT": "7500"}.items()
    assert "marmot" not in manager().path.read_text()
    assert manager().path.stat().st_mode & 0o077 == 0
    assert run("status").exit_code == 0
    assert "no longer set: HOLDFAST_PORT" in run("install", HOLDFAST_HOME=home).stderr

    (machine.folder / 'a "100%" home' / "url").unlink()
    silent = run("status")
    assert (silent.exit_code, "does not answer" in silent.stderr) == (1, True)
    assert run("uninstall").exit_code == 0
    assert not manager().path.exists()
    assert not manager().state().running


def test_a_models_key_is_passed_on_only_with_a_model_and_never_shown(run, machine):
    assert "ANTHROPIC" not in run("install", "--dry-run", ANTHROPIC_API_KEY="marmot").stdout
    variables = {"ANTHROPIC_API_KEY": "marmot", "HOLDFAST_MODEL": "anthropic:small"}
    assert "ANTHROPIC_API_KEY=(hidden)" in run("install", "--dry-run", **variables).stdout
    assert not Systemd().path.exists()
    assert "marmot" not in run("install", **variables).output
    assert Systemd().environment()["ANTHROPIC_API_KEY"] == "marmot"


def test_the_launchd_agent_starts_a_real_command(run, machine, monkeypatch):
    monkeypatch.setattr(service, "manager_here", Launchd)
    command = plistlib.loads(run("install", "--dry-run").stdout_bytes)["ProgramArguments"]
    assert command[-2:] == ["up", "--no-open"]
    assert machine.run(*command[-2:], "--help").returncode == 0


def test_nothing_is_written_if_the_service_could_not_start(run, machine, monkeypatch):
    assert "HOLDFAST_PROT is not a setting" in run("install", HOLDFAST_PROT="1").output
    with open(machine.holdfast_home / "server.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "already running" in run("install").stderr
    (machine.home / "broken").touch()
    assert "Failed to connect to bus" in run("install").stderr
    assert "has no systemctl" in run("install", PATH=str(machine.home)).stderr
    assert not Systemd().path.exists()


def test_a_unit_that_the_user_wrote_is_kept_unless_forced(run):
    unit = Systemd().path
    unit.parent.mkdir(parents=True)
    unit.write_text("[Service]\nExecStart=holdfast up\n")
    assert (run("install").exit_code, run("uninstall").exit_code) == (1, 1)
    assert unit.read_text() == "[Service]\nExecStart=holdfast up\n"
    assert run("install", "--force").exit_code == 0
    assert "--no-open" in unit.read_text()
