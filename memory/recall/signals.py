"""The numbers that the ranker weighs. A name's first part is the ground that a receipt gives for it."""

import numpy as np

from memory.index import traits
from memory.index.keys import KeyKind
from memory.recall.arrays import Floats
from memory.recall.matches import Matches, best_of_messages
from memory.recall.query import Query

Signals = dict[str, Floats]


def plain_match(matches: Matches) -> Floats:
    """Words and meaning alone, each against the best candidate's: about 0 to 1."""
    words = _against_best(matches, matches.bm25)
    return (words + _against_best(matches, _best_cosine(matches, words))) / 2


def signals(query: Query, matches: Matches) -> Signals:
    words = _against_best(matches, matches.bm25)
    best = _best_cosine(matches, words)
    main = np.where(np.isnan(matches.cosines[:, KeyKind.MAIN]), best, matches.cosines[:, KeyKind.MAIN])
    in_context = np.nan_to_num(matches.cosines[:, KeyKind.CONTEXT] - main)
    match = (words + _against_best(matches, best)) / 2
    return {
        "meaning.main": main,
        "meaning.best_key": best,
        "meaning.against_best": _against_best(matches, best),
        "context.key": in_context,
        "words.bm25": matches.bm25,
        "words.against_best": words,
        "words.share": matches.word_share,
        "identifier.held": matches.identifier.astype(np.float32),
        **_context(matches, match),
        **_who_and_when(query, matches),
        **_wording(query, matches),
    }


def _context(matches: Matches, match: Floats) -> Signals:
    quote = ~matches.statement
    strong = match**2
    two_before, before, same, after, two_after = best_of_messages(matches.place, strong, (-2, -1, 0, 1, 2))
    (conversation,) = best_of_messages(matches.conversation, strong, (0,))
    return {
        "context.words_near": matches.words_near,
        "context.words_around": matches.words_around,
        "words.new": matches.words_new,
        "context.before": before,
        "context.answers": before * matches.after_question,
        "context.after": after,
        "context.two_before": two_before,
        "context.two_after": two_after,
        "context.same_message": same - strong,
        "context.conversation": conversation * quote,
        "words.statement": strong * matches.statement,
    }


def _who_and_when(query: Query, matches: Matches) -> Signals:
    reply = matches.reply.astype(np.float32)
    someone_named = bool(matches.speaker_named.any())
    return {
        "speaker.other": (someone_named & ~matches.speaker_named & ~matches.statement).astype(np.float32),
        "date.fit": matches.date_fit,
        "role.reply": reply,
        "role.long_reply": reply * ((matches.part > 0) | matches.continued),
        "role.reply_layout": reply * matches.traits[:, traits.NAMES.index("layout")],
        "role.reply_about_self": reply * query.about_self,
        "role.reply_asked_for": reply * query.about_reply,
        "wording.statement": matches.statement.astype(np.float32),
    }


def _wording(query: Query, matches: Matches) -> Signals:
    """Notes and facts are worth keeping by their nature, so only quotes are judged by their wording."""
    of_quotes = dict(zip(traits.NAMES, (matches.traits * ~matches.statement[:, None]).T, strict=True))
    del of_quotes["english"]
    return {
        **{f"wording.{name}": values for name, values in of_quotes.items()},
        "wording.time_when_asked": of_quotes["time_words"] * query.asks_when,
        "wording.numbers_when_asked": of_quotes["numbers"] * query.asks_amount,
        "wording.typical": matches.typical,
    }


def _best_cosine(matches: Matches, words: Floats) -> Floats:
    """A memory that still waits for its vector is taken to be as close in meaning as it is in words."""
    best = np.fmax.reduce(matches.cosines[:, [KeyKind.MAIN, KeyKind.SENTENCE, KeyKind.QUESTION]], axis=1)
    missing = np.isnan(best)
    if not missing.any():
        return np.asarray(best)
    return np.where(missing, words * (max(float(np.nanmax(best)), 0.4) if not missing.all() else 0.0), best)


def _against_best(matches: Matches, values: Floats) -> Floats:
    """What the conversation has just said is often the query itself, and must not set the scale."""
    best = float(values.max(where=matches.held == 0, initial=0))
    return np.clip(values / best, 0, 1) if best > 0 else np.zeros_like(values)
