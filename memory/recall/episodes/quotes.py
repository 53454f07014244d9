"""What the quotes of working conversations are still worth, once their episodes have had their say."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory.index.terms import terms
from memory.predicates.machine_output import is_spoken
from memory.predicates.narration import only_reports_progress
from memory.predicates.standing import RANKED_AS_LASTING
from memory.recall import reasons
from memory.recall.episodes.intent import names
from memory.recall.episodes.offers import Episode
from memory.recall.results import Candidate, LoadedMemory
from memory.receipts.outcomes import Fate

# The share of its chance that a quote keeps: if an episode answers the prompt, if it is a pasted diff or listing,
# and if it only says how far the work had come.
BESIDE_THE_ANSWER, PASTED, PROGRESS = 0.08, 0.05, 0.03
# The share of a quote's words from which an episode's line says it again.
REPEATED_FROM = 0.6


@dataclass(frozen=True)
class Answered:
    """What the episodes have settled."""

    # The prompt names nothing that they have not answered.
    wholly: bool = False
    in_the_main: bool = False
    files: Sequence[str] = ()
    # The last work on an identifier that the prompt names.
    latest: Episode | None = None


def weighed(quote: Candidate, answered: Answered) -> Candidate:
    memory, latest = quote.memory, answered.latest
    if (
        quote.fate
        or memory.pinned
        or (reasons.APPLIES in quote.grounds and memory.standing in RANKED_AS_LASTING)
    ):
        return quote
    if answered.wholly:  # "Continue" shares a word with "continues on error", and nothing else.
        return quote._replace(fate=Fate.BELOW_FLOOR)
    keeps, grounds = 1.0, quote.grounds
    is_off_the_file = answered.files and not any(names(memory.text, file) for file in answered.files)
    if latest and memory.place[0] != latest.conversation and memory.at < latest.memory.at:
        keeps, grounds = BESIDE_THE_ANSWER, (*grounds, reasons.OUTDATED)
    elif answered.in_the_main or is_off_the_file:
        keeps = BESIDE_THE_ANSWER
    if reasons.STEP in grounds and only_reports_progress(memory.text):
        keeps *= PROGRESS
    if memory.role == "user" and _is_pasted(memory.text):
        keeps *= PASTED
    return quote._replace(score=quote.score * keeps, grounds=grounds)


def without_repeats(ranked: Sequence[Candidate], episodes: Sequence[Candidate]) -> list[Candidate]:
    shown = [
        (each.memory.conversation, set(terms(each.memory.text[start:end])))
        for each in episodes
        for start, end in each.offered
    ]

    def is_repeated(quote: LoadedMemory) -> bool:
        lines = [line for conversation, line in shown if conversation == quote.conversation]
        words = set(terms(quote.text)) if lines and quote.kind == "quote" and not quote.pinned else set()
        return bool(words) and any(len(words & line) >= REPEATED_FROM * len(words) for line in lines)

    return [
        each._replace(fate=Fate.PARAPHRASE) if each.fate is None and is_repeated(each.memory) else each
        for each in ranked
    ]


def _is_pasted(text: str) -> bool:
    lines = [line for line in text.splitlines() if line.strip()]
    return len(lines) > 4 and sum(is_spoken(line) and line[0] not in " +-" for line in lines) < len(lines) / 3
