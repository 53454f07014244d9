"""Once their texts are loaded: which candidates only say again what a better one says, and which outdate another."""

from collections.abc import Mapping, Sequence

import numpy as np

from memory.embedding.encoder import Embedder
from memory.index.columns import Floats
from memory.predicates.dedup import same_metadata
from memory.predicates.paraphrases import PARAPHRASE_FROM, changes_the_value, is_paraphrase
from memory.recall import reasons
from memory.recall.results import Candidate, LoadedMemory
from memory.receipts.outcomes import Fate

_TIME_MARKS = {reasons.LATEST, reasons.OUTDATED}


def with_overlaps(
    candidates: Sequence[Candidate], vectors: Mapping[int, Floats], embedder: Embedder | None
) -> tuple[Candidate, ...]:
    result = list(candidates)
    # What the conversation holds comes first, then the others by their worth.
    places = [
        n
        for fate in (Fate.ALREADY_GIVEN, None)
        for n, each in enumerate(result)
        if each.fate is fate and each.memory.id in vectors
    ]
    if embedder is None or len(places) < 2:
        return tuple(result)
    stacked = np.stack([vectors[result[place].memory.id] for place in places])
    cosines = np.tril(stacked @ stacked.T, -1)
    near = np.nonzero(cosines >= embedder.cosine_at(PARAPHRASE_FROM))
    pairs = np.transpose(near).tolist()
    for (worse, better), closeness in zip(pairs, embedder.closeness(cosines[near]).tolist(), strict=True):
        one, other = places[better], places[worse]
        first, second = result[one], result[other]
        if second.fate or first.fate is Fate.PARAPHRASE or not _are_comparable(first.memory, second.memory):
            continue
        if changes_the_value(first.memory.text, second.memory.text):
            earlier, later = sorted(
                (one, other), key=lambda place: (result[place].memory.at, result[place].memory.id)
            )
            if not first.fate and "quote" not in (first.memory.kind, second.memory.kind):
                result[earlier], result[later] = (
                    _marked(result[earlier], reasons.OUTDATED),
                    _marked(result[later], reasons.LATEST),
                )
        elif not (second.memory.pinned or second.answers) and is_paraphrase(
            first.memory.text, second.memory.text, closeness
        ):
            # If the two do differ after all, the later note is the one that holds.
            if (
                not (first.fate or first.memory.pinned)
                and second.memory.kind != "quote"
                and second.memory.at > first.memory.at
            ):
                result[one] = first._replace(fate=Fate.PARAPHRASE)
                result[other] = second._replace(score=first.score)
            else:
                result[other] = second._replace(fate=Fate.PARAPHRASE)
    return (
        tuple(sorted(result, key=lambda each: -each.score)) if result != list(candidates) else tuple(result)
    )


def _are_comparable(first: LoadedMemory, second: LoadedMemory) -> bool:
    """ "I live in Oslo" is another claim when someone else says it."""
    speakers = {memory.speaker for memory in (first, second) if memory.speaker not in ("", memory.role)}
    return len(speakers) < 2 and same_metadata(first.metadata, second.metadata)


def _marked(candidate: Candidate, mark: str) -> Candidate:
    if reasons.OUTDATED in candidate.grounds:
        return candidate
    return candidate._replace(
        grounds=(*(ground for ground in candidate.grounds if ground not in _TIME_MARKS), mark)
    )
