"""Handle one event of a coding agent, read from standard input. `holdfast connect AGENT` sets this up."""

import json
import os
import sys
import threading
import time
from typing import Any, NoReturn

DEFAULT_SECONDS = 2.0
LONGEST_SECONDS = 25.0


def main() -> NoReturn:
    """Always exits 0, and in time: exit code 2 would block the user's prompt, and so would waiting."""
    try:
        seconds = _time_limit()
        watchdog = threading.Timer(seconds, os._exit, [0])
        watchdog.daemon = True
        watchdog.start()
        _run(time.monotonic() + seconds)
    except Exception as error:  # noqa: BLE001 - reported, but it must not reach the user's prompt
        print(f"holdfast hook: {type(error).__name__}: {error}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)


def _run(deadline: float) -> None:
    if os.environ.get("HOLDFAST_MODEL_CALL"):
        return  # This Claude is Holdfast's own extractor, whose prompts must not be remembered.
    if "--help" in sys.argv or sys.stdin.isatty():
        print(f"Usage: holdfast hook [claude-code|codex|gemini] < EVENT.json\n\n{__doc__}", flush=True)
        return
    # Here, so that a broken installation exits 0 too.
    from holdfast.agents.hooks import BadEvent, HookEvent, handle
    from holdfast.agents.programs import AGENTS, CLAUDE_CODE

    name = next((word for word in sys.argv[2:] if not word.startswith("-")), CLAUDE_CODE.name)
    if name not in AGENTS:
        raise BadEvent(f"{name!r} is none of {', '.join(AGENTS)}")
    handle(HookEvent.parse(AGENTS[name], sys.stdin.buffer.read()), deadline, _answer)


def _answer(output: dict[str, Any]) -> None:
    print(json.dumps(output), flush=True)


def _time_limit() -> float:
    setting = os.environ.get("HOLDFAST_HOOK_TIMEOUT") or str(DEFAULT_SECONDS)
    if setting.replace(".", "", 1).isdecimal() and 0 < float(setting) <= LONGEST_SECONDS:
        return float(setting)
    complaint = f"HOLDFAST_HOOK_TIMEOUT must be seconds above 0 and up to {LONGEST_SECONDS:g}"
    print(f"holdfast hook: {complaint}. Using {DEFAULT_SECONDS:g}.", file=sys.stderr, flush=True)
    return DEFAULT_SECONDS
