import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits

from memory.map import computing, geometry
from memory.map.computing import LayoutInput
from memory.map.regions import ancestors
from memory.map.words import word_weights


@pytest.fixture(autouse=True)
def one_thread():
    import sklearn.manifold  # noqa: F401

    with threadpool_limits(1):
        yield


def clusters(count, subjects=5, seed=0):
    """Unit vectors around the same few directions, whatever the seed, and which direction each has."""
    centres = np.random.default_rng(99).normal(size=(subjects, 32))
    subject = np.arange(count) % subjects
    vectors = centres[subject] + np.random.default_rng(seed).normal(size=(count, 32)) * 0.4
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32), subject


def ground(vectors, **more):
    return LayoutInput(
        np.arange(1, len(vectors) + 1), [""] * len(vectors), [""] * len(vectors), vectors, **more
    )


def nearest_other(positions):
    return (cdist(positions, positions) + np.eye(len(positions)) * 99).argmin(axis=1)


def test_the_nearest_point_on_the_map_is_the_nearest():
    some, among = np.random.default_rng(0).normal(size=(2, 300, 2)).astype(np.float32)
    assert (geometry.nearest_on_the_map(some, among) == cdist(some, among).argmin(axis=1)).all()


def test_word_weights_are_the_usual_tf_idf():
    texts = ["kiln kiln kiln glaze", "glaze cellar", "kiln", "orchestra"]
    usual = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    assert np.allclose(word_weights(texts).toarray(), usual.toarray())


def test_memories_alike_in_meaning_lie_together_and_share_a_region():
    vectors, subject = clusters(150)
    found = computing.compute_layout(ground(vectors))
    assert (subject[nearest_other(found.positions)] == subject).all()
    topics = ancestors(found.regions, found.finest)[0]
    assert all(len(set(subject[topics == topic])) == 1 for topic in set(topics))


@pytest.mark.parametrize("count", [1, 2, 3, 7, 8, 9, 30])
@pytest.mark.parametrize("identical", [False, True])
def test_any_small_number_of_memories_get_places_of_their_own(count, identical):
    vectors = clusters(count)[0]
    found = computing.compute_layout(ground(vectors[[0] * count] if identical else vectors))
    assert np.isfinite(found.positions).all()
    assert pdist(found.positions).min(initial=1) > 0.05
    assert found.finest.max() < len(found.regions)


def test_the_map_goes_by_subject_and_not_by_speaker():
    vectors, subject = clusters(240, subjects=3)
    speaker = np.arange(240) % 4
    voiced = vectors + np.linalg.qr(np.random.default_rng(1).normal(size=(32, 4)))[0].T[speaker] * 1.3
    voiced = (voiced / np.linalg.norm(voiced, axis=1, keepdims=True)).astype(np.float32)

    def apart(positions, groups):
        return cdist(positions, positions)[groups[:, None] == groups].mean()

    found = computing.compute_layout(
        LayoutInput(np.arange(240), [""] * 240, [f"p{each}" for each in speaker], voiced)
    )
    assert apart(voiced, speaker) < apart(voiced, subject)
    assert apart(found.positions, subject) < apart(found.positions, speaker)


def test_the_same_memories_give_the_same_map():
    vectors = clusters(40)[0]
    assert (
        computing.compute_layout(ground(vectors)).positions
        == computing.compute_layout(ground(vectors)).positions
    ).all()


def test_memories_beyond_the_landmarks_are_placed_with_their_like(monkeypatch):
    monkeypatch.setattr(computing, "MOST_LANDMARKS", 80)
    vectors, subject = clusters(600)
    positions = computing.compute_layout(ground(vectors)).positions
    assert (subject[nearest_other(positions)] == subject).mean() > 0.98


def test_a_memory_between_two_subjects_joins_one_and_is_not_left_in_the_void():
    anchors = np.repeat(np.eye(2, dtype=np.float32), 500, axis=0)
    anchors[5:500] = anchors[505:] = -1
    positions = np.repeat(np.array([[-1, 0], [1, 0]], np.float32), 500, axis=0)
    between = np.array([[0.707, 0.707]], np.float32)
    ((x, _),) = geometry.place(between, np.array([1]), anchors, positions)
    assert abs(x) > 0.9


def test_alignment_undoes_a_turn_a_mirror_and_a_shift():
    earlier = np.random.default_rng(1).normal(size=(50, 2)).astype(np.float32)
    moved = earlier @ np.array([[0.6, 0.8], [0.8, -0.6]], np.float32) + 3
    assert np.allclose(geometry.align(moved, earlier, np.arange(50) < 30), earlier, atol=1e-4)


@pytest.mark.parametrize("known", [30, 100])
def test_a_fresh_layout_keeps_subjects_on_their_side_of_the_map(known):
    vectors, _ = clusters(140, subjects=2)
    earlier = np.full((140, 2), np.nan, np.float32)
    # Upright, which no first layout is.
    earlier[:known] = computing.compute_layout(ground(vectors[:known])).positions[:, ::-1]
    later = computing.compute_layout(ground(vectors, earlier=earlier)).positions
    assert np.linalg.norm(later[:known] - earlier[:known], axis=1).mean() < 0.4


def test_topics_keep_their_colours_in_a_fresh_layout():
    vectors = clusters(48)[0]
    first = computing.compute_layout(ground(vectors))
    colours = (np.array([region.colour for region in first.regions])[first.finest] + 3) % 8
    second = computing.compute_layout(ground(vectors, earlier=first.positions, earlier_colours=colours))
    assert (np.array([region.colour for region in second.regions])[second.finest] == colours).all()
    assert len(set(colours)) == 5


def test_finer_regions_lie_within_coarser_ones():
    found = computing.compute_layout(ground(clusters(200)[0]))
    coarse, fine, *_ = ancestors(found.regions, found.finest)
    assert len(set(fine)) > len(set(coarse)) > 1
    assert {found.regions[number].level for number in coarse} == {0}
    assert all(len(set(coarse[fine == number])) == 1 for number in set(fine))


def test_a_few_plain_subjects_are_not_split_to_make_up_a_number():
    found = computing.compute_layout(ground(clusters(60, subjects=3)[0]))
    assert sum(region.level == 0 for region in found.regions) == 3
