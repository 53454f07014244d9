"""Memories to vectors, and vectors into and out of the database."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from more_itertools import sliced
from numpy.typing import NDArray

from memory.db import forbid_in_transaction
from memory.embedding import embedder as embedders
from memory.embedding.encoder import Embedder
from memory.embedding.probes import SentenceKind
from memory.index.key_table import quantize, unit
from memory.index.keys import CONTEXT_CHARS, MEAN_OF_THE_REST, KeyKind, Passage, keys
from memory.index.open_views import view_of
from memory.index.rows import EPISODE, QUOTE, WORDING_VERSION, Encoded, wording_of
from memory.index.view import View
from memory.models import Encoding, Memory, Space, State
from memory.predicates import standing
from memory.predicates.harness import MAIN_AGENT

_CHUNK = 500


def encode(passages: Sequence[Passage]) -> list[Encoded] | None:
    """None while there is no model: the backlog job makes up for it later."""
    embedder = embedders.current()
    return encode_with(embedder, passages) if embedder else None


def encode_with(embedder: Embedder, passages: Sequence[Passage], *, in_bulk: bool = False) -> list[Encoded]:
    """`in_bulk`, a context key is a blend of two main keys where both are at hand. That halves the work."""
    forbid_in_transaction("Embedding")
    blended = _blendable(passages) if in_bulk else {}
    # Most of the sentences that are judged are keys too, so all are embedded together.
    wanted = (
        text for passage in passages for text in (*(key for _, key in keys(passage)), *_to_judge(passage))
    )
    mains = (main for _, own, before in blended.values() for main in (own, before))
    needed = (text for text in wanted if text != MEAN_OF_THE_REST and text not in blended)
    texts = list(dict.fromkeys([*needed, *mains]))
    embedded = dict(zip(texts, embedder.embed(texts), strict=True))
    for text, (passage, own, before) in blended.items():
        embedded.setdefault(text, _blend(passage, embedded[own], embedded[before]))
    encoded = []
    for passage in (_judged(passage, embedder, embedded) for passage in passages):
        found = keys(passage)
        encoded.append(
            Encoded(
                model=embedder.identity,
                key_kinds=bytes(kind for kind, _ in found),
                vectors=quantize(_key_vectors(found, embedded)).tobytes(),
                wording=wording_of(passage.text),
                standing=passage.standing,
                standing_spans=tuple((start, end) for start, end in passage.standing_spans),
            )
        )
    return encoded


def _blendable(passages: Sequence[Passage]) -> dict[str, tuple[Passage, str, str]]:
    """By a context key's text: its passage, that one's main key, and the main key of the passage before."""
    keyed = [(passage, dict(keys(passage))) for passage in passages]
    mains = {passage.text: found[KeyKind.MAIN] for passage, found in keyed}
    return {
        found[KeyKind.CONTEXT]: (passage, found[KeyKind.MAIN], before)
        for passage, found in keyed
        if KeyKind.CONTEXT in found and (before := mains.get(passage.context))
    }


def _blend(passage: Passage, own: NDArray[np.float32], before: NDArray[np.float32]) -> NDArray[np.float32]:
    """The longer text weighs more, as it would in one embedding of both."""
    blend = own * len(passage.text) ** 0.5 + before * min(len(passage.context), CONTEXT_CHARS) ** 0.5
    return np.asarray(blend / np.linalg.norm(blend), np.float32)


def _to_judge(passage: Passage) -> list[str]:
    """Its sentences, and then what may introduce them as someone else's."""
    if passage.standing or passage.kind == "episode" or passage.speaker == MAIN_AGENT:
        return []
    spans = standing.sentences_to_judge(passage.text, passage.kind, passage.role)
    sentences = [passage.label + passage.text[start:end].strip() for start, end in spans]
    return sentences + (standing.lead_ins(passage.message or "") if spans else [])


def _judged(passage: Passage, embedder: Embedder, embedded: Mapping[str, NDArray[np.float32]]) -> Passage:
    if passage.standing:
        return passage
    if not (texts := _to_judge(passage)):
        return replace(passage, standing=standing.Standing.PASSING)
    spans = standing.sentences_to_judge(passage.text, passage.kind, passage.role)
    # Among all kinds: what reads like an assistant's words is not lasting for lack of a better fit.
    unlabelled = [text.removeprefix(passage.label) for text in texts]
    kinds = embedder.probes.kinds(
        np.stack([embedded[text] for text in texts]), unlabelled, list(SentenceKind)
    )
    lasting, handover = kinds[: len(spans), SentenceKind.LASTING], kinds[:, SentenceKind.HANDOVER].max()
    mark, earning = standing.judge(spans, lasting.tolist(), float(handover), passage.message)
    return replace(passage, standing=mark, standing_spans=earning)


