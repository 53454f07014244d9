"""A subject widened along the graph: linked memories, dossiers, and a model's cited synthesis."""

from collections.abc import Sequence
from datetime import datetime

from django.utils import timezone

from memory.graph.dossiers import dossiers_for
from memory.graph.widen import widen
from memory.llm.gateway import NotAnswered
from memory.recall.profiles import Profile
from memory.recall.request import RecallRequest
from memory.recall.results import Candidate, DerivedText, LoadedMemory
from memory.recall.scope import Scope
from memory.recall.synthesis import synthesize

SEEDS = 8
SYNTHESIS_SOURCES = 25


def widened(
    profile: Profile, query: str, scopes: Sequence[Scope], ranked: Sequence[Candidate]
) -> list[Candidate]:
    """Linked memories pass the same filter as the direct hits, and rank under the best of them."""
    direct = [each for each in ranked if each.fate is None]
    if not direct:
        return list(ranked)
    seeds = direct[:SEEDS]
    by_id = {each.memory.id: each for each in ranked}
    digests = set()
    for scope in scopes:
        digests.update(scope.view.digest[scope.view.rows_of([each.memory.id for each in direct])].tolist())
    for scope in scopes:
        view = scope.view
        own_seeds = view.id[view.rows_of([seed.memory.id for seed in seeds])].tolist()
        for reached in widen(scope.space, query, own_seeds, limit=profile.widen):
            for row in view.rows_of([reached.memory_id]).tolist():
                if scope.allowed[row] and not scope.held[row] and view.digest[row] not in digests:
                    digests.add(int(view.digest[row]))
                    score = seeds[-1].score * reached.weight * 0.99
                    by_id[reached.memory_id] = Candidate(LoadedMemory(reached.memory_id), score, ("linked",))
    return sorted(by_id.values(), key=lambda each: -each.score)


def dossiers(
    request: RecallRequest, scopes: Sequence[Scope], candidates: Sequence[Candidate]
) -> tuple[DerivedText, ...]:
    """A dossier tells today's state from all its sources, so a filter or `as_of` rules it out."""
    seeds = [each.memory for each in candidates if each.relevant][:SEEDS]
    if request.filter or request.as_of or not seeds:
        return ()
    return tuple(
        DerivedText(f"About {dossier.entity}", dossier.text, _day(dossier.at), tuple(dossier.source_ids))
        for scope in scopes
        for dossier in dossiers_for(
            scope.space, request.query, [m.id for m in seeds if m.space_id == scope.space.id]
        )
    )


def synthesis(
    query: str, scope: Scope, candidates: Sequence[Candidate], seconds: float, now: datetime
) -> tuple[DerivedText | None, tuple[str, ...]]:
    """The synthesis, or a notice that says why there is none."""
    sources = [c.memory.id for c in candidates if c.relevant and c.memory.space_id == scope.space.id]
    if not sources:
        return None, ()
    answer = synthesize(scope.space, query, sources[:SYNTHESIS_SOURCES], timeout=max(seconds, 0.0))
    if isinstance(answer, NotAnswered):
        return None, (f"No synthesis: {answer.message}",)
    return DerivedText("A model's synthesis", answer.text, _day(now), tuple(answer.cited_ids)), ()


def _day(moment: datetime) -> str:
    return moment.astimezone(timezone.get_default_timezone()).date().isoformat()
