"""The searchable state of one space at one generation: a snapshot's segment and a tail of changes."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from memory.embedding import embedder
from memory.embedding.encoder import Embedder
from memory.index.columns import Columns, Links, link
from memory.index.exchanges import Exchanges
from memory.index.rows import EPISODE, KINDS, label, metadata_term
from memory.index.segment import Segment, merge
from memory.predicates.standing import RANKED_AS_LASTING, STANDINGS

KEY_KINDS = 8
# A tail segment is merged into the one before unless that is this many times larger.
_TIER_RATIO = 8
_SMALL_SEGMENT = 64
_OBJECT_OVERHEAD = 12_000
_IS_LASTING = np.array([standing in RANKED_AS_LASTING for standing in STANDINGS])


class IndexNotice(NamedTuple):
    code: str
    message: str


class Keys(NamedTuple):
    owner: NDArray[np.intp]
    kind: NDArray[np.uint8]
    vectors: NDArray[np.float32]


class View:
    """Immutable, so any number of threads may search it. A row's number holds for this view only.

    A memory that changes gets a new row and its old one dies: every search starts from `mask()`.
    """

    id: NDArray[np.int64]
    kind: NDArray[np.uint8]
    current: NDArray[np.bool_]
    pinned: NDArray[np.bool_]
    # An index into STANDINGS.
    standing: NDArray[np.uint8]
    twin_of: NDArray[np.int64]
    role: NDArray[np.int64]
    speaker: NDArray[np.int64]
    category: NDArray[np.int64]
    conversation: NDArray[np.int64]
    message: NDArray[np.int64]
    position: NDArray[np.int32]
    part: NDArray[np.int32]
    at: NDArray[np.float64]
    first_at: NDArray[np.float64]
    ended_at: NDArray[np.float64]
    expires_at: NDArray[np.float64]
    digest: NDArray[np.int64]
    chars: NDArray[np.int32]
    length: NDArray[np.int32]
    traits: NDArray[np.float32]
    has_vector: NDArray[np.bool_]

    def __init__(
        self,
        segments: Sequence[Segment],
        columns: Columns,
        alive: NDArray[np.bool_],
        links: Links,
        main_sum: NDArray[np.float64],
        embedder: Embedder | None,
        generation: int,
        missing: int,
    ) -> None:
        vars(self).update(columns.arrays)
        self.segments, self.alive, self.embedder = tuple(segments), alive, embedder
        self.previous, self.next = links
        self.generation, self.missing = generation, missing
        self.size = columns.size
        self.count = int(np.count_nonzero(alive))
        self.embedded = int(np.count_nonzero(alive & self.has_vector))
        self.unembedded = self.count - self.embedded
        self.mean = (main_sum / max(self.embedded, 1)).astype(np.float32)
        self._columns, self._main_sum = columns, main_sum

    @classmethod
    def of(
        cls,
        segment: Segment,
        embedder: Embedder | None,
        generation: int = 0,
        links: Links | None = None,
        columns: Columns | None = None,
    ) -> Self:
        """A snapshot brings its `links` and `columns` along."""
        alive = np.ones(segment.size, bool)
        links = links or link(segment.columns, alive)
        columns = columns or Columns(segment.columns)
        return cls([segment], columns, alive, links, segment.main_sum, embedder, generation, 0)

    def after(self, changed_ids: ArrayLike, fresh: Segment, generation: int, missing: int = 0) -> Self:
        """The next view: the rows of `changed_ids` die, and `fresh` holds those that go on."""
        dying = np.flatnonzero(np.isin(self.id, changed_ids, kind=_search_kind(changed_ids)) & self.alive)
        alive = np.concatenate([self.alive, np.ones(fresh.size, bool)])
        alive[dying] = False
        columns = self._columns.extended(fresh.columns) if fresh.size else self._columns
        touched = np.concatenate([self.conversation[dying], fresh.columns["conversation"]])
        links = link(columns.arrays, alive, (self.previous, self.next), touched)
        main_sum = self._main_sum + fresh.main_sum
        for segment, _, keys in self._keys_by_segment(dying, only_main=True):
            main_sum -= segment.keys.sum_of(keys)
        base, *tail = (*self.segments, fresh) if fresh.size else self.segments
        while len(tail) > 1 and tail[-2].size < max(_TIER_RATIO * tail[-1].size, _SMALL_SEGMENT):
            tail[-2:] = [merge(tail[-2:])]
        missing += self.missing
        return type(self)([base, *tail], columns, alive, links, main_sum, self.embedder, generation, missing)

    @cached_property
    def speakers(self) -> dict[int, str]:
        return {code: name for segment in self.segments for code, name in segment.speakers.items()}

    @cached_property
    def pinned_rows(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.pinned)

    @cached_property
    def lasting(self) -> NDArray[np.bool_]:
        """The rows that rank as standing."""
        return np.asarray(_IS_LASTING.take(self.standing) | self.pinned)

    @cached_property
    def episode_rows(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.kind == EPISODE)

    @cached_property
    def exchanges(self) -> Exchanges:
        return Exchanges.of(self._columns.arrays, self.next)

    @cached_property
    def mean_length(self) -> float:
        return max(float(self.length[self.alive].sum()) / max(self.count, 1), 1.0)

    @cached_property
    def mean_chars(self) -> float:
        return max(float(self.chars[self.alive].sum()) / max(self.count, 1), 1.0)

    @property
    def private_bytes(self) -> int:
        """What this process holds for the view, beside the snapshot that all processes share."""
        own = self.alive.nbytes + self.previous.nbytes + self.next.nbytes + self._columns.private_bytes
        return (
            own + sum(segment.nbytes for segment in self.segments[1:]) + _OBJECT_OVERHEAD * len(self.segments)
        )

    def notices(self) -> list[IndexNotice]:
        return notices_for(self.embedder, self.count, self.unembedded, self.missing)

    def mask(
        self,
        *,
        now: datetime,
        as_of: datetime | None = None,
        kinds: Iterable[str] = (),
        categories: Iterable[str] = (),
        roles: Iterable[str] = (),
        since: datetime | None = None,
        until: datetime | None = None,
        metadata: Mapping[str, object] | None = None,
    ) -> NDArray[np.bool_]:
        """The rows that a recall may return."""
        moment = (as_of or now).timestamp()
        mask = self.alive & (self.expires_at > moment)
        mask &= self.current if as_of is None else (self.first_at <= moment) & (self.ended_at > moment)
        for column, wanted in (
            (self.kind, [KINDS.index(kind) for kind in kinds]),
            (self.category, [label(category) for category in categories]),
            (self.role, [label(role) for role in roles]),
        ):
            if wanted:
                mask &= np.isin(column, wanted, kind="sort")
        if since:
            mask &= self.at >= since.timestamp()
        if until:
            mask &= self.at <= until.timestamp()
        for key, value in (metadata or {}).items():
            holding = np.zeros(self.size, bool)
            holding[self.postings(metadata_term(key, value))[0]] = True
            mask &= holding
        return mask

    def rows_of(self, ids: Iterable[int]) -> NDArray[np.intp]:
        """The live rows of these memories, in the order given. Unknown ids are left out."""
        wanted = np.fromiter(ids, np.int64)
        if not len(wanted) or not self.count:
            return np.empty(0, np.intp)
        rows, sorted_ids = self._by_id
        at = np.minimum(sorted_ids.searchsorted(wanted), len(rows) - 1)
        return np.asarray(rows[at[sorted_ids[at] == wanted]])

    def postings(self, term: str) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
        """The rows that hold the term, dead ones too, and how often each does."""
        code = label(term)
        rows, counts = [], []
        for offset, segment in self._placed:
            if found := segment.postings.find(code):
                rows.append(segment.postings.rows[found] + offset if offset else segment.postings.rows[found])
                counts.append(segment.postings.counts[found])
        if not rows:
            return np.empty(0, np.int32), np.empty(0, np.uint8)
        return (rows[0], counts[0]) if len(rows) == 1 else (np.concatenate(rows), np.concatenate(counts))

    def idf(self, term: str) -> float:
        return self._idf(self.postings(term)[0])

    def bm25(
        self,
        terms: Iterable[str] | Mapping[str, float],
        mask: NDArray[np.bool_],
        k1: float = 1.2,
        b: float = 0.75,
    ) -> NDArray[np.float32]:
        weights = terms if isinstance(terms, Mapping) else dict.fromkeys(terms, 1.0)
        scores = np.zeros(self.size, np.float32)
        for term, weight in weights.items():
            rows, counts = self.postings(term)
            damping = k1 * (1 - b) + k1 * b / self.mean_length * self.length[rows]
            scores[rows] += weight * self._idf(rows) * (k1 + 1) * counts / (counts + damping)
        scores *= mask
        return scores

    def nearest(
        self, vector: NDArray[np.float32], mask: NDArray[np.bool_], limit: int, *, exact: bool = False
    ) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The allowed rows whose best key has the largest dot product with `vector`, best first."""
        vector = np.asarray(vector, np.float32)
        found_rows, found_dots = [], []
        for offset, segment in self._placed:
            rows, dots = segment.keys.scan(vector, mask[offset : offset + segment.size], limit, exact=exact)
            found_rows.append(rows + offset)
            found_dots.append(dots)
        rows, dots = np.concatenate(found_rows), np.concatenate(found_dots)
        if not len(rows) or limit < 1:
            return np.empty(0, np.intp), np.empty(0, np.float32)
        starts = np.flatnonzero(np.diff(rows, prepend=-1))
        rows, dots = rows[starts], np.maximum.reduceat(dots, starts)
        if len(rows) > limit:
            contending = dots >= np.partition(dots, -limit)[-limit]
            rows, dots = rows[contending], dots[contending]
        # Ties go by memory, not by row: a snapshot must not change an answer.
        order = np.lexsort((-self.id[rows], -dots))[:limit]
        return rows[order].astype(np.intp), dots[order]

    def keys(self, rows: ArrayLike, *, only_main: bool = False) -> Keys:
        found = [
            Keys(owners, segment.keys.kinds[keys], segment.keys.unit(keys))
            for segment, owners, keys in self._keys_by_segment(np.asarray(rows, np.intp), only_main)
        ]
        if not found:
            return Keys(
                np.empty(0, np.intp), np.empty(0, np.uint8), np.empty((0, len(self.mean)), np.float32)
            )
        if len(found) == 1:
            return found[0]
        owner, kind, vectors = (np.concatenate(parts) for parts in zip(*found, strict=True))
        order = np.argsort(owner, kind="stable")
        return Keys(owner[order], kind[order], vectors[order])

    def cosines(
        self, query: NDArray[np.float32], rows: ArrayLike, *, centred: bool = False
    ) -> NDArray[np.float32]:
        """For each row and kind of key the best cosine, or NaN. `centred` measures from the space's mean."""
        keys = self.keys(rows)
        centre = self.mean if centred else np.zeros_like(self.mean)
        query = query - centre
        # einsum, unlike @, wakes no BLAS threads to spin against other requests.
        dots = np.einsum("kw,w->k", keys.vectors, query) - centre @ query
        squares = 1 - 2 * np.einsum("kw,w->k", keys.vectors, centre) + centre @ centre
        cosines = dots / np.sqrt(np.maximum(squares * (query @ query), 1e-6))
        best = np.full((np.size(rows), KEY_KINDS), np.nan, np.float32)
        np.fmax.at(best, (keys.owner, keys.kind), cosines)
        return best

    @cached_property
    def _placed(self) -> list[tuple[int, Segment]]:
        offsets = np.cumsum([0, *(segment.size for segment in self.segments)]).tolist()
        placed = [
            (offset, segment) for offset, segment in zip(offsets, self.segments, strict=False) if segment.size
        ]
        return placed or [(0, self.segments[0])]

    @cached_property
    def _by_id(self) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
        rows = np.flatnonzero(self.alive)
        rows = rows[np.argsort(self.id[rows], kind="stable")]
        return rows, self.id[rows]

    def _idf(self, rows: NDArray[np.int32]) -> float:
        holding = len(rows) if self.count == self.size else int(np.count_nonzero(self.alive[rows]))
        return math.log(1 + (self.count - holding + 0.5) / (holding + 0.5))

    def _keys_by_segment(
        self, rows: NDArray[Any], only_main: bool
    ) -> Iterator[tuple[Segment, NDArray[np.intp], NDArray[np.intp]]]:
        for offset, segment in self._placed if len(rows) else ():
            owners, keys = segment.keys.keys_of(rows - offset)
            if only_main:
                main = segment.keys.kinds[keys] == 0
                owners, keys = owners[main], keys[main]
            if len(keys):
                yield segment, owners, keys


def _search_kind(ids: ArrayLike) -> Any:
    # For a few values "sort" is one comparison each, which beats building a table.
    return "sort" if np.size(ids) < 20 else None


def notices_for(model: Embedder | None, memories: int, unembedded: int, missing: int) -> list[IndexNotice]:
    status = embedder.status()
    notices = []
    if model is None:
        notices.append(IndexNotice("keyword_only", status.message or "Recall went by keywords only."))
    elif status.substituted:
        notices.append(IndexNotice("substituted_model", status.message))
    if model is not None and unembedded:
        until = f"{status.wanted} is back" if status.substituted else "a worker has embedded them"
        message = (
            f"{unembedded:,} of {memories:,} memories have no vector from {model.name}, "
            f"and are found by keywords only until {until}."
        )
        notices.append(IndexNotice("embedding_backlog", message))
    if missing:
        message = f"The index is being built: {missing:,} older memories were not searched."
        notices.append(IndexNotice("index_warming", message))
    return notices
