"""A run against its baseline: holding, regressed, or not armed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from memory.watch.results import Mark, QuestionResult
from memory.wording import counted

LOSSES_FOR_AN_ALERT = 2


class WatchState(StrEnum):
    HOLDING = "holding"
    REGRESSED = "regressed"
    NOT_ARMED = "not_armed"

    @property
    def words(self) -> str:
        return "watch not armed" if self is WatchState.NOT_ARMED else self.value


@dataclass(frozen=True)
class Verdict:
    state: WatchState
    sentence: str
    advice: str = ""
    comparable: tuple[int, ...] = ()
    lost: tuple[int, ...] = ()
    gained: tuple[int, ...] = ()


def not_armed(sentence: str, advice: str) -> Verdict:
    return Verdict(WatchState.NOT_ARMED, sentence, advice)


def compare(
    questions: Collection[int],
    now: Mapping[int, QuestionResult],
    baseline: Mapping[int, QuestionResult] | None,
    model_fault: str = "",
    packs_less: bool = False,
) -> Verdict:
    """`questions` are those that the watch has today. `packs_less`: the profile stops earlier than the baseline's."""
    if model_fault:
        return not_armed(
            f"No question is comparable. {model_fault}", "Bring the model back and run it again."
        )
    if baseline is None:
        return not_armed("There is no baseline.", "Look over a run, then accept it as the baseline.")

    # What was already retired when the baseline was accepted cannot count against it.
    watched = [each for each in questions if not _retired_in_both(now.get(each), baseline.get(each))]
    comparable = tuple(each for each in watched if _comparable(now.get(each), baseline.get(each)))
    lost = tuple(each for each in comparable if baseline[each].packed and not now[each].packed)
    left_out = [each for each in lost if packs_less and now[each].mark is Mark.LEFT_OUT]
    gained = tuple(each for each in comparable if now[each].packed and not baseline[each].packed)
    found_before = sum(baseline[each].packed for each in comparable)
    losses = f"{len(lost)} of {counted(len(comparable), 'comparable question')} went from found to lost"

    if 2 * len(comparable) < len(watched):
        verdict = not_armed(
            f"Only {len(comparable)} of {counted(len(watched), 'question')} can be compared with the baseline"
            + (f", and {losses}." if lost else "."),
            "The others are new, retired, or differ in their use of semantic search. Accept a new baseline.",
        )
    elif found_before < LOSSES_FOR_AN_ALERT:
        verdict = not_armed(
            f"The baseline found {counted(found_before, 'comparable question')}, "
            f"and an alert takes {LOSSES_FOR_AN_ALERT} losses.",
            "Add questions that recall finds today, run the watch and accept a new baseline.",
        )
    elif len(lost) >= LOSSES_FOR_AN_ALERT > len(lost) - len(left_out):
        before, after = (
            sum(run[each].block_chars for each in comparable) // len(comparable) for run in (baseline, now)
        )
        verdict = not_armed(
            f"The profile now packs less on purpose: blocks went from {before:,} to {after:,} characters. "
            f"{losses}, and search still returns {len(left_out)} of them.",
            "If the shorter blocks are worth that, accept this run as the baseline.",
        )
    elif len(lost) >= LOSSES_FOR_AN_ALERT:
        advice = "See what each miss is called. If the change is wanted, accept a new baseline with a reason."
        verdict = Verdict(WatchState.REGRESSED, f"{losses}.", advice)
    elif lost:
        verdict = Verdict(WatchState.HOLDING, f"{losses}. An alert takes {LOSSES_FOR_AN_ALERT}.")
    else:
        sentence = f"None of {counted(len(comparable), 'comparable question')} was lost."
        verdict = Verdict(WatchState.HOLDING, sentence)
    return replace(verdict, comparable=comparable, lost=lost, gained=gained)


def _comparable(now: QuestionResult | None, before: QuestionResult | None) -> bool:
    return bool(now and before and now.asked and before.asked and now.semantic == before.semantic)


def _retired_in_both(now: QuestionResult | None, before: QuestionResult | None) -> bool:
    return bool(now and before and not now.asked and not before.asked)
