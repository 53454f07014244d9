"""All that is known about one memory, for its panel."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q
from django.utils import timezone

from memory.access import Grant
from memory.browse import records
from memory.extraction.summary import Summary, summarize
from memory.graph.entities import EntityRow, entities_of
from memory.graph.widen import links_of
from memory.index import vectors
from memory.index.open_views import view_of
from memory.index.terms import terms
from memory.map.listing import RegionNames, in_order
from memory.models import Action, Memory, Message, Source, State, TurnReceipt
from memory.receipts import uses

_NEIGHBOURS = 6
_MOST_LINKS = 12
_MOST_SOURCES = 5
_MOST_STEPS = 20
_MOST_TURNS = 8
_MOST_VERSIONS = 20


@dataclass(frozen=True)
class Occasion:
    """A time the memory was said. If that was in a conversation, its message with the one on either side."""

    at: datetime
    lane: str
    writer: str = ""
    wording: str = ""
    message: Message | None = None
    passage: tuple[Message, ...] = ()


@dataclass(frozen=True)
class HistoryStep:
    at: datetime
    action: str
    by: str = ""


@dataclass(frozen=True)
class Related:
    memory: Memory
    how: str


@dataclass(frozen=True)
class Detail:
    memory: Memory
    expired: bool
    summary: Summary
    place: list[str]
    entities: list[EntityRow]
    occasions: list[Occasion]
    times_said: int
    steps: list[HistoryStep]
    versions: list[Related]
    links: list[Related]
    neighbours: list[Related]
    turns: list[TurnReceipt]
    use_count: int

    @property
    def marks(self) -> dict[str, object]:
        return {
            "id": self.memory.id,
            "similar": [related.memory.id for related in self.neighbours],
            "linked": [related.memory.id for related in self.links + self.versions],
        }


def describe(memory: Memory, grant: Grant) -> Detail:
    """Never waits for a model. The panel asks for the model's summary once it is on the screen."""
    return Detail(
        memory=memory,
        expired=memory.expires_at is not None and memory.expires_at <= timezone.now(),
        summary=summarize(memory, grant, ask_model=False),
        place=RegionNames(memory.space).place(memory.id),
        entities=entities_of(memory),
        occasions=_occasions(memory),
        times_said=memory.sources.count(),
        steps=_steps(memory),
        versions=_versions(memory),
        links=_links(memory),
        neighbours=_neighbours(memory),
        turns=uses.turns_that_used(memory, grant, limit=_MOST_TURNS),
        use_count=uses.use_counts(memory.space_id, [memory.id]).get(memory.id, 0),
    )


def _occasions(memory: Memory) -> list[Occasion]:
    if memory.message:
        return [Occasion(memory.at, memory.lane, message=memory.message, passage=_passage(memory.message))]
    sources = memory.sources.select_related("message__conversation").order_by("-at", "-id")
    return [
        Occasion(
            source.at, source.lane, source.writer, source.wording, source.message, _passage(source.message)
        )
        for source in sources[:_MOST_SOURCES]
    ]


def _passage(message: Message | None) -> tuple[Message, ...]:
    if message is None or message.erased:
        return ()
    said = Message.objects.filter(conversation_id=message.conversation_id, erased=False).exclude(text="")
    before = said.filter(position__lt=message.position).defer("blocks").order_by("position").last()
    after = said.filter(position__gt=message.position).defer("blocks").order_by("position").first()
    return tuple(one for one in (before, message, after) if one)


def _steps(memory: Memory) -> list[HistoryStep]:
    events = memory.events.order_by("-at", "-id")[:_MOST_STEPS]
    steps = [HistoryStep(event.at, event.action, event.by) for event in events]
    if not any(step.action == Action.STORED for step in steps):
        steps.append(HistoryStep(memory.recorded_at, Action.STORED))
    return steps


def _versions(memory: Memory) -> list[Related]:
    versions = records.versions(memory)
    return [
        Related(version, "later version" if place > versions.index(memory) else "earlier version")
        for place, version in reversed(list(enumerate(versions)))
        if version != memory and version.state != State.ERASED
    ][:_MOST_VERSIONS]


def _links(memory: Memory) -> list[Related]:
    if memory.message_id:
        drawn = Source.objects.filter(message_id=memory.message_id).values_list("memory_id", flat=True)
        ways = dict.fromkeys(drawn[:_MOST_LINKS], "drawn from this message")
    else:
        cited = Q(message__in=memory.sources.filter(message__isnull=False).values("message"))
        ways = dict.fromkeys(
            Memory.objects.filter(cited).values_list("id", flat=True)[:_MOST_LINKS], "its evidence"
        )
    first = memory.twin_of_id or memory.id
    twins = Memory.objects.filter(Q(id=first) | Q(twin_of=first)).values_list("id", flat=True)
    ways |= dict.fromkeys(twins[:_MOST_LINKS], "says the same in other words")
    for link in links_of(memory, limit=_MOST_LINKS):
        ways.setdefault(link.memory_id, link.via)
    ways.pop(memory.id, None)
    return [Related(other, ways[other.id]) for other in in_order(memory.space, list(ways)[:_MOST_LINKS])]


def _neighbours(memory: Memory) -> list[Related]:
    view = view_of(memory.space)
    others = view.mask(now=timezone.now()) & (view.id != memory.id)
    embedded, own = vectors.load(memory.space, [memory.id])
    if len(embedded) and view.embedder is not None and view.embedder.width == own.shape[1]:
        rows, cosines = view.nearest(own[0], others, _NEIGHBOURS)
        ways = {
            int(view.id[row]): f"similarity {min(cosine, 1):.2f}"
            for row, cosine in zip(rows, cosines, strict=True)
        }
    else:
        scores = view.bm25(terms(memory.text), others)
        best = (-scores).argsort(kind="stable")[:_NEIGHBOURS]
        ways = {int(view.id[row]): "shares words" for row in best if scores[row] > 0}
    return [Related(other, ways[other.id]) for other in in_order(memory.space, list(ways))]
