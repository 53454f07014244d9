"""The one list of what needs an operator's attention. The overview, brief, alerts and doctor all show it."""

from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import urlencode

from memory.access import OPERATOR, Grant, allowed_prefix
from memory.embedding import embedder, reranker
from memory.exchange import mirror
from memory.extraction import ledger
from memory.health import forgetting, pipeline, webhook
from memory.health.finding import PIPELINE_PAGE, Finding, Severity, worst_first
from memory.health.pipeline import NEARLY_USED
from memory.llm import spend
from memory.llm.health import ModelState, model_health
from memory.models import AlertMessage
from memory.predicates.scope import covers
from memory.receipts.lanes.report import UNUSED_ADVICE, Lane, Standing, muted_lanes, report
from memory.sample.mark import sample_space
from memory.watch import journal, switch
from memory.watch.verdict import LOSSES_FOR_AN_ALERT, WatchState
from memory.wording import counted

LANE_DAYS = 7


def findings(grant: Grant = OPERATOR, prefix: str = "") -> list[Finding]:
    """Worst first: those of the spaces under a prefix and, for a grant that covers all, of the installation."""
    prefix = allowed_prefix(grant, prefix)
    # The checks are generators: one that is left out never runs.
    shown = [
        (pipeline.of_jobs(), grant.covers_all),
        (of_watches(prefix), True),
        (of_lanes(prefix), True),
        (of_models(), grant.covers_all),
        (pipeline.of_ceilings(prefix), True),
        (pipeline.of_inbox(prefix), True),
        (forgetting.findings(prefix), True),
        (of_extraction(), grant.covers_all),
        (of_mirrors(prefix), grant.covers_all),
        (of_webhook(), grant.covers_all),
    ]
    return worst_first(finding for check, allowed in shown if allowed for finding in check)


def why_unchecked(key: str, space: str) -> str:
    """For a finding that has gone: why it is no longer looked for. Empty if it is, and so was mended."""
    kind, _, lane = key.partition(":")
    if kind == "watch" and not switch.switched_on(space).filter(space__name=space).exists():
        return "The watch was switched off."
    if kind in ("lane-starved", "lane-silent", "lane-unused") and lane in muted_lanes():
        return "The lane was muted."
    if kind in ("lane-starved", "lane-unused") and lane not in {
        each.name for each in report("", LANE_DAYS).lanes
    }:
        return f"The lane has had no turn for {LANE_DAYS} days."
    return ""


def of_watches(prefix: str = "") -> Iterator[Finding]:
    for watch in switch.switched_on(prefix):
        verdict, name = journal.standing(watch), watch.space.name
        if verdict.state is WatchState.HOLDING:
            continue
        regressed = verdict.state is WatchState.REGRESSED
        opening = f"Recall got worse in “{name}”." if regressed else f"Watch not armed in “{name}”."
        severity = Severity.PROBLEM if len(verdict.lost) >= LOSSES_FOR_AN_ALERT else Severity.WARNING
        link = _link("/watch/", space=name)
        yield Finding("watch", severity, f"{opening} {verdict.sentence}", verdict.advice, link, name)


def of_lanes(prefix: str = "") -> Iterator[Finding]:
    lanes = report(prefix, LANE_DAYS)
    for lane in lanes.using_nothing:
        link = _link("/receipts/", lane=lane.name, outcome="packed", days=LANE_DAYS, space=prefix)
        yield Finding(f"lane-unused:{lane.name}", Severity.WARNING, lane.unused_sentence, UNUSED_ADVICE, link)
    for lane in lanes.troubled:
        if lane.standing is Standing.SILENT:
            link = _link("/lanes/", space=prefix)
            yield Finding(f"lane-silent:{lane.name}", Severity.WARNING, lane.sentence, lane.advice, link)
            continue
        link = _link("/receipts/", lane=lane.name, outcome="empty", days=LANE_DAYS, space=prefix)
        staged_in = _sample_name_if_staged(lane)
        advice = f"{lane.advice} This is staged in the sample." if staged_in else lane.advice
        severity = Severity.PROBLEM if lane.is_surely_broken else Severity.WARNING
        yield Finding(f"lane-starved:{lane.name}", severity, lane.sentence, advice, link, staged_in)


