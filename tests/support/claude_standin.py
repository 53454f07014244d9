"""A program called `claude` that prints what a test tells it to, on a PATH that holds nothing else."""

import json
import sys

PROGRAM = """\
#!{python} -IS
import json, os, pathlib, sys, time

folder = pathlib.Path({folder!r})
plan = json.loads((folder / "plan.json").read_text())
call = dict(argv=sys.argv[1:], stdin=sys.stdin.read(), env=dict(os.environ), cwd_holds=os.listdir())
with (folder / "calls.jsonl").open("a") as calls:
    print(json.dumps(call), file=calls)
for flag in set(plan["unknown_flags"]) & set(sys.argv):
    sys.exit(f"error: unknown option '{{flag}}'")
time.sleep(plan["sleep"])
sys.stdout.buffer.write(plan["stdout"].encode())
sys.stderr.write(plan["stderr"])
sys.exit(plan["status"])
"""


class ClaudeStandIn:
    def __init__(self, folder):
        self.folder = folder
        self.program = folder / "claude"
        folder.mkdir(exist_ok=True)
        self.program.write_text(PROGRAM.format(python=sys.executable, folder=str(folder)))
        self.program.chmod(0o755)
        self.answers({"changes": []})

    def prints(self, stdout="", stderr="", status=0, sleep=0, unknown_flags=()):
        plan = {"stdout": stdout, "stderr": stderr, "status": status, "sleep": sleep}
        plan["unknown_flags"] = unknown_flags
        (self.folder / "plan.json").write_text(json.dumps(plan))

    def results_in(self, status=0, unknown_flags=(), **fields):
        usage = {"input_tokens": 30, "cache_creation_input_tokens": 70, "output_tokens": 20}
        result = {"type": "result", "subtype": "success", "is_error": False, "usage": usage, **fields}
        self.prints(json.dumps(result, ensure_ascii=False), status=status, unknown_flags=unknown_flags)

    def answers(self, structured, **options):
        self.results_in(result="", structured_output=structured, stop_reason="end_turn", **options)

    def complains(self, text, **fields):
        """As the real one does: subtype "success", the text in `result`, exit status 1, no stderr."""
        self.results_in(status=1, is_error=True, result=text, usage={}, **fields)

    @property
    def calls(self):
        log = self.folder / "calls.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
