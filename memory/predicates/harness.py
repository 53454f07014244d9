"""What an agent's harness writes into a turn, as opposed to the person: tagged spans, envelopes and stock prompts."""

import re
from bisect import bisect_left
from collections import defaultdict

# Speakers that are no person: the agent that briefs a subagent, and a plan that the user let pass.
MAIN_AGENT, APPROVED_PLAN = "main agent", "approved plan"
# What a harness sends a subagent to fill a cache.
WARM_UP = "Warmup"

# A harness may put these anywhere in a turn.
_KNOWN_TAG = re.compile(
    r"task-notification|teammate-message|relevant-memories|hook_prompt|codex_internal_context|goal_context"
    r"|(?:local-command|bash)-(?:input|stdout|stderr|caveat)|command-(?:name|message|contents)|ide_\w+|turn_aborted"
    r"|user_(?:instructions|shell_command|action|info)|environment_(?:context|details)|subagent_notification"
)
# Any other tag is a harness's if it opens a line and its name speaks of the machinery. People write tags of their
# own, such as <context> or <task_description>, and those stay.
_MACHINERY = re.compile(
    r"(?:\w+[-_ ])*(?:notifications?|reminders?|hooks?|internal|injected|memories|recalled|metadata|heartbeat"
    r"|teammate|subagent|harness|untrusted|envelope|plugins)(?:[-_ ]\w+)*"
    r"|(?:\w+[-_])?(?:system|agent|peer|channel|coordinator|session|app|runtime|goal|memory|skills|permissions"
    r"|collaboration|shell|command|scheduled|cron)[-_ ](?:context|messages?|instructions|info|output|event|mode|task)"
    r"|skill|tick"
)
_ALWAYS_WITH_A_SOURCE = ("channel", "event")
# These hold the person's words, so only the tags go.
_WRAPPER = re.compile(r"user[-_](?:query|request|memory-input)|command-args")
_NAME = r"([A-Za-z][\w-]{1,40}(?: instructions)?)"
_OPENING_OR_FENCE = re.compile(rf"<{_NAME}(\s[^<>]{{0,500}})?>|^```", re.MULTILINE)
_CLOSING = re.compile(rf"</{_NAME}>")
_FENCE = re.compile(r"^```", re.MULTILINE)
_GOES_ON_AS_A_SENTENCE = re.compile(r" [a-z]|[.,;:?!]")

_TIME = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d"
_STOCK_LINES = re.compile(
    rf"""^(?:
        # Metadata about the message or its sender, as JSON under a caption.
        [A-Z][\w ]{{0,50}}\((?:untrusted|trusted)[^()\n]{{0,50}}\):[ \t]*\r?\n
            (?:```\w{{0,8}}\r?\n(?>(?!```)[^\n]*+\n){{0,200}}+```|\{{[^\n]*\}}|\{{\r?\n(?>[ \t][^\n]*+\n){{0,200}}+\}})
      | \[(?:message_id|media\ attached)[: ][^\n]*\](?:\nTo\ send\ an\ image\ back,[^\n]*)?
      | System(?:\ \(untrusted\))?:\ \[{_TIME}[^\n]*
      # A header before the person's words.
      | \[(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\ {_TIME}(?::\d\d)?\ [A-Z]{{2,5}}[-+\d:]{{0,6}}\]
      | \[(?:Telegram|WhatsApp|Discord|Slack|Signal|iMessage|Matrix|WebChat)\ [^\]\n]{{0,160}}{_TIME}[^\]\n]{{0,30}}\]
      | \[cron:[^\]\n]{{1,160}}\] | \[(?:\w{{1,20}}\ )?(?i:heartbeat)(?:\ \w{{1,10}})?\][^\n]*
      | \[Request\ interrupted\ by\ user[^\]\n]{{0,30}}\]
      # Prompts that nobody typed.
      | (?:Read\ HEARTBEAT\.md\b | [^\n]{{0,300}}?If\ nothing\ needs\ attention,\ reply\ HEARTBEAT_OK\.?$
          | Pre-compaction\ memory\ flush\. | A\ new\ session\ was\ started\ via\ /new
          | Caveat:\ The\ messages\ below\ were\ generated | \#\ AGENTS\.md\ instructions\ for\ )
        [^\n]*(?>\n(?:When\ reading\ HEARTBEAT\.md|Current\ time:)[^\n]*)*+
    )""",
    re.VERBOSE | re.MULTILINE,
)
_WHOLLY_STOCK = (
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
    "Stop hook feedback:",
    "Base directory for this skill:",
)
_EDITOR_CONTEXT = re.compile(
    r"# (?:Context from my IDE setup|Files mentioned by the user):.*?^## My request for Codex:",
    re.DOTALL | re.MULTILINE,
)


def without_harness_text(text: str) -> str:
    text = _without_tagged_spans(text) if "<" in text else text
    if text.lstrip().startswith(_WHOLLY_STOCK):
        return ""
    if context := _EDITOR_CONTEXT.match(text):
        text = text[context.end() :]
    return _STOCK_LINES.sub("", text)


def _without_tagged_spans(text: str) -> str:
    closings: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for tag in _CLOSING.finditer(text):
        closings[tag[1]].append(tag.span())
    kept, done, position = [], 0, 0
    while found := _OPENING_OR_FENCE.search(text, position):
        position = found.end()
        if not found[1]:
            # In a code block, a tag is something that the person shows.
            position = fence.end() if (fence := _FENCE.search(text, position)) else position
            continue
        start, ends = found.start(), closings[found[1]]
        index = bisect_left(ends, (position, 0))
        closing = ends[index] if index < len(ends) else None
        opens_a_line = start == done or text[start - 1] == "\n"
        if text[start - 1 : start] == "`":
            continue
        if closing and _WRAPPER.fullmatch(found[1].lower()):
            kept += [text[done:start], text[position : closing[0]].strip()]
        elif not _is_from_a_harness(found, opens_a_line=opens_a_line, is_closed=bool(closing)):
            continue
        else:
            kept += [text[done:start], "\n\n"]
        is_empty = found[0].endswith("/>")
        done = position = position if is_empty else closing[1] if closing else len(text)
    return "".join(kept) + text[done:]


def _is_from_a_harness(tag: re.Match[str], *, opens_a_line: bool, is_closed: bool) -> bool:
    name = tag[1].lower()
    if _KNOWN_TAG.fullmatch(name):
        # One that was cut off runs to the end, but one that is talked about takes nothing.
        return is_closed or (opens_a_line and not _GOES_ON_AS_A_SENTENCE.match(tag.string, tag.end()))
    has_source = name in _ALWAYS_WITH_A_SOURCE and "source=" in (tag[2] or "")
    # A lone word such as <metadata> is as likely part of a pasted document.
    is_machinery = _MACHINERY.fullmatch(name) and (name != "metadata" or tag.start() == 0)
    return opens_a_line and is_closed and bool(has_source or is_machinery or tag[1] == "INSTRUCTIONS")
