"""Chooses the episodes for a turn or an opening, and sets them among the ranked memories."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from memory.episodes.lines import Label
from memory.index.columns import Ints
from memory.index.terms import query_words, terms
from memory.recall import reasons
from memory.recall.episodes import commands, offers
from memory.recall.episodes.intent import Intent
from memory.recall.episodes.offers import HEADLINE, IN_FULL, IN_SHORT, WHOLE, Detail, Episode, Offer
from memory.recall.profiles import Profile
from memory.recall.ranking.dates import Period
from memory.recall.ranking.keywords import match_keywords
from memory.recall.ranking.query import Query
from memory.recall.request import RecallRequest
from memory.recall.results import Candidate, DerivedText, LoadedMemory
from memory.recall.scope import Scope
from memory.receipts.outcomes import Fate

# The chance of being needed, for the first episode that a prompt asks for. Each next one has a share of the last's.
ASKED_FOR, NEXT = 0.95, 0.93
# A period with more episodes gives each in less detail. So many characters of budget are room for one in short.
ROOM_FOR_ONE = 650
LATELY = 6
IN_AN_OPENING = 3
PER_FILE = 3
MOST_LOOKED_AT = 30
# The share of a turn's chances from which a conversation counts as being about its subject.
ABOUT_FROM = 0.3
# What an earlier conversation said of an identifier keeps this much of its chance.
OUTDATED_KEEPS = 0.3

_ONLY_ON_RECORD = (Label.CHANGED, Label.COMMIT, Label.FAILS, Label.TO_DO)


def with_episodes(
    profile: Profile,
    request: RecallRequest,
    query: Query,
    intent: Intent,
    scopes: Sequence[Scope],
    ranked: Sequence[Candidate],
) -> tuple[Candidate, ...]:
    # Time is asked of the turn's own space: the person's other chats are not where this project stopped.
    own = scopes[0]
    work = {int(key) for scope in scopes for key in scope.view.conversation[offers.of_work(scope)]}
    periods = intent.periods or _of_filter(request, intent)
    found = list(_by_time(own, intent, periods, profile.budget))
    if (intent.resumes or periods) and not intent.subject:
        # "Continue" shares a word with "continues on error", and nothing else.
        ranked = [
            _stopped(each) if each.memory.place[0] in work or intent.goes_on else each for each in ranked
        ]
    for scope in scopes if work else ():
        if intent.runs:
            recent = offers.loaded(scope, offers.of_work(scope)[: commands.EPISODES_READ])
            found += commands.asked_for(intent, recent)
        found += _by_file(scope, intent.files)
        found += _by_subject(scope, query, ranked, whole=not profile.price)
        if latest := _last_to_name_the_identifier(scope, query, intent):
            found.append(Offer(latest, latest.spans(IN_FULL), ASKED_FOR, ("identifier", reasons.LATEST)))
            ranked = [_outdated(each, latest, work) for each in ranked]
    return _among(ranked, offers.candidates_of(found, request))


def for_opening(
    request: RecallRequest, scope: Scope, ranked: Sequence[Candidate]
) -> tuple[tuple[Candidate, ...], tuple[DerivedText, ...]]:
    """After standing memories: the conversation's own episode, then the latest. With them, the usual commands."""
    own = scope.episodes[scope.view.conversation[scope.episodes] == scope.conversation]
    latest = offers.loaded(scope, np.concatenate([own, _last_work_first(scope)])[:IN_AN_OPENING])
    found = [
        Offer(each, each.spans(HEADLINE if place else IN_FULL), ASKED_FOR * NEXT**place, (reasons.LAST_WORK,))
        for place, each in enumerate(latest)
    ]
    standing = [each for each in ranked if "recent" not in each.grounds]
    candidates = (*standing, *offers.candidates_of(found, request), *ranked[len(standing) :])
    used = commands.habitual(
        offers.loaded(scope, np.concatenate([own, offers.of_work(scope)])[: commands.EPISODES_READ])
    )
    if not used:
        return candidates, ()
    listed = ", ".join(f"`{each.command}`" for each in used)
    day = max(each.episode.memory.at for each in used).date().isoformat()
    sources = tuple(dict.fromkeys(each.episode.memory.id for each in used))
    return candidates, (DerivedText("Commands that worked here", listed, day, sources),)


def _of_filter(request: RecallRequest, intent: Intent) -> tuple[Period, ...]:
    """ "What did we do?" with a period in the filter. The scope holds nothing outside it."""
    is_bounded = request.filter.since or request.filter.until
    return (Period(-np.inf, np.inf),) if is_bounded and (intent.resumes or not intent.subject) else ()


