"""From a ranking to chances: that the turn needs any memory, and that it needs each.

The ranker's scores are shares among the candidates, so they cannot say that none is good. These two logistic models
look at how good the candidates are in themselves, and at what kind of turn it is.
"""

import numpy as np

from memory.embedding.probes import SAID_BY_USERS, SentenceKind
from memory.index.columns import Flags, Floats
from memory.recall.ranking.features import Features
from memory.recall.ranking.matches import Matches
from memory.recall.ranking.meaning import Meaning, is_task
from memory.recall.ranking.query import Query

# Under this closeness a memory is about something else, however few there are to choose from.
UNRELATED_BELOW = 0.25
# A task shares words with memory by chance more often than a question does.
OTHERWISE_FOR_A_TASK = ("meaning.best", "size", "words.rarity", "words.around")


def of_turn(query: Query, matches: Matches, meaning: Meaning | None, shares: Floats, size: int) -> Features:
    """`size` is the number of memories searched: the best of many scores higher by chance than the best of few."""
    news = matches.news
    own = news & ~matches.reply

    def best(values: Floats | Flags, among: Flags = news) -> float:
        return float(np.max(values, where=among, initial=0))

    def expected(values: Floats) -> float:
        return float(shares @ values)

    found = {
        "always": 1.0,
        "size": np.log1p(size) / 5,
        "words.best": best(matches.word_share),
        "words.expected": expected(matches.word_share),
        "words.around": expected(matches.words_around),
        "words.rarest": expected(matches.rarest_word),
        "words.rarity": best(np.minimum(matches.rarity, 20)) / 10,
        "identifier": best(matches.identifier),
        "speaker": best(matches.speaker_named),
        "date": best(matches.date_fit**4) * query.mainly_a_date,
        "about_us": float(query.about_us),
        "about_reply": float(query.about_reply),
        "sure": float(shares.max()),
    }
    if meaning:
        task, kinds = is_task(meaning), meaning.kinds
        bearing = (matches.lasting > 0) * np.maximum(matches.called_for, matches.lasting_cosine)
        found |= {
            "meaning.best": best(matches.raw_cosine),
            "meaning.unrelated": max(1 - best(matches.raw_cosine) / UNRELATED_BELOW, 0),
            "meaning.best_own": best(matches.raw_cosine, own),
            "meaning.expected": expected(matches.raw_cosine),
            "meaning.centred": expected(np.nan_to_num(matches.best_cosine)),
            "meaning.weakest_word": expected(matches.weakest_word),
            "meaning.single_words": expected(matches.single_words),
            "standing.expected": expected(matches.lasting) * task,
            "standing.close": best(matches.lasting * matches.lasting_cosine) * task,
            "standing.called_for": best(matches.lasting * matches.called_for),
            "standing.about_me": best(matches.lasting) * kinds[SentenceKind.ABOUT_ME],
            **{f"kind.{kind.name.lower()}": kinds[kind] for kind in SAID_BY_USERS},
            # Advice calls for memory only where something standing could bear on it.
            "kind.advice": kinds[SentenceKind.ADVICE] * bool(best(matches.lasting)),
            "standing.called_for_by_advice": kinds[SentenceKind.ADVICE] * best(np.minimum(bearing, 0.5)) * 2,
        }
        found |= {f"{name}_to_a_task": found[name] * task for name in OTHERWISE_FOR_A_TASK}
    return {name: np.array([value], np.float32) for name, value in found.items()}


def of_memories(matches: Matches, meaning: Meaning | None, shares: Floats) -> Features:
    """For a turn that needs something."""
    bounded = np.clip(shares, 1e-7, 0.999)
    return {
        "always": np.ones(len(matches), np.float32),
        "share": np.log(bounded / (1 - bounded)) / 4,
        "meaning": matches.raw_cosine,
        "words": matches.word_share,
        "no_words": ((matches.words_around == 0) & (matches.lasting == 0)).astype(np.float32),
        "standing": matches.lasting,
        "about_me": matches.lasting * (meaning.kinds[SentenceKind.ABOUT_ME] if meaning else 0),
    }


def logistic(features: Features, weights: dict[str, float]) -> Floats:
    logits = np.array(list(weights.values())) @ np.array([features[name] for name in weights])
    return np.asarray(1 / (1 + np.exp(-logits)))
