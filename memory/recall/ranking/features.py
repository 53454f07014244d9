"""The numbers that the ranker weighs. A name's first part is the ground that a receipt gives for it."""

import numpy as np

from memory.embedding.probes import SentenceKind
from memory.index import traits
from memory.index.columns import Floats, Ints
from memory.recall.ranking.matches import Matches, best_of_messages
from memory.recall.ranking.meaning import Meaning, is_task
from memory.recall.ranking.query import Query

Features = dict[str, Floats]

# The best matches speak for the turns around them, and the very best for what resembles them.
LEADERS = 32
EXAMPLES = 5
# In turns: how far a match reaches its neighbours, and how far it marks a stretch of talk.
NEAR, FAR = 3, 8
# The other traits tell only together with the query or the speaker's role.
TELLING_TRAITS = (
    "length",
    "first_person",
    "second_person",
    "time_words",
    "ends_in_question",
    "numbers",
    "change_words",
)
OTHERWISE_FOR_A_TASK = (
    "words.against_best",
    "context.stretch",
    "context.key",
    "role.reply",
    "wording.statement",
    "wording.first_person",
)
# Most notes read as lasting, and none is small talk that merely shares the query's words.
OTHERWISE_IN_A_NOTE = (
    "words.against_best",
    "meaning.like_the_best",
    "standing.lasts",
    "standing.for_a_task",
    "standing.called_for",
)


def plain_match(matches: Matches) -> Floats:
    """Words and meaning alone, each against the best candidate's: about 0 to 1."""
    words = _against_best(matches, matches.bm25)
    return (words + _against_best(matches, _or_by_words(matches.best_cosine, words))) / 2


def features(query: Query, matches: Matches, meaning: Meaning | None) -> Features:
    centre = meaning.centre if meaning else np.zeros(0, np.float32)
    words = _against_best(matches, matches.bm25)
    main = _or_by_words(matches.main_cosine, words)
    whole = _against_best(matches, _or_by_words(matches.best_cosine, words))
    subject = _against_best(matches, _or_by_words(matches.subject_cosine, words))
    match = (words + whole + subject) / 3 if whole.any() else words
    strong = match**3 * ~matches.says_nothing
    leaders = np.argsort(-strong, kind="stable")[:LEADERS]
    found = {
        "meaning.main": main,
        "meaning.of_statement": main * matches.statement,
        "meaning.whole": whole,
        "meaning.weakest_word": matches.weakest_word,
        "meaning.other_words": matches.other_words,
        "meaning.single_words": matches.single_words,
        "meaning.like_the_best": _like(matches.vectors, centre, leaders[:EXAMPLES], strong),
        "meaning.when_asked": match * (query.asks_when and whole.any()),
        "words.when_asked": match * (query.asks_when and not whole.any()),
        "words.against_best": words,
        "words.squared": words**2,
        "words.rarest": matches.rarest_word,
        "words.share": matches.word_share,
        "context.key": np.nan_to_num(matches.context_cosine - main),
        **_context(matches, strong, leaders),
        **_who_and_when(matches),
        **_of_replies(query, matches, whole if whole.any() else words, strong),
        **_wording(query, matches),
        **_of_standing(matches, meaning),
    }
    # A task is seldom served by what shares its words, or by the talk around an earlier task like it.
    task = np.float32(is_task(meaning) if meaning and not matches.statement.all() else 0)
    for_a_task = {f"{name}_to_a_task": found[name] * task for name in OTHERWISE_FOR_A_TASK}
    return (
        found
        | for_a_task
        | {f"{name}_in_a_note": found[name] * matches.statement for name in OTHERWISE_IN_A_NOTE}
    )


def _context(matches: Matches, strong: Floats, leaders: Ints) -> Features:
    two_before, before, after = best_of_messages(matches.place, strong, (-2, -1, 1))
    turns_apart = np.minimum(np.abs(matches.place[leaders, None] - matches.place), 100).astype(np.float32)
    others = strong[leaders, None] * ~matches.statement
    others[np.arange(len(leaders)), leaders] = 0
    nearby = (others * np.exp(-turns_apart / NEAR)).max(axis=0)
    return {
        "context.words_around": matches.words_around - matches.word_share,
        "context.conversation_words": matches.conversation_words,
        "context.answers": before * matches.after_question,
        "context.two_before": two_before,
        "context.lift": np.maximum(nearby - strong, 0),
        "context.stretch": np.log1p((others * np.exp(-turns_apart / FAR)).sum(axis=0)),
        "context.replies_around": (before + after) * matches.prompt,
    }


