"""The commands that a project really uses: those that a prompt asks for, and those that an opening lists."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from memory.episodes import commands
from memory.episodes.lines import Label, Line, command_in
from memory.index.terms import query_words, terms
from memory.recall.episodes.intent import Intent
from memory.recall.episodes.offers import Episode, Offer, loaded, of_work
from memory.recall.scope import Scope

# The commands come from so many of the latest episodes.
EPISODES_READ = 40
MOST_PER_PURPOSE = 2
MOST_GIVEN = 4
MOST_IN_AN_OPENING = 6
CHANCE = 0.8

_ONLY_ASKS = {
    spelling for word in query_words("run command use execute please project") for spelling in word.spellings
}


class Used(NamedTuple):
    command: str
    # Where it last worked.
    episode: Episode
    line: Line
    # The episodes in which its tool was used for this purpose.
    habit: int


def asked_for(intent: Intent, scope: Scope) -> list[Offer]:
    if not intent.runs:
        return []
    words = {word.spellings[0] for word in intent.subject} - _ONLY_ASKS
    # "tests" is met by the purpose. "browser" has to be met by the command.
    particular = {word.spellings[0] for word in intent.subject if not commands.purposes_in(word.text)} & words

    def fit(used: Used) -> tuple[int, int, int]:
        shared = len(particular.intersection(terms(used.command))) + len(
            particular.intersection(terms(used.line.text))
        )
        unasked = sum(len(set(terms(word)) - words) for word in commands.selection(used.command))
        return shared, -unasked - used.command.count(" --"), used.habit

    known = sorted(_used(loaded(scope, of_work(scope)[:EPISODES_READ])), key=fit, reverse=True)
    chosen: list[Used] = []
    for purpose in intent.purposes:
        serving = [used for used in known if commands.purpose_of(used.command) is purpose]
        chosen += _best_of_each_tool(serving)[:MOST_PER_PURPOSE]
        # A word can select or exclude, so the runner-up stands beside a narrow choice.
        chosen += [used for used in serving[1:2] if fit(used)[0]]
    for used in known[:1]:
        if (
            particular
            and fit(used)[0]
            and len(words.intersection(terms(used.line.text))) >= min(len(words), 2)
        ):
            chosen.append(used)
    return [Offer(used.episode, [used.line.span], CHANCE, ("command",)) for used in chosen[:MOST_GIVEN]]


def habitual(episodes: Sequence[Episode]) -> list[Used]:
    """For each tool and purpose the most general command, the most used first."""
    known = sorted(
        _used(episodes),
        key=lambda used: (-used.habit, sum(map(len, commands.selection(used.command))), len(used.command)),
    )
    lasting = [used for used in known if used.habit > 1 or commands.purpose_of(used.command)]
    return _best_of_each_tool(lasting)[:MOST_IN_AN_OPENING]


def _used(episodes: Sequence[Episode]) -> list[Used]:
    worked = [
        (command_in(line), each, line)
        for each in episodes
        for line in each.lines
        if line.label is Label.WORKED
    ]
    habits = Counter(job for job, _ in {(_job(command), each.memory.id) for command, each, _ in worked})
    latest: dict[str, Used] = {}
    for command, episode, line in worked:
        latest.setdefault(command, Used(command, episode, line, habits[_job(command)]))
    return list(latest.values())


def _job(command: str) -> tuple[str, commands.Purpose | None]:
    return commands.tool_of(command), commands.purpose_of(command)


def _best_of_each_tool(best_first: Sequence[Used]) -> list[Used]:
    best: dict[object, Used] = {}
    for used in best_first:
        best.setdefault(_job(used.command), used)
    return list(best.values())
