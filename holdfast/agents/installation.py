"""How another program starts this installation, and how such an entry is told from the user's own."""

import os
import re
import shlex
import sys
from pathlib import Path

from holdfast.agents.programs import CLAUDE_CODE, Agent
from holdfast_client.location import home

LOCATION_VARIABLES = ("HOLDFAST_HOME", "HOLDFAST_URL", "HOLDFAST_PERSON_SPACE")
OUR_HOOK = re.compile(
    r"(HOLDFAST_\w+=\S* )*(\S*/)?(holdfast(\.exe)?|python\S* -P -m holdfast) hook( [\w-]+)?"
)


def program() -> list[str]:
    """This installation by its full path, since the other program's PATH need not lead to it."""
    invoked = Path(sys.argv[0])
    if invoked.stem == "holdfast" and invoked.is_file():
        return [str(invoked.absolute())]
    return [sys.executable, "-P", "-m", "holdfast"]


def location() -> dict[str, str]:
    """Where the server is. The token is never written into another program's settings."""
    environment = {}
    if os.environ.get("HOLDFAST_HOME"):
        environment["HOLDFAST_HOME"] = str(home().absolute())
    if url := os.environ.get("HOLDFAST_URL"):
        environment["HOLDFAST_URL"] = url
    if (person := os.environ.get("HOLDFAST_PERSON_SPACE")) is not None:
        environment["HOLDFAST_PERSON_SPACE"] = person
    return environment


def hook_command(agent: Agent) -> str:
    assignments = [f"{name}={shlex.quote(value)}" for name, value in location().items()]
    named = [] if agent is CLAUDE_CODE else [agent.name]
    return " ".join([*assignments, shlex.join([*program(), "hook", *named])])


def is_our_hook(hook: object) -> bool:
    command = hook.get("command") if isinstance(hook, dict) else None
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return False
    return OUR_HOOK.fullmatch(" ".join(re.sub(r"\s", "_", word) for word in words)) is not None


def is_our_server(entry: object) -> bool:
    if not isinstance(entry, dict) or not isinstance(arguments := entry.get("args"), list):
        return False
    return "mcp" in arguments and (
        Path(str(entry.get("command"))).stem == "holdfast" or "holdfast" in arguments
    )
