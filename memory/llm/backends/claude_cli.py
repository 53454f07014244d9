"""The Claude CLI in print mode, for people with a subscription and no API key."""

import errno
import json
import os
import re
import signal
import subprocess
import tempfile
from dataclasses import dataclass, replace
from typing import Any

from memory.llm.backends import ModelReply, ModelRequest, reply_costing
from memory.predicates.failures import BackendError, FailureCause, is_limit_notice, is_usable

# Hooks that an administrator manages survive every flag below. Ours see this variable and do nothing.
GUARD_VARIABLE = "HOLDFAST_MODEL_CALL"
ISOLATION = [
    *("--tools", ""),
    "--strict-mcp-config",
    *("--settings", '{"disableAllHooks":true}'),
    "--no-session-persistence",
    "--disable-slash-commands",
]
# Also keeps CLAUDE.md and auto memory out of the prompt. Older versions do not know it.
SAFE_MODE = "--safe-mode"
# A key would override the subscription, and bill an account that the operator did not name.
WITHHELD_VARIABLES = {"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDECODE"}
OUT_OF_RESOURCES = {errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE}
KILLED = {128 + signal.SIGTERM, 128 + signal.SIGINT, 137}


@dataclass(frozen=True)
class ClaudeCli:
    model: str = ""

    def complete(self, request: ModelRequest, timeout: float) -> ModelReply:
        command = ["claude", "-p", "--output-format", "json", *ISOLATION, "--system-prompt", request.system]
        if self.model:
            command += ["--model", self.model]
        if request.schema:
            command += ["--json-schema", json.dumps(request.schema)]
        prompt = _prompt_of(request)
        try:
            finished = _run([*command, SAFE_MODE], prompt, timeout)
            if finished.returncode and re.search(f"unknown option.*{SAFE_MODE}", finished.stderr):
                finished = _run(command, prompt, timeout)
        except subprocess.TimeoutExpired:
            return ModelReply(
                error=BackendError("The Claude CLI did not answer in time.", evident=FailureCause.TIMEOUT)
            )
        except OSError as error:
            cause = FailureCause.PROCESS_CAP if error.errno in OUT_OF_RESOURCES else FailureCause.CLI_MISSING
            return ModelReply(
                error=BackendError(f"Could not start `claude`: {error.strerror}.", evident=cause)
            )
        return _reply_of(finished)


def _prompt_of(request: ModelRequest) -> str:
    if len(request.messages) == 1:
        return str(request.messages[0]["content"])
    transcript = json.dumps(request.messages, ensure_ascii=False)
    return f"This is the conversation so far, as JSON. Write only the assistant's next turn.\n{transcript}"


def _run(command: list[str], prompt: str, timeout: float) -> subprocess.CompletedProcess[str]:
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in WITHHELD_VARIABLES and not name.startswith("HOLDFAST_")
    }
    with tempfile.TemporaryDirectory(prefix="holdfast-model-") as empty_folder:
        return subprocess.run(
            command,
            input=prompt,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=empty_folder,
            env={**environment, GUARD_VARIABLE: "1"},
            timeout=timeout,
            check=False,
        )


def _reply_of(finished: subprocess.CompletedProcess[str]) -> ModelReply:
    # Limits come with exit status 1 and an empty stderr, so stdout is read whatever the status.
    result = _result_in(finished.stdout)
    if result is None:
        status = finished.returncode
        said = finished.stderr.strip() or finished.stdout.strip()
        evident = FailureCause.PROCESS_CAP if status < 0 or status in KILLED else None
        return ModelReply(
            error=BackendError(said or f"`claude` exited with status {status}.", evident=evident)
        )

    reply = reply_costing(result.get("usage"))
    text, subtype = str(result.get("result") or ""), str(result.get("subtype") or "success")
    if not is_usable(stop := result.get("stop_reason")):
        return replace(reply, error=BackendError(f"The answer stopped with {stop}.", code=str(stop)))
    if result.get("is_error") or subtype != "success" or is_limit_notice(text):
        said = text or " ".join(map(str, result.get("errors") or [subtype]))
        return replace(reply, error=BackendError(said, status=_status_of(result, said), code=subtype))
    structured = result.get("structured_output")
    return replace(reply, text=text if structured is None else json.dumps(structured))


def _result_in(stdout: str) -> dict[str, Any] | None:
    """The result object. With `verbose` in the user's settings it is the last of a list of events."""
    for candidate in (stdout, *reversed(stdout.split("\n"))):
        try:
            printed = json.loads(candidate)
        except ValueError:
            continue
        for event in reversed(printed) if isinstance(printed, list) else [printed]:
            if isinstance(event, dict) and event.get("type") == "result":
                return event
    return None


def _status_of(result: dict[str, Any], said: str) -> int | None:
    if isinstance(status := result.get("api_error_status"), int):
        return status
    quoted = re.search(r"API Error:? \(?(\d{3})\b", said)
    return int(quoted[1]) if quoted else None