def _key_vectors(
    found: Sequence[tuple[KeyKind, str]], embedded: Mapping[str, NDArray[np.float32]]
) -> NDArray[np.float32]:
    own = [embedded[text] for _, text in found if text != MEAN_OF_THE_REST]
    return np.stack(own if len(own) == len(found) else [np.mean(own, axis=0), *own])


def store(space_id: int, encoded: Iterable[tuple[int, Encoded]]) -> None:
    """Inside the transaction that marks these memories as changed."""
    Encoding.objects.bulk_create(
        [
            Encoding(
                memory_id=memory_id,
                model=one.model,
                key_kinds=one.key_kinds,
                vectors=one.vectors,
                wording_version=WORDING_VERSION,
                wording=one.wording,
            )
            for memory_id, one in dict(encoded).items()
        ],
        update_conflicts=True,
        unique_fields=["memory"],
        update_fields=["model", "key_kinds", "vectors", "wording_version", "wording"],
    )


def drop(memory_ids: Iterable[int]) -> None:
    for ids in sliced(list(memory_ids), _CHUNK):
        Encoding.objects.filter(memory_id__in=ids).delete()


def nearest_statements(space: Space, encoded: Encoded, limit: int) -> list[tuple[int, float]]:
    """The current notes and facts nearest to a new one, best first, with the closeness of their main keys."""
    view = view_of(Space.objects.get(id=space.id))
    if view.embedder is None or view.embedder.identity != encoded.model:
        return []
    main = _main(encoded)
    statements = view.alive & view.current & (view.kind != QUOTE) & (view.kind != EPISODE)
    # The short list goes by any key of a memory, the answer by the main one.
    rows, _ = view.nearest(main, statements, 4 * limit)
    cosines = view.embedder.closeness(view.cosines(main, rows)[:, 0])
    return [
        (int(view.id[rows[at]]), float(cosines[at])) for at in np.argsort(-cosines, kind="stable")[:limit]
    ]


def load(
    space: Space, memory_ids: Iterable[int] | None = None
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Main vectors under the model in use, by ascending id: of these memories, or of all current ones."""
    wanted = None if memory_ids is None else sorted({int(id_) for id_ in memory_ids})
    if wanted and len(wanted) > _CHUNK and embedders.current():
        view = view_of(Space.objects.filter(id=space.id).first() or space)
        if not view.missing:
            return _main_vectors(view, wanted)
    ids, matrix = load_int8(space, wanted)
    return ids, unit(matrix)


def load_int8(
    space: Space, ascending_ids: Sequence[int] | None = None
) -> tuple[NDArray[np.int64], NDArray[np.int8]]:
    """The same as they are stored: a quarter of the size, and not of unit length."""
    embedder = embedders.current()
    if embedder is None:
        return np.empty(0, np.int64), np.empty((0, 0), np.int8)
    memories = Memory.objects.filter(encoding__model=embedder.identity).order_by("id")
    if ascending_ids is None:
        parts = [memories.filter(space=space, state=State.CURRENT)]
    else:
        parts = [memories.filter(id__in=ids) for ids in sliced(ascending_ids, _CHUNK)]
    mains = (
        (id_, np.frombuffer(vectors, np.int8, embedder.width))
        for part in parts
        for id_, space_id, vectors in part.values_list("id", "space_id", "encoding__vectors").iterator()
        if space_id == space.id and len(vectors) >= embedder.width
    )
    found = np.fromiter(mains, [("id", np.int64), ("main", np.int8, (embedder.width,))])
    return found["id"].copy(), found["main"]


def _main_vectors(view: View, memory_ids: Sequence[int]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The map asks for thousands after every write, and the index has them at hand."""
    rows = view.rows_of(memory_ids)
    keys = view.keys(rows, only_main=True)
    return view.id[rows[keys.owner]], keys.vectors


def _main(encoded: Encoded) -> NDArray[np.float32]:
    vectors = np.frombuffer(encoded.vectors, np.int8).reshape(len(encoded.key_kinds), -1)
    main: NDArray[np.float32] = unit(vectors[:1])[0]
    return main
