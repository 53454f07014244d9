"""Keeps `holdfast up` running for one user: as a systemd user unit, or as a launchd agent."""

import os
import plistlib
import re
import shlex
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple
from xml.parsers.expat import ExpatError

MARK = "Written by `holdfast service install`."
RESTART_SECONDS = 5
STOP_SECONDS = 25


class ServiceError(Exception):
    """The service manager is missing, or refused."""


class ServiceState(NamedTuple):
    running: bool
    detail: str


class ServiceManager(ABC):
    path: Path
    advice = ""

    @abstractmethod
    def definition(self, command: list[str], environment: dict[str, str]) -> str: ...

    @abstractmethod
    def environment(self) -> dict[str, str]:
        """As the installed file has it."""

    @abstractmethod
    def state(self) -> ServiceState:
        """Raises if the manager cannot be asked."""

    @abstractmethod
    def start(self) -> None:
        """Now and at each login, from the file as it is now."""

    @abstractmethod
    def remove(self) -> None: ...

    @abstractmethod
    def log(self) -> str:
        """Where the server's output is."""

    def is_someone_elses(self) -> bool:
        return self.path.exists() and MARK.encode() not in self.path.read_bytes()


class Systemd(ServiceManager):
    UNIT = "holdfast.service"
    advice = "It runs while you are logged in. `loginctl enable-linger` keeps it running after that."

    def __init__(self) -> None:
        configuration = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        self.path = configuration / "systemd" / "user" / self.UNIT

    def definition(self, command: list[str], environment: dict[str, str]) -> str:
        if re.search(r"""["'\\]""", command[0]):
            raise ServiceError(f"systemd runs no program with a quote or backslash in its path: {command[0]}")
        lines = [
            f"# {MARK}",
            "[Unit]",
            "Description=Holdfast, a memory for AI agents",
            "",
            "[Service]",
            "Type=exec",
            f"ExecStart={' '.join(map(_quoted, command))}",
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()),
            "Restart=on-failure",
            f"RestartSec={RESTART_SECONDS}",
            "# The server stops its own job runner.",
            "KillMode=mixed",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return "\n".join(lines) + "\n"

    def environment(self) -> dict[str, str]:
        lines = re.findall(r"^Environment=(.*)", self.path.read_text("utf-8", "replace"), re.MULTILINE)
        try:
            words = [word for line in lines for word in shlex.split(line)]
        except ValueError as error:
            raise ServiceError(f"Cannot read an Environment line of {self.path}: {error}.") from None
        specifiers = {"%%": "%", "%h": str(Path.home())}
        words = [re.sub(r"%[%h]", lambda found: specifiers[found[0]], word) for word in words]
        return dict(word.split("=", 1) for word in words if "=" in word)

    def state(self) -> ServiceState:
        shown = self._systemctl("show", self.UNIT, "--property=ActiveState,SubState")
        fields = dict(line.split("=", 1) for line in shown.splitlines() if "=" in line)
        active = fields.get("ActiveState", "unknown")
        return ServiceState(active == "active", f"{active}, {fields.get('SubState', 'unknown')}")

    def start(self) -> None:
        self._systemctl("daemon-reload")
        self._systemctl("enable", self.UNIT)
        self._systemctl("restart", self.UNIT)

    def remove(self) -> None:
        self._systemctl("disable", "--now", self.UNIT)
        self.path.unlink(missing_ok=True)
        self._systemctl("daemon-reload")

    def log(self) -> str:
        return f"journalctl --user -u {self.UNIT}"

    def _systemctl(self, *arguments: str) -> str:
        return _run("systemctl", "--user", *arguments).stdout


class Launchd(ServiceManager):
    LABEL = "local.holdfast"

    def __init__(self) -> None:
        self.path = Path.home() / "Library" / "LaunchAgents" / f"{self.LABEL}.plist"
        self._log = Path.home() / "Library" / "Logs" / "holdfast.log"
        self._domain = f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{self.LABEL}"

    def definition(self, command: list[str], environment: dict[str, str]) -> str:
        agent = {
            "Label": self.LABEL,
            "ProgramArguments": command,
            "EnvironmentVariables": environment,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": RESTART_SECONDS,
            "StandardOutPath": str(self._log),
            "StandardErrorPath": str(self._log),
        }
        return plistlib.dumps(agent).decode().replace("<plist ", f"<!-- {MARK} -->\n<plist ", 1)

    def environment(self) -> dict[str, str]:
        try:
            return dict(plistlib.loads(self.path.read_bytes()).get("EnvironmentVariables", {}))
        except (ValueError, ExpatError) as error:
            raise ServiceError(f"Cannot read {self.path}: {error}.") from None

    def state(self) -> ServiceState:
        shown = _run("launchctl", "print", self._target, check=False)
        state = re.search(r"^\s*state = (.+)", shown.stdout, re.MULTILINE)
        detail = state[1] if state and not shown.returncode else "not loaded"
        # xpcproxy is launchd's own step before the program runs.
        return ServiceState(detail in ("running", "xpcproxy"), detail)

    def start(self) -> None:
        self._log.parent.mkdir(parents=True, exist_ok=True)
        self._log.touch(mode=0o600)  # It will hold a sign-in link.
        self._unload()
        _run("launchctl", "enable", self._target)
        _run("launchctl", "bootstrap", self._domain, str(self.path))

    def remove(self) -> None:
        self._unload()
        self.path.unlink(missing_ok=True)

    def log(self) -> str:
        return str(self._log)

    def _unload(self) -> None:
        if self.state().detail == "not loaded":
            return
        _run("launchctl", "bootout", self._target)
        # It returns before the job has ended, and until then the label cannot be loaded again.
        deadline = time.monotonic() + STOP_SECONDS
        while self.state().detail != "not loaded" and time.monotonic() < deadline:
            time.sleep(0.2)


def manager_here() -> ServiceManager:
    return Launchd() if sys.platform == "darwin" else Systemd()


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"'


def _run(*command: str, check: bool = True) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
    except FileNotFoundError:
        raise ServiceError(
            f"This machine has no {command[0]}. Have its own supervisor run `holdfast up --no-open`."
        ) from None
    except subprocess.TimeoutExpired:
        raise ServiceError(f"`{shlex.join(command)}` did not end.") from None
    if check and done.returncode:
        raise ServiceError(f"`{shlex.join(command)}` failed: {done.stderr.strip() or done.returncode}")
    return done
