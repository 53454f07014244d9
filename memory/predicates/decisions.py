"""What the user decided inside a tool's result: an answer to a question, a reason for refusing, a plan approved."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from memory.predicates.harness import APPROVED_PLAN

Block = Mapping[str, Any]

LONGEST_READ = 20_000

_REJECTED = "The user doesn't want to proceed with this tool use"
_REASON = re.compile(r"the user said:\s*(.+)", re.DOTALL)
_ANSWER = re.compile(
    r'"([^"\n]{1,500})"="(.{0,2000}?)"(?=, "|\.? You can now| user notes| selected|\.?\s*\Z)', re.DOTALL
)
_APPROVED = re.compile(r"approved", re.IGNORECASE)
_PLAN_IN_RESULT = re.compile(r"^#+ Approved Plan[^\n]*\n(.+)", re.DOTALL | re.MULTILINE)


class Decision(NamedTuple):
    text: str
    role: str = "user"
    speaker: str = "user"


def is_rejection(result: Block) -> bool:
    return bool(result.get("is_error")) and _output(result).startswith(_REJECTED)


def may_hold_a_decision(result: Block) -> bool:
    """Only to spare looking up the call."""
    output = _output(result)
    return is_rejection(result) or '"="' in output or bool(_APPROVED.search(output, 0, 100))


def decision_in(result: Block, call: Block) -> Decision | None:
    """The call tells whose words they are: any file or web page can say "the user said"."""
    output, tool, arguments = _output(result), call.get("name"), call.get("input")
    if is_rejection(result):
        return Decision(reason[1].strip()) if (reason := _REASON.search(output)) else None
    if result.get("is_error"):
        return None
    if tool == "AskUserQuestion" and (answers := _ANSWER.findall(output)):
        return Decision("\n".join(f"“{question}” {answer}" for question, answer in answers))
    if tool == "ExitPlanMode" and _APPROVED.search(output, 0, 100):
        # The user may have edited it before approving.
        edited = _PLAN_IN_RESULT.search(output)
        plan = edited[1] if edited else arguments.get("plan") if isinstance(arguments, dict) else None
        return Decision(plan[:LONGEST_READ], "assistant", APPROVED_PLAN) if isinstance(plan, str) else None
    return None


def _output(result: Block) -> str:
    content = result.get("content")
    if isinstance(content, list):
        content = next((part.get("text") for part in content if isinstance(part, dict)), "")
    return content[:LONGEST_READ] if isinstance(content, str) else ""
