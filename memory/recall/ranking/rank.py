"""From what was measured to candidates, each with its chance of being needed and, if it stops here, its fate."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from memory.embedding.probes import SentenceKind
from memory.index.columns import Flags, Floats, Ints
from memory.predicates.relevance import is_relevant
from memory.recall import reasons
from memory.recall.profiles import Profile
from memory.recall.ranking import chance, model
from memory.recall.ranking.examine import Examined
from memory.recall.ranking.features import plain_match
from memory.recall.ranking.matches import SURELY, Matches
from memory.recall.ranking.meaning import calls_for_standing
from memory.recall.ranking.superseding import superseding_notes
from memory.recall.results import Candidate, LoadedMemory
from memory.recall.scope import HELD_FATES
from memory.receipts.outcomes import Fate

# Of those that do not go on to pack, how many of each fate a receipt lists.
LISTED_PER_FATE = 8
# In log odds: what someone pinned wins against an equal match.
PINNED_BONUS = 0.5
# So does a rare identifier from the query. The labelled questions have too few to fit this.
IDENTIFIER_BONUS = 1.0
# From this chance that the turn is a task, a standing memory is given as applying to it and not as a record.
APPLIES_FROM = 0.4
FOREIGN_WITHOUT_WORDS = 0.05
# Of its chance. The reply that tells how the work ended gets the whole of it.
STEP_KEEPS = 0.35
# Closeness to the query, plus the share of its words in and around the memory.
LEAST_TIE, LEAST_TIE_OF_OLD_TALK = 0.25, 0.35
# In closeness to the query.
THE_PROMPT_ITSELF = 0.93
# Whoever types an identifier, or mostly the words of one memory, is looking it up. The labelled turns have few such.
LOOKED_UP_FROM, NEED_OF_A_LOOK_UP = 0.7, 0.5

_FATES = (
    *HELD_FATES,
    Fate.BELOW_FLOOR,
    Fate.DUPLICATE,
    Fate.CUT_BY_LIMIT,
    Fate.PARAPHRASE,
    Fate.SAYS_NOTHING,
    Fate.NARRATION,
)


@dataclass
class Ranking:
    candidates: list[Candidate] = field(default_factory=list)
    # Their main keys, by memory id.
    vectors: dict[int, Floats] = field(default_factory=dict)
    need: float | None = None


def shares_of(examined: Examined) -> tuple[model.Scored, Floats, Floats]:
    """What was given before competes too: once the answer has been given, the rest is no likelier for that."""
    matches = examined.matches
    scored = model.score(examined.features, model.weights_for(examined.mode))
    logits = scored.logits + PINNED_BONUS * matches.pinned + IDENTIFIER_BONUS * matches.identifier
    order = np.argsort(-logits, kind="stable")
    competing = np.zeros(len(matches), bool)
    competing[_first_of_each(order[matches.news[order]], matches.digest)] = True
    shares = model.shares(logits, competing)
    return scored, shares, shares * competing


def rank(parts: Sequence[Examined], profile: Profile, include: Sequence[int] = ()) -> Ranking:
    """Best first: up to the profile's limit with no fate yet, and the best few of those that were stopped here."""
    rankings = [_rank(part, profile, include) for part in parts]
    if len(rankings) == 1:
        return rankings[0]
    best: dict[int, Candidate] = {}
    found = (candidate for ranking in rankings for candidate in ranking.candidates)
    for candidate in sorted(
        found, key=lambda each: (each.fate in (Fate.BELOW_FLOOR, Fate.CUT_BY_LIMIT), -each.score)
    ):
        best.setdefault(candidate.memory.id, candidate)
    vectors = {key: vector for ranking in rankings for key, vector in ranking.vectors.items()}
    need = max((ranking.need or 0.0 for ranking in rankings), default=0.0)
    return Ranking(sorted(best.values(), key=lambda each: -each.score), vectors, need)


