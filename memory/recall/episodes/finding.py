"""Chooses the episodes for a turn or an opening, and sets them among the ranked memories."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from memory.episodes.lines import Label
from memory.index.columns import Ints
from memory.index.terms import query_words, terms
from memory.recall import reasons
from memory.recall.episodes import commands, offers, quotes
from memory.recall.episodes.intent import Intent, names
from memory.recall.episodes.offers import HEADLINE, IN_FULL, IN_SHORT, WHOLE, Detail, Episode, Offer
from memory.recall.profiles import Profile
from memory.recall.ranking.dates import Period
from memory.recall.ranking.keywords import match_keywords
from memory.recall.ranking.query import Query
from memory.recall.request import RecallRequest
from memory.recall.results import Candidate, DerivedText
from memory.recall.scope import Scope

# The chance of being needed, for the first episode that a prompt asks for. Each next one has a share of the last's.
ASKED_FOR, NEXT = 0.95, 0.93
LATELY = 6
IN_AN_OPENING = 3
PER_FILE = 3
MOST_LOOKED_AT = 30
# The share of a turn's chances from which a conversation counts as touching on its subject.
TOUCHES_FROM = 0.06
SURELY_GIVEN = 0.1

_ONLY_ON_RECORD = (Label.COMMIT, Label.FAILS, Label.TO_DO)
_OF_A_FILE: Detail = {**IN_SHORT, Label.ENDED: 500}
_OUTCOME: Detail = {Label.ENDED: 260, Label.CHANGED: 160} | dict.fromkeys(_ONLY_ON_RECORD, 200)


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
    by_time = list(_by_time(own, intent, periods, profile.budget))
    at_work = [scope for scope in scopes if len(offers.of_work(scope))]
    how_to = [offer for scope in at_work for offer in commands.asked_for(intent, scope)]
    by_file = [offer for scope in at_work for offer in _by_file(scope, intent.files)]
    latest = _last_to_name_the_identifier(own, query, intent)
    found = [*by_time, *how_to, *by_file]
    if latest:
        found.append(Offer(latest, latest.spans(IN_SHORT), ASKED_FOR, ("identifier", reasons.LATEST)))
    answered = quotes.Answered(
        wholly=bool(intent.resumes or periods) and not intent.subject,
        in_the_main=bool(how_to or (by_time and periods)),
        files=intent.files if by_file else (),
        latest=latest,
    )
    ranked = [
        quotes.weighed(each, answered) if each.memory.place[0] in work or intent.goes_on else each
        for each in ranked
    ]
    for scope in at_work:
        found += _by_lines(scope, intent)
        if not (answered.in_the_main and profile.price):
            found += _by_quotes(scope, ranked, whole=not profile.price, only_later=bool(by_file or latest))
    episodes = offers.candidates_of(found, request)
    offered = {each.memory.id for each in episodes}
    others = [each for each in quotes.without_repeats(ranked, episodes) if each.memory.id not in offered]
    return tuple(sorted([*episodes, *others], key=lambda each: -each.score) if work or episodes else ranked)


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
        within = np.any([(view.at >= period.start) & (view.at < period.end) for period in periods], axis=0)
        active = view.conversation[within & view.alive & view.current]
        rows = rows[np.isin(view.conversation[rows], active)][: budget // 100 + 1]
    elif intent.lately:
        rows = rows[:LATELY]
    elif intent.resumes and not (intent.goes_on and len(rows) < len(scope.episodes)):
        rows = _about(scope, _last_work_first(scope), intent)[:1]
    else:
        return
    detail = offers.detail_within(budget // max(len(rows), 1))
    for place, episode in enumerate(offers.loaded(scope, rows)):
        grounds = ("date" if periods else reasons.LAST_WORK,)
        yield Offer(episode, episode.spans(detail), max(ASKED_FOR * NEXT**place, 0.3), grounds)


def _last_work_first(scope: Scope) -> Ints:
    """A question on the side is not where the work stopped, unless no work came within the last few conversations."""
    rows = offers.others(scope)
    is_work = np.isin(rows[:IN_AN_OPENING], offers.of_work(scope))
    return np.concatenate([rows[:IN_AN_OPENING][np.argsort(~is_work, kind="stable")], rows[IN_AN_OPENING:]])


def _about(scope: Scope, rows: Ints, intent: Intent) -> Ints:
    """ "Back to the meal plan": those that were about most of the subject."""
    if not intent.subject:
        return rows
    episodes = offers.loaded(scope, rows[:MOST_LOOKED_AT])
    said = (" ".join(line.text for line in each.lines if line.label is not Label.WORKED) for each in episodes)
    about = [each.memory.id for each, text in zip(episodes, said, strict=True) if _share(intent, text) > 0.5]
    return scope.view.rows_of(about) if about or not intent.names_last_time else rows


def _share(intent: Intent, text: str) -> float:
    """Of the subject's words, those that the text holds."""
    held = set(terms(text))
    return sum(not held.isdisjoint(word.spellings) for word in intent.subject) / len(intent.subject)


