"""A whole map from plain inputs. Nothing here touches the database, so it can run in a child process."""

from dataclasses import dataclass

import numpy as np
from more_itertools import sliced
from numpy.typing import NDArray

from memory.map import geometry
from memory.map.geometry import Floats, Ints
from memory.map.naming import name_regions
from memory.map.regions import Region, ancestors, divide, paint
from memory.map.words import word_vectors

# t-SNE lays out this many memories at most. The rest are placed among them.
MOST_LANDMARKS = 8000
MOST_NAMING_TEXTS = 16_000
_PLACED_AT_ONCE = 2048
# A quote is embedded with its speaker's name, so left alone a map has a continent for each person.
# This share of a speaker's voice is taken out. All of it would also part neighbours that recall finds together.
_VOICE_TAKEN = 0.5
# How much shared words count beside meaning in drawing regions: one that shares words can be named.
_WORDS_WEIGHT = 0.6


@dataclass(frozen=True)
class LayoutInput:
    """The memories to lay out, row by row."""

    ids: Ints
    texts: list[str]
    # Who said each, or "".
    speakers: list[str]
    # Of any length. None: go by the words of the texts.
    vectors: Floats | NDArray[np.int8] | None = None
    # Where each memory was on the last map (NaN if it was not), and its colour there (-1).
    earlier: Floats | None = None
    earlier_colours: Ints | None = None


@dataclass(frozen=True)
class Layout:
    positions: Floats
    finest: Ints
    regions: list[Region]


def sample_rows(ids: Ints, most: int) -> Ints:
    """An even sample that changes little as memories are added, so that successive maps agree."""
    draw = ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return np.sort(np.argsort(draw, kind="stable")[:most])


def compute_layout(inputs: LayoutInput) -> Layout:
    ids = inputs.ids
    vectors = word_vectors(inputs.texts, ids) if inputs.vectors is None else inputs.vectors
    marks = sample_rows(ids, MOST_LANDMARKS)
    landmarks = geometry.unit_rows(vectors[marks])
    speakers = [inputs.speakers[row] for row in marks]
    earlier = None if inputs.earlier is None else inputs.earlier[marks]
    positions = np.empty((len(ids), 2), np.float32)
    positions[marks] = _lay(geometry.without_voices(landmarks, speakers, _VOICE_TAKEN), ids[marks], earlier)
    for some in sliced(np.setdiff1d(np.arange(len(ids)), marks), _PLACED_AT_ONCE):
        positions[some] = geometry.place(
            geometry.unit_rows(vectors[some]), ids[some], landmarks, positions[marks]
        )

    subjects = geometry.without_voices(landmarks, speakers, 1)
    if inputs.vectors is not None:
        words = word_vectors([inputs.texts[row] for row in marks], ids[marks])
        subjects = np.hstack([subjects, words * _WORDS_WEIGHT])
    regions, finest_of_marks = divide(subjects, positions[marks])
    finest = regions_at(positions, positions[marks], finest_of_marks)
    colours = np.full(len(ids), -1) if inputs.earlier_colours is None else inputs.earlier_colours
    paint(regions, ancestors(regions, finest_of_marks)[0], positions[marks], colours[marks])

    read = sample_rows(ids, MOST_NAMING_TEXTS)
    texts = [inputs.texts[row] for row in read]
    return Layout(positions, finest, name_regions(regions, finest[read], ids[read], texts, inputs.speakers))


def regions_at(positions: Floats, known_positions: Floats, known_regions: Ints) -> Ints:
    """A point belongs to the region of the known point nearest to it."""
    return np.asarray(known_regions[geometry.nearest_on_the_map(positions, known_positions)], np.int64)


def _lay(vectors: Floats, ids: Ints, earlier: Floats | None) -> Floats:
    known = np.zeros(len(ids), bool) if earlier is None else ~np.isnan(earlier[:, 0])
    if earlier is None or known.sum() < 2:
        return geometry.landscape(geometry.spread(vectors, ids))
    start = None
    # A map of a small part of today's memories is a poor guide: start afresh, and only align with it.
    if known.mean() >= 0.3:
        start = earlier.copy()
        start[~known] = geometry.place(vectors[~known], ids[~known], vectors[known], earlier[known])
    return geometry.align(geometry.spread(vectors, ids, start), earlier, known)
