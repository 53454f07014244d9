import numpy as np
import pytest

from memory.map.naming import name_regions
from memory.map.regions import Region
from memory.map.words import Reader, word_vectors

INVOICES = ["The invoice is overdue", "Send the invoice to accounts", "An invoice was paid twice"]


def names(*groups, speakers=()):
    texts = [text for group in groups for text in group]
    finest = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    regions = [Region(level=0, parent=None) for _ in groups]
    return [region.name for region in name_regions(regions, finest, np.arange(len(texts)), texts, speakers)]


def test_a_region_is_named_for_what_sets_it_apart():
    ferns = ["Office ferns need water", "The fern by the office door", "Mist the ferns in the office"]
    first, second = names(ferns, [f"{text} at the office" for text in INVOICES])
    assert first.startswith("Fern")
    assert second.startswith("Invoice")


def test_speakers_and_their_nicknames_never_name_a_region():
    texts = [
        "Mel, the kiln is hot",
        "Melanie fired the kiln, Mel did",
        "Mel, it is Melanie's turn",
        "Melanie, Mel",
    ]
    name, _ = names(texts, INVOICES, speakers=["Melanie Ortiz"])
    assert name.startswith("Kiln")
    assert "Mel" not in name


def test_filler_never_names_a_region():
    texts = [
        "Things about the kiln glaze",
        "Things with things",
        "Things near a kiln",
        "Those things, I don't know",
    ]
    assert "hings" not in names(texts, INVOICES)[0]


def test_greetings_and_cheers_are_called_small_talk():
    cheers = [
        "Wow, thanks!",
        "Awesome, congrats buddy!",
        "Hey, great!",
        "Thanks, bye",
        "So cool, wow",
        "Yay!",
    ]
    assert names(cheers, INVOICES)[0] == "Small talk"


def test_two_words_that_go_together_stay_together():
    texts = ["The dance studio opens", "My dance studio has mirrors", "Rent for the dance studio"]
    assert names(texts, INVOICES)[0].startswith("Dance studio")


def test_no_two_regions_share_a_name():
    assert len(set(names(INVOICES, INVOICES, INVOICES))) == 3


def test_a_name_keeps_the_capitals_that_its_words_are_written_with():
    texts = ["We run PostgreSQL", "Back up PostgreSQL", "Is PostgreSQL up"]
    assert names(texts, INVOICES)[0].startswith("PostgreSQL")


@pytest.mark.parametrize(
    ("texts", "word"),
    [
        (["钥匙在抽屉里", "我找不到钥匙", "备用钥匙"], "钥匙"),
        (["Теплица закрыта", "Где теплица", "Новая теплица"], "Теплица"),
        (["किताब मेज़ पर", "नई किताब", "किताब कहाँ"], "किताब"),
    ],
)
def test_other_scripts_give_names_too(texts, word):
    assert names(texts, INVOICES)[0].startswith(word)


def test_hashes_numbers_addresses_and_markup_are_not_words():
    text = "<b>kiln</b> a3f9c21d 2024 https://example.org/secret-path " + "x" * 40
    assert [term.key for term in Reader().terms(text)] == ["kiln"]


def test_texts_with_no_words_still_have_a_direction():
    vectors = word_vectors(["...", "!!", "the"], np.array([1, 2, 3]))
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