def _by_file(scope: Scope, files: Sequence[str]) -> Iterator[Offer]:
    rows = offers.of_work(scope)
    for file in files[:PER_FILE]:
        holding = rows
        for word in query_words(file)[1:]:  # The first is the whole name, which is no term of a path.
            holding = holding[np.isin(holding, scope.view.postings(word.spellings[0])[0])]
        naming = [
            each
            for each in offers.loaded(scope, holding[:MOST_LOOKED_AT])
            if any(names(line.text, file) for line in each.lines if line.label is not Label.WORKED)
        ]
        for place, episode in enumerate(naming[:PER_FILE]):
            yield Offer(
                episode, episode.spans(HEADLINE if place else _OF_A_FILE), ASKED_FOR / (1 + place), ("file",)
            )


def _by_quotes(
    scope: Scope, ranked: Sequence[Candidate], *, whole: bool, only_later: bool
) -> Iterator[Offer]:
    """The conversation that the quotes point to may have overturned them by its end, and so may a later one."""
    chances = defaultdict[int, float](float)
    for quote in ranked:
        chances[quote.memory.place[0]] += quote.score * quote.relevant
    rows = offers.of_work(scope)
    rows = rows[
        np.isin(scope.view.conversation[rows], [key for key in chances if chances[key] >= TOUCHES_FROM])
    ]
    latest_first = offers.loaded(scope, rows[:MOST_LOOKED_AT])
    if whole:
        for each in latest_first:
            yield Offer(each, each.spans(WHOLE), min(chances[each.conversation], 1) / 2, ("record",))
    elif main := max(latest_first, key=lambda each: chances[each.conversation], default=None):
        chance = min(chances[main.conversation], 1) / 2
        is_told = any(_opens(each, main) for each in ranked if each.relevant and each.score > SURELY_GIVEN)
        if not (only_later or is_told):
            yield Offer(main, main.spans(_OUTCOME), chance, ("record",))
        if (last := latest_first[0]) is not main:
            yield Offer(last, last.spans(IN_SHORT), max(chance / 2, chances[last.conversation]), ("record",))


def _by_lines(scope: Scope, intent: Intent) -> Iterator[Offer]:
    """Lines that no quote holds, such as a commit's subject or an open to-do."""
    if not intent.subject:
        return
    rows, among = offers.of_work(scope), np.zeros(scope.view.size, bool)
    among[rows] = True
    keywords = match_keywords(scope.view, intent.subject, among)
    for episode in offers.loaded(scope, rows[keywords.shares @ keywords.holding(rows) >= 0.5][:PER_FILE]):
        for line in episode.lines:
            if line.label in _ONLY_ON_RECORD and (share := _share(intent, str(line))) > 0.5:
                yield Offer(episode, [line.span], share * ASKED_FOR, ("words",))


def _opens(quote: Candidate, episode: Episode) -> bool:
    """Whether the episode's ending is taken from this quote."""
    ended = next((terms(line.text)[:8] for line in episode.lines if line.label is Label.ENDED), [])
    return quote.memory.place[0] == episode.conversation and set(ended) <= set(terms(quote.memory.text[:200]))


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