def _rank(examined: Examined, profile: Profile, include: Sequence[int]) -> Ranking:
    matches, meaning = examined.matches, examined.meaning
    scored, shares, competing_shares = shares_of(examined)
    need, scores = _chances(examined, shares, competing_shares)
    scores = _endings_first(matches, scores)
    by_meaning = examined.mode is model.SearchMode.SEMANTIC
    order: Ints = np.lexsort((-matches.id, -matches.at, -scores))
    applies = (matches.lasting > 0) & bool(meaning and calls_for_standing(meaning) >= APPLIES_FROM)
    relevant = is_relevant(scores, need, profile.least_need, by_meaning)
    # What a task needs often has nothing in common with it, but is then something that the user stated.
    if meaning is None or meaning.kinds[[SentenceKind.RECALL, SentenceKind.GENERAL]].sum() >= SURELY:
        relevant &= applies | _is_tied(matches, LEAST_TIE)
    else:
        relevant &= ~(matches.reply | matches.question) | _is_tied(matches, LEAST_TIE_OF_OLD_TALK)
    fates = _fates(matches, order, relevant)
    waiting = fates == 0
    # The latest of twins stands for them all, with the best chance among them.
    for twin in np.flatnonzero(fates == _FATES.index(Fate.PARAPHRASE)):
        standing_in = waiting & (matches.twins == matches.twins[twin])
        scores[standing_in] = np.maximum(scores[standing_in], scores[twin])
        order = order[np.argsort(-scores[order], kind="stable")]

    extra: dict[int, tuple[str, ...]] = {}
    plain = plain_match(matches)
    embedder = meaning.embedder if meaning and by_meaning else None
    chain = superseding_notes(examined.query, matches, order[waiting[order]], plain, embedder)
    if len(chain):
        extra = dict.fromkeys(chain.tolist(), (reasons.OUTDATED,)) | {int(chain[0]): (reasons.LATEST,)}
        order = _latest_first(order, scores, chain)
    for step in np.flatnonzero(matches.step).tolist():
        extra[step] = (reasons.STEP,)
    closest = int(np.argmax(np.where(waiting, plain, -1)))
    if waiting[closest]:
        extra.setdefault(closest, (reasons.CLOSEST,))
    within = np.zeros(len(order), bool)
    within[order[waiting[order]][: profile.limit]] = within[closest] = True
    # A bare answer and its question go on together.
    if matches.answers.any():
        within |= np.isin(matches.id, matches.answers[within]) | np.isin(matches.answers, matches.id[within])
    fates[waiting & ~within] = _FATES.index(Fate.CUT_BY_LIMIT)

    listed = (fates == 0) | matches.pinned | np.isin(matches.id, include)
    for fate in range(1, len(_FATES)):
        listed[order[fates[order] == fate][:LISTED_PER_FATE]] = True
    chosen = order[listed[order]]
    columns = (matches.id, scores, matches.identifier, applies, fates, matches.answers, matches.focus)
    candidates = [
        Candidate(
            LoadedMemory(key),
            score,
            (*grounds, *["identifier"] * exact, *[reasons.APPLIES] * applying, *extra.get(index, ())),
            _FATES[fate],
            answers=answers,
            focus=focus,
        )
        for index, grounds, key, score, exact, applying, fate, answers, focus in zip(
            chosen.tolist(),
            scored.grounds(chosen),
            *(column[chosen].tolist() for column in columns),
            strict=True,
        )
    ]
    return Ranking(
        candidates, dict(zip(matches.id[chosen].tolist(), matches.vectors[chosen], strict=True)), need
    )


def _chances(examined: Examined, shares: Floats, competing_shares: Floats) -> tuple[float, Floats]:
    """That the turn needs any memory, and that it needs each."""
    matches, meaning, mode = examined.matches, examined.meaning, examined.mode
    # The best candidate's closeness says nothing while it waits for its vector.
    if np.isnan(matches.main_cosine[np.argmax(competing_shares)]):
        mode = model.SearchMode.KEYWORDS
    of_turn = chance.of_turn(examined.query, matches, meaning, competing_shares, examined.size)
    need = float(chance.logistic(of_turn, model.weights_for(mode, "turn"))[0])
    if _is_a_look_up(examined):
        need = max(need, NEED_OF_A_LOOK_UP)
    need *= examined.weight
    each = chance.logistic(chance.of_memories(matches, meaning, shares), model.weights_for(mode, "memory"))
    if mode is model.SearchMode.FOREIGN:
        # To an English embedder, all texts in one foreign language are alike.
        need *= bool(matches.word_share.any(where=matches.news))
        each = np.where(matches.words_around > 0, each, each * FOREIGN_WITHOUT_WORDS)
    return need, need * each