def of_models() -> Iterator[Finding]:
    advice = "`holdfast models list` shows what is on disk."
    status = embedder.status()
    if status.cause == "off":
        yield Finding("embedder", Severity.NOTE, status.message, "Unset `HOLDFAST_EMBEDDER` to use one.")
    elif status.cause:
        severity = Severity.WARNING if status.substituted else Severity.PROBLEM
        yield Finding("embedder", severity, status.message, advice, PIPELINE_PAGE)
    if (status := reranker.status()).cause not in ("", "off"):
        yield Finding("reranker", Severity.WARNING, status.message, advice, PIPELINE_PAGE)


def of_extraction() -> Iterator[Finding]:
    health = model_health()
    if health.state is ModelState.OFF:
        return
    states = ledger.state_counts()
    if health.state is not ModelState.OK:
        # A limit that clears by itself is worth a line in the brief, and never worth waking anyone.
        severity = Severity.PROBLEM if health.state is ModelState.NEEDS_PERSON else Severity.NOTE
        verb = "is " if health.state is ModelState.WAITING else ""
        held = counted(states["waiting"] + states["ready"], "conversation waits", "conversations wait")
        sentence = f"Extraction {verb}{health.headline}. {held}."
        yield Finding("model", severity, sentence, health.advice, PIPELINE_PAGE)
    if parked := states["parked"]:
        sentence = (
            f"Extraction gave up on {counted(parked, 'conversation')}, whose quotes are still recalled."
        )
        advice = "See why on the pipeline page, then retry or skip the message."
        yield Finding("extraction-parked", Severity.WARNING, sentence, advice, PIPELINE_PAGE)
    for budget in spend.today():
        if budget.used > NEARLY_USED * budget.limit > 0:
            sentence = f"The model used {budget.used:,} of today's {budget.limit:,} {budget.name} tokens."
            advice = f"At the limit it waits for tomorrow. `HOLDFAST_{budget.name.upper()}_TOKENS` raises it."
            yield Finding(f"spend:{budget.name}", Severity.NOTE, sentence, advice, PIPELINE_PAGE)


def of_mirrors(prefix: str = "") -> Iterator[Finding]:
    troubles: dict[tuple[str, str], list[str]] = defaultdict(list)
    for space, folder, sentence in mirror.problems():
        if covers(prefix, space):
            troubles[space, folder].append(sentence)
    for (space, folder), sentences in troubles.items():
        # Counted, not quoted: a file's name comes from a memory's words, and findings outlive an erasure.
        sentence = f"The mirror of “{space}” in {folder} has {counted(len(sentences), 'problem')}."
        advice = "`holdfast mirror DIR` names them, and `holdfast mirror DIR --stop` ends the mirror."
        yield Finding(f"mirror:{folder}", Severity.WARNING, sentence, advice, space=space)


def of_webhook() -> Iterator[Finding]:
    if stuck := AlertMessage.objects.exclude(error="").order_by("id").first():
        waiting = counted(AlertMessage.objects.count(), "message waits", "messages wait")
        sentence = f"The webhook does not take alerts ({stuck.error}). {waiting}."
        advice = "Check `HOLDFAST_WEBHOOK_URL`. Delivery is tried again by itself."
        yield Finding(webhook.FINDING_KEY, Severity.WARNING, sentence, advice, "/brief/")


def _sample_name_if_staged(lane: Lane) -> str:
    """A lane is the sample's only while all of its turns are."""
    if sample := sample_space():
        in_sample = {each.name: each.tally.turns for each in report(sample.name, LANE_DAYS).lanes}
        if in_sample.get(lane.name) == lane.tally.turns:
            return sample.name
    return ""


def _link(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value != ""}
    return f"{path}?{urlencode(given, safe='/')}" if given else path
