"""/metrics for Prometheus. Every figure is read from the database, so any web process gives the same answer."""

from collections.abc import Iterable, Iterator, Mapping

from django.contrib.auth.decorators import login_not_required
from django.db.models import Case, Min, When
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_GET
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from console.api.base import error_reply
from memory import access, counters, credentials, jobs, spaces
from memory.errors import Forbidden
from memory.extraction import ledger
from memory.intake import inbox
from memory.llm import spend
from memory.llm.health import ModelState, model_health
from memory.predicates.ceiling import DAILY_CEILING
from memory.predicates.limits import LANES_IN_METRICS
from memory.receipts.lanes.report import Standing, report

Sample = tuple[list[str], float]


@login_not_required
@require_GET
def metrics(request: HttpRequest) -> HttpResponse:
    grant = credentials.grant_for(request.headers.get("Authorization", "").removeprefix("Bearer "))
    if grant is None:
        return error_reply(401, "unauthenticated", "Send a valid token as `Authorization: Bearer <token>`.")
    try:
        access.require_operator(grant)
    except Forbidden as error:
        return error_reply(error.status, error.code, str(error))
    return HttpResponse(generate_latest(Figures()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class Figures(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _lanes()
        yield from _pipeline()
        yield from _model()
        yield from _jobs()
        yield from _running_totals()


def _lanes() -> Iterator[Metric]:
    day = report(days=1)
    lanes = day.lanes[:LANES_IN_METRICS]
    troubled = {lane.name for lane in day.troubled if lane.standing == Standing.STARVED}
    yield _gauge(
        "lane_turns", "Turns in the last 24 hours.", ["lane"], (([x.name], x.tally.turns) for x in lanes)
    )
    yield _gauge(
        "lane_empty_turns",
        "Turns in the last 24 hours that got no memory.",
        ["lane"],
        (([lane.name], lane.tally.empty) for lane in lanes),
    )
    yield _gauge(
        "lane_starved",
        "1 if the lane is starved compared with the others, and not muted.",
        ["lane"],
        (([lane.name], lane.name in troubled) for lane in lanes),
    )
    times = {"50": day.total.median_ms, "95": day.total.p95_ms}
    yield _gauge(
        "recall_seconds",
        "Recall latency over the last 24 hours.",
        ["percentile"],
        (([percentile], ms / 1000) for percentile, ms in times.items() if ms is not None),
    )


def _pipeline() -> Iterator[Metric]:
    backlog = inbox.backlog()
    # An entry that keeps failing is stuck too. One that waits for the ceiling is not, until its day has turned.
    since = Case(When(cause=DAILY_CEILING, then="deferred_until"), default="created_at")
    oldest = inbox.owed().filter(bulk=False).aggregate(oldest=Min(since))["oldest"]
    age = max((timezone.now() - oldest).total_seconds(), 0) if oldest else 0
    states: list[Sample] = [(["pending"], backlog.pending), (["deferred"], backlog.deferred)]
    fullest = max((day.size / day.ceiling for day in spaces.busy_days().values()), default=0)
    yield _gauge("inbox_entries", "Entries that wait for a flush.", ["state"], states)
    yield _gauge("inbox_age_seconds", "How long the oldest live entry has been due.", [], [([], age)])
    yield _gauge(
        "ceiling_used_ratio", "Share of today's ceiling used by the fullest space.", [], [([], fullest)]
    )
    yield _gauge(
        "ledger_conversations",
        "Conversations by their state of extraction.",
        ["state"],
        (([state], count) for state, count in ledger.state_counts().items()),
    )


def _model() -> Iterator[Metric]:
    uses, state = spend.today(), model_health().state
    yield _gauge("model_tokens", "Tokens spent today.", ["budget"], (([use.name], use.used) for use in uses))
    yield _gauge(
        "model_token_limit", "Tokens allowed in a day.", ["budget"], (([use.name], use.limit) for use in uses)
    )
    yield _gauge(
        "model_state",
        "1 for the language model's state.",
        ["state"],
        (([each], each is state) for each in ModelState),
    )


def _jobs() -> Iterator[Metric]:
    # Not "job": Prometheus gives that label to the scrape itself.
    beats, label = jobs.heartbeats(), ["task"]
    finished = (([beat.name], beat.finished_at.timestamp()) for beat in beats)
    yield _gauge("job_last_run_timestamp_seconds", "When the job last ran.", label, finished)
    yield _gauge(
        "job_stopped", "1 if the job is long overdue.", label, (([b.name], b.stopped) for b in beats)
    )
    yield _gauge(
        "job_failing", "1 if its last run failed.", label, (([b.name], bool(b.error)) for b in beats)
    )


def _running_totals() -> Iterator[Metric]:
    totals = counters.totals()
    for counter in counters.COUNTERS:
        family = CounterMetricFamily(f"holdfast_{counter.name}", counter.meaning, labels=counter.labels)
        for values, total in totals[counter.name].items():
            family.add_metric(values, total)
        yield family
    for histogram in counters.HISTOGRAMS:
        yield _histogram(histogram, totals[histogram.name])


def _histogram(histogram: counters.Histogram, totals: Mapping[counters.Labels, float]) -> Metric:
    family = HistogramMetricFamily(f"holdfast_{histogram.name}", histogram.meaning, labels=histogram.labels)
    for values in dict.fromkeys(labels[:-1] for labels in totals):
        own = {labels[-1]: total for labels, total in totals.items() if labels[:-1] == values}
        observed = own.pop(counters.SUM)
        buckets = [
            (bound, sum(count for upper, count in own.items() if float(upper) <= float(bound)))
            for bound in (*(str(float(each)) for each in histogram.bounds), counters.UNBOUNDED)
        ]
        family.add_metric(values, buckets, observed)
    return family


def _gauge(name: str, meaning: str, labels: list[str], samples: Iterable[Sample]) -> Metric:
    family = GaugeMetricFamily(f"holdfast_{name}", meaning, labels=labels)
    for values, figure in samples:
        family.add_metric(values, float(figure))
    return family