def _is_tied(matches: Matches, least: float) -> Flags:
    """Among a few memories, one that has nothing to do with the query still gets a share."""
    closeness = np.fmax(matches.raw_cosine, matches.context_cosine)
    by_text = np.where(
        np.isnan(matches.main_cosine), matches.words_around > 0, closeness + matches.words_around >= least
    )
    return np.asarray(by_text | matches.identifier | (matches.ending > 0) | (matches.date_fit > 0.3))


def _is_a_look_up(examined: Examined) -> bool:
    """Of an identifier, of one memory's words or of the user. "What do you recommend?" is none."""
    matches, meaning = examined.matches, examined.meaning
    by_words = matches.word_share >= LOOKED_UP_FROM
    if meaning and examined.mode is model.SearchMode.SEMANTIC:
        by_words &= meaning.kinds[[SentenceKind.FOLLOW_UP, SentenceKind.ADVICE]].sum() < 0.5
        by_words |= (matches.lasting > 0) & (meaning.kinds[SentenceKind.ABOUT_ME] >= 0.5)
    return bool((matches.identifier | by_words).any(where=matches.news))


def _endings_first(matches: Matches, scores: Floats) -> Floats:
    """A step that matches speaks for the reply that tells how it ended. So does the request that led there."""
    if not matches.step.any():
        return scores
    # One that holds the very identifier may be the only word on it.
    result = np.where(matches.step & ~matches.identifier, scores * STEP_KEEPS, scores)
    for ending in np.flatnonzero(np.isin(matches.id, matches.ending)):
        way = (matches.ending == matches.id[ending]) & matches.news
        result[ending] = scores.max(where=way, initial=scores[ending])
    return result


def _fates(matches: Matches, order: Ints, relevant: Flags) -> Ints:
    """Indexes into _FATES. A copy or a twin of what the conversation holds is held with it."""
    fates = matches.held.astype(np.int64)
    if (held := matches.held > 0).any():
        alike = np.isin(matches.digest, matches.digest[held]) | np.isin(matches.twins, matches.twins[held])
        fates[~held & alike] = _FATES.index(Fate.ALREADY_GIVEN)
    answered = (
        np.isin(matches.id, matches.answers[relevant])
        if matches.answers.any()
        else np.zeros(len(fates), bool)
    )
    fates[matches.says_nothing & ~answered & (fates == 0)] = _FATES.index(Fate.SAYS_NOTHING)
    # What was just said sets no chance, but may well be the reason why nothing else is needed.
    is_held_answer = (
        (fates == _FATES.index(Fate.JUST_SAID)) & (matches.word_share >= 0.5) & ~matches.says_nothing
    )
    fates[~relevant & ~answered & ~(is_held_answer & (matches.raw_cosine < THE_PROMPT_ITSELF))] = (
        _FATES.index(Fate.BELOW_FLOOR)
    )
    fates[matches.narration] = _FATES.index(Fate.NARRATION)
    left = order[fates[order] == 0]
    # Of identical texts a note stands before a quote, then the latest: A, not A, A ends with A.
    fates[left] = _FATES.index(Fate.DUPLICATE)
    fates[_first_of_each(left[np.lexsort((-matches.at[left], ~matches.statement[left]))], matches.digest)] = 0
    left = order[fates[order] == 0]
    fates[left] = _FATES.index(Fate.PARAPHRASE)
    fates[_first_of_each(left[np.argsort(-matches.at[left], kind="stable")], matches.twins)] = 0
    if (bare := (matches.answers > 0) & (fates == 0)).any():
        fates[bare & ~np.isin(matches.answers, matches.id[fates == 0])] = _FATES.index(Fate.BELOW_FLOOR)
    return fates


def _first_of_each(indexes: Ints, groups: Ints) -> Ints:
    return indexes[np.unique(groups[indexes], return_index=True)[1]]


def _latest_first(order: Ints, scores: Floats, chain: Ints) -> Ints:
    """The chain's members trade places and scores, so that nothing else moves."""
    places = np.flatnonzero(np.isin(order, chain))
    scores[chain] = scores[order[places]]
    reordered = order.copy()
    reordered[places] = chain
    return reordered
