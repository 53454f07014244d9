"""A user's machine: a temporary home, projects in it, and `holdfast` run as a real process."""

import html
import json
import os
import subprocess
import uuid
from datetime import UTC, datetime
from pathlib import Path

from memory.projects.spaces import project_space
from tests.support.processes import HOLDFAST


def unique(label):
    return f"{label}-{uuid.uuid4().hex[:8]}"


def now():
    return datetime.now(UTC).isoformat()


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def repository(folder, remote=None):
    folder.mkdir(parents=True)
    git(folder, "init")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


class Machine:
    def __init__(self, folder, url, token):
        self.folder = folder
        self.home = folder / "home"
        self.holdfast_home = self.home / ".holdfast"
        self.holdfast_home.mkdir(parents=True)
        self.point_at(url)
        (self.holdfast_home / "token").write_text(token)
        self.project = repository(folder / "work" / "kiln")
        self.space = project_space(self.project)
        self.login = unique("ines")
        self.environment = {
            "PATH": f"{Path(HOLDFAST).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.home),
            "LOGNAME": self.login,
            "HOLDFAST_HOOK_TIMEOUT": "25",  # Test machines are often busy.
        }

    def point_at(self, url):
        (self.holdfast_home / "url").write_text(url)

    def run(self, *arguments, input="", cwd=None, **variables):
        return subprocess.run(
            [HOLDFAST, *map(str, arguments)],
            input=input,
            cwd=cwd or self.project,
            env=self.environment | variables,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def json(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def conversation(self, folder=None):
        return Conversation(self, folder or self.project)


class Conversation:
    """Plays Claude Code's part: writes a transcript and sends the documented hook payloads."""

    hook = ("hook",)

    def __init__(self, machine, folder):
        self.machine = machine
        self.folder = folder
        self.id = str(uuid.uuid4())
        self.transcript = machine.home / ".claude" / "projects" / "project" / f"{self.id}.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)

    def line(self, role, content):
        entry = {
            "type": role,
            "uuid": str(uuid.uuid4()),
            "sessionId": self.id,
            "cwd": str(self.folder),
            "timestamp": now(),
            "message": {"role": role, "content": content},
        }
        return json.dumps(entry) + "\n"

    def write(self, text):
        with self.transcript.open("a") as file:
            file.write(text)

    def says(self, role, content):
        self.write(self.line(role, content))

    def payload(self, event, **fields):
        common = {"session_id": self.id, "transcript_path": str(self.transcript), "cwd": str(self.folder)}
        return json.dumps({**common, "hook_event_name": event, **fields})

    def event(self, event, environment=None, **fields):
        done = self.machine.run(*self.hook, input=self.payload(event, **fields), **(environment or {}))
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout) if done.stdout else {}

    def start(self, source="startup"):
        return context_in(self.event("SessionStart", source=source))

    def prompt(self, text):
        return context_in(self.event("UserPromptSubmit", prompt=text))

    def stop(self):
        assert self.event("Stop", stop_hook_active=False, last_assistant_message="Done.") == {}


def context_in(output):
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")


class CodexConversation(Conversation):
    """Plays Codex's part, as version 0.177 writes its rollout."""

    hook = ("hook", "codex")

    def __init__(self, machine, folder):
        self.machine, self.folder, self.id = machine, folder, str(uuid.uuid4())
        self.transcript = machine.home / ".codex" / "sessions" / "2026" / f"rollout-{self.id}.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        self.record("session_meta", id=self.id, cwd=str(folder))

    def record(self, kind, **payload):
        self.write(json.dumps({"timestamp": now(), "type": kind, "payload": payload}) + "\n")

    def item(self, role, text):
        self.record(
            "response_item", type="message", role=role, content=[{"type": "input_text", "text": text}]
        )

    def says(self, role, content):
        if role == "user":
            self.record("event_msg", type="task_started", turn_id=str(uuid.uuid4()))
        self.item(role, content)

    def is_given(self, context):
        self.item("developer", context)


class GeminiConversation(Conversation):
    """Plays Gemini CLI's part, as version 0.72 writes its chat."""

    hook = ("hook", "gemini")

    def __init__(self, machine, folder):
        self.machine, self.folder, self.id = machine, folder, str(uuid.uuid4())
        store = machine.home / ".gemini" / "tmp" / folder.name
        self.transcript = store / "chats" / f"session-{self.id}.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        (store / ".project_root").write_text(str(folder))
        self.record({"sessionId": self.id, "projectHash": "5f", "kind": "main"})

    def record(self, *entries):
        self.write("".join(json.dumps(entry) + "\n" for entry in entries))

    def message(self, kind, content, **fields):
        return {"id": str(uuid.uuid4()), "timestamp": now(), "type": kind, "content": content, **fields}

    def says(self, role, content):
        prompt, reply = self.message("user", [{"text": content}]), self.message("gemini", content, model="m")
        self.record(prompt if role == "user" else reply, {"$set": {"lastUpdated": now()}})

    def is_given(self, context):
        self.says("user", f"<hook_context>{html.escape(context, quote=False)}</hook_context>")

    def is_compressed(self, kept):
        self.record(
            self.message("user", [{"text": "<state_snapshot>The kiln is cold.</state_snapshot>"}]),
            self.message("gemini", [{"text": "Got it. Thanks for the additional context!"}]),
            self.message("user", [{"text": kept}]),
            {"$patch": {"removeIds": ["earlier"]}},
        )

    def prompt(self, text):
        return context_in(self.event("BeforeAgent", prompt=text))

    def stop(self):
        assert self.event("AfterAgent", prompt="Go.", prompt_response="Done.") == {}