def _by_time(scope: Scope, intent: Intent, periods: Sequence[Period], budget: int) -> Iterator[Offer]:
    view, rows = scope.view, offers.others(scope)
    if periods:
        within = [(view.first_at[rows] < period.end) & (view.at[rows] >= period.start) for period in periods]
        rows = rows[np.any(within, axis=0)][: budget // 100 + 1]
    elif intent.lately:
        rows = rows[:LATELY]
    elif intent.resumes and not (intent.goes_on and len(rows) < len(scope.episodes)):
        rows = _about(scope, _last_work_first(scope), intent)[:1]
    else:
        return
    detail: Detail = (
        IN_FULL if len(rows) == 1 else IN_SHORT if len(rows) * ROOM_FOR_ONE <= budget else HEADLINE
    )
    for place, episode in enumerate(offers.loaded(scope, rows)):
        grounds = ("date" if periods else reasons.LAST_WORK,)
        yield Offer(episode, episode.spans(detail), max(ASKED_FOR * NEXT**place, 0.3), grounds)


def _last_work_first(scope: Scope) -> Ints:
    """A question on the side is not where the work stopped, unless no work came within the last few conversations."""
    rows = offers.others(scope)
    is_work = np.isin(rows[:IN_AN_OPENING], offers.of_work(scope))
    return np.concatenate([rows[:IN_AN_OPENING][np.argsort(~is_work, kind="stable")], rows[IN_AN_OPENING:]])


def _about(scope: Scope, rows: Ints, intent: Intent) -> Ints:
    """ "Back to the meal plan": those that hold most of the subject come first, and else the order stays."""
    if not intent.subject or not len(rows):
        return rows
    among = np.zeros(scope.view.size, bool)
    among[rows] = True
    keywords = match_keywords(scope.view, intent.subject, among)
    return rows[np.argsort(keywords.shares @ keywords.holding(rows) < 0.6, kind="stable")]


def _by_file(scope: Scope, files: Sequence[str]) -> Iterator[Offer]:
    rows = offers.of_work(scope)
    for file in files[:PER_FILE]:
        holding = rows
        for word in query_words(file)[1:]:  # The first is the whole name, which is no term of a path.
            holding = holding[np.isin(holding, scope.view.postings(word.spellings[0])[0])]
        named = re.compile(rf"(?<![\w.-]){re.escape(file)}(?!\w)", re.IGNORECASE)
        naming = [
            each
            for each in offers.loaded(scope, holding[:MOST_LOOKED_AT])
            if any(named.search(line.text) for line in each.lines if line.label is not Label.WORKED)
        ]
        for place, episode in enumerate(naming[:PER_FILE]):
            yield Offer(
                episode, episode.spans(HEADLINE if place else IN_FULL), ASKED_FOR / (1 + place), ("file",)
            )


def _by_subject(scope: Scope, query: Query, ranked: Sequence[Candidate], *, whole: bool) -> Iterator[Offer]:
    """The record of a conversation that the quotes point to, and lines that no quote holds, such as a commit's."""
    view, rows = scope.view, offers.of_work(scope)
    chances: Counter[int] = Counter()
    for each in ranked:
        chances[each.memory.place[0]] += each.score * each.relevant  # type: ignore[assignment]
    pointed_to = np.isin(
        view.conversation[rows], [key for key, chance in chances.items() if chance >= ABOUT_FROM]
    )
    for episode in offers.loaded(scope, rows[pointed_to]):
        spans = episode.spans(WHOLE if whole else dict.fromkeys(_ONLY_ON_RECORD, 200))
        yield Offer(episode, spans, min(chances[episode.conversation], 1) / 2, ("record",))
    among = np.zeros(view.size, bool)
    among[rows] = True
    keywords = match_keywords(view, query.words, among)
    shares = keywords.shares @ keywords.holding(rows)
    asked = [word.spellings for word in query.words]
    for episode in offers.loaded(scope, rows[shares >= 0.5][:PER_FILE] if len(asked) > 1 else rows[:0]):
        for line in (line for line in episode.lines if line.label in _ONLY_ON_RECORD):
            held = set(terms(str(line)))
            if (share := np.mean([not held.isdisjoint(spellings) for spellings in asked])) >= 0.5:
                yield Offer(episode, [line.span], float(share), ("words",))


def _last_to_name_the_identifier(scope: Scope, query: Query, intent: Intent) -> Episode | None:
    """Code changes. If several conversations worked on one function, the last of them says how it is now."""
    view, rows = scope.view, offers.of_work(scope)
    for word in query.words:
        if (
            word.identifier
            and not word.text.istitle()
            and not any(file in word.text for file in intent.files)
        ):
            holders = view.postings(word.spellings[0])[0]
            naming = rows[
                np.isin(view.conversation[rows], view.conversation[holders[scope.allowed[holders]]])
            ]
            if 1 < len(naming) <= MOST_LOOKED_AT and ("_" in word.text or word.text[0].islower()):
                return next(iter(offers.loaded(scope, naming[:1])), None)
    return None


def _outdated(candidate: Candidate, latest: Episode, work: set[int]) -> Candidate:
    memory: LoadedMemory = candidate.memory
    if memory.place[0] not in work - {latest.conversation} or memory.at > latest.memory.at or memory.pinned:
        return candidate
    return candidate._replace(
        score=candidate.score * OUTDATED_KEEPS, grounds=(*candidate.grounds, reasons.OUTDATED)
    )


def _stopped(candidate: Candidate) -> Candidate:
    stays = candidate.fate or candidate.memory.pinned
    return candidate if stays else candidate._replace(fate=Fate.BELOW_FLOOR)


def _among(ranked: Sequence[Candidate], episodes: Sequence[Candidate]) -> tuple[Candidate, ...]:
    """A quote that an offered line already begins with takes no second place."""
    if not episodes:
        return tuple(ranked)
    offered = {each.memory.id for each in episodes}
    others = (each for each in ranked if each.memory.id not in offered)
    return tuple(sorted([*episodes, *others], key=lambda each: -each.score))
