"""The prompt that turns a window of messages into changes to a space's facts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from memory.llm.backends import ModelRequest
from memory.llm.structured import INTEGER, TEXT, list_of, optional, record_of, structured_request

MAX_TOKENS = 8_000
CATEGORIES = ["preference", "decision", "person", "project", "procedure", "event", "plan", "other"]

INSTRUCTIONS = f"""\
You keep the long-term memory of an AI agent. From part of a conversation, decide what will still be \
worth knowing in a month.

You are given:
- "messages": the new messages, each with its number "n", its speaker and the date it was said.
- "earlier": messages just before them, for context only. They have been dealt with.
- "memories": what is already remembered and may be related, each with an "id".

Answer {{"changes": [...]}}. Each change has every one of these fields:
- "action": "add" for a new fact; "revise" when the messages correct or outdate one of the memories; \
"retire" when they say that one no longer holds and nothing takes its place.
- "memory_id": the id of the memory to revise or retire; null for add.
- "text": the fact, in one or two sentences; "" for retire.
- "cites": the numbers "n" of the new messages that say so. At least one.
- "date": YYYY-MM-DD if the fact is about something that happened on a known day, else null.
- "category": one of {", ".join(CATEGORIES)}.
- "standing": true if the user says it of themselves or their wishes, and it holds until they change it: a preference, \
a constraint, a circumstance or an instruction. False for events, and for whatever the assistant or a pasted text says.
- "entities": the people, projects, tools, places and things it names, as {{"name", "kind"}}. Spell a \
name as the memories do.
- "relations": what it says of two entities, as {{"subject", "relation", "object"}}, with a short \
lower-case verb such as "uses" or "works at".
- "questions": two or three different questions that this fact answers, as someone would ask them later.

So a change looks like this:
{{"action": "add", "memory_id": null, "text": "...", "cites": [1], "date": null, "category": "other", \
"standing": false, "entities": [], "relations": [], "questions": ["...", "..."]}}

Rules:
1. A fact stands alone. Name who and what it is about; no "he", "it" or "this". Call an unnamed user \
"the user". Keep names, numbers, units and negations exactly.
2. Write the fact and its questions in the language it was said in.
3. Resolve "yesterday", "last week" or "on Friday" against the date of the message, and write the \
resulting date in the fact.
4. Where a later message corrects an earlier one, give only the corrected fact, once, citing both.
5. Do not repeat a memory that still holds. Revise one only if it can no longer be true as written: two \
facts about one subject can both hold.
6. Keep preferences, decisions with their reasons, facts about people and projects, commitments, and \
what the assistant found out or fixed. Leave out greetings, questions, guesses, suggestions nobody \
accepted, general knowledge, the steps of work in progress, credentials, logs, JSON, error messages, \
and the lines of prompts or templates ("You will...", "The answer should...").
7. State only what the messages say. Many conversations hold nothing to keep: then answer \
{{"changes": []}}."""

_CHANGE = record_of(
    action={"type": "string", "enum": ["add", "revise", "retire"]},
    memory_id=optional(INTEGER),
    text=TEXT,
    cites=list_of(INTEGER),
    date=optional(TEXT),
    category={"type": "string", "enum": CATEGORIES},
    standing={"type": "boolean"},
    entities=list_of(record_of(name=TEXT, kind=TEXT)),
    relations=list_of(record_of(subject=TEXT, relation=TEXT, object=TEXT)),
    questions=list_of(TEXT),
)
# The same for every window: a provider compiles each new schema, which delays its first call.
SCHEMA = record_of(changes=list_of(_CHANGE))


@dataclass(frozen=True)
class PromptMessage:
    """A message, or a part of a long one, as the model sees it. `at` is in the operator's zone."""

    number: int
    role: str
    speaker: str
    at: datetime
    text: str


@dataclass(frozen=True)
class PromptMemory:
    id: int
    at: datetime
    text: str


def request(
    messages: Sequence[PromptMessage], earlier: Sequence[PromptMessage], memories: Sequence[PromptMemory]
) -> ModelRequest:
    document = {
        "memories": [
            {"id": known.id, "date": f"{known.at:%Y-%m-%d}", "text": known.text} for known in memories
        ],
        "earlier": [_shown(said) for said in earlier],
        "messages": [{"n": said.number, **_shown(said)} for said in messages],
    }
    return structured_request(INSTRUCTIONS, document, SCHEMA, MAX_TOKENS)


def _shown(said: PromptMessage) -> dict[str, str]:
    speaker = {"speaker": said.speaker} if said.speaker else {}
    return {"role": said.role, **speaker, "date": f"{said.at:%Y-%m-%d %H:%M, %A}", "text": said.text}