def _who_and_when(matches: Matches) -> Features:
    other = matches.speaker_named.any() & ~matches.statement
    return {
        "speaker.other": (other & ~matches.speaker_named).astype(np.float32),
        "date.near": matches.date_fit,
        "date.within": matches.date_fit**4,
    }


def _of_replies(query: Query, matches: Matches, close: Floats, strong: Floats) -> Features:
    """A reply counts when it knows more than the user said, and not when it is one of many that say it back."""
    reply = matches.reply.astype(np.float32)
    said = ~matches.reply & matches.news
    # "What did you recommend?" asks for advice.
    advice = matches.traits[:, traits.NAMES.index("second_person")] * (not query.about_reply)
    return {
        "role.reply": reply,
        "role.one_of_many": reply * np.log1p(strong @ reply) / 2,
        "role.closer_than_the_user": reply * 3 * np.maximum(close - close.max(where=said, initial=0), 0),
        "role.user_said_it": reply * matches.word_share.max(where=said, initial=0),
        "role.advice": reply * advice,
    }


def _wording(query: Query, matches: Matches) -> Features:
    """Notes and facts are worth keeping by their nature, so only quotes are judged by their wording."""
    of_quotes = dict(zip(traits.NAMES, (matches.traits * ~matches.statement[:, None]).T, strict=True))
    return {
        **{f"wording.{name}": of_quotes[name] for name in TELLING_TRAITS},
        "wording.statement": matches.statement.astype(np.float32),
        "wording.time_when_asked": of_quotes["time_words"] * query.asks_when,
        "wording.names_when_asked": of_quotes["names"] * query.asks_name,
        "wording.past_when_asked": of_quotes["past_tense"] * query.asks_event,
        "wording.standing_order": of_quotes["standing_words"] * matches.prompt,
        "wording.prompt": matches.prompt.astype(np.float32),
        "wording.prompt_question": of_quotes["ends_in_question"] * matches.prompt,
    }


def _of_standing(matches: Matches, meaning: Meaning | None) -> Features:
    """What lasts applies to a task, and is no likelier than anything else to answer a question about the past."""
    task, about_me = (is_task(meaning), meaning.kinds[SentenceKind.ABOUT_ME]) if meaning else (0.0, 0.0)
    lasting = matches.lasting
    return {
        "standing.lasts": lasting,
        "standing.for_a_task": lasting * task,
        "standing.close": lasting * task * _against_best(matches, matches.lasting_cosine),
        "standing.called_for": lasting * matches.called_for,
        "standing.called_for_by_a_task": lasting * task * matches.called_for,
        "standing.about_me": lasting * about_me,
    }


def _like(vectors: Floats, centre: Floats, examples: Ints, strong: Floats) -> Floats:
    """The centred cosine to a blend of the examples, or 0 with no vector."""
    embedded = vectors.any(axis=1)
    blend = (strong * embedded)[examples] @ (vectors[examples] - centre)
    lengths = np.sqrt(np.maximum((1 - 2 * vectors @ centre + centre @ centre) * (blend @ blend), 1e-9))
    return np.asarray(embedded * (vectors @ blend - centre @ blend) / lengths)


def _or_by_words(cosines: Floats, words: Floats) -> Floats:
    """A memory that still waits for its vector is taken to be as close in meaning as it is in words."""
    missing = np.isnan(cosines)
    if not missing.any():
        return cosines
    return np.where(missing, words * (0.0 if missing.all() else max(float(np.nanmax(cosines)), 0.4)), cosines)


def _against_best(matches: Matches, values: Floats) -> Floats:
    best = float(values.max(where=matches.news, initial=0))
    return np.clip(values / best, 0, 1) if best > 0 else np.zeros_like(values)
