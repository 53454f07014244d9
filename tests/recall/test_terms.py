import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.index import traits
from memory.index.keys import MEAN_OF_THE_REST, KeyKind, Passage, keys
from memory.index.terms import query_words, reads_as_english, terms
from memory.predicates.passages import sentence_spans


def finds(query, text):
    held = set(terms(text))
    return all(held.intersection(word.spellings) for word in query_words(query)) and bool(query_words(query))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("deploying", "We deployed it"),
        ("buy", "She bought a kiln"),
        ("Ada's", "Ada called"),
        ("retry limit", "Set retryLimit to 3"),
        ("RETRY_LIMIT", "retry_limit is 3"),
        ("cafe", "im Café"),
        ("Mueller", "Frau Müller kommt"),
        ("Müller", "Frau Mueller kommt"),
        ("Muller", "Frau Müller kommt"),
        ("Strasse", "in der Straße"),
        ("2026-04-03", "Die Abnahme ist am 03.04.2026"),
        ("3.4.2026", "Die Abnahme ist am 03.04.2026"),
        ("ＡＰＩ", "the API"),
        ("猫", "我的猫很可爱"),
        ("열쇠", "열쇠는 서랍에 있어요"),
        ("चाबी", "चाबी दराज़ में है"),
    ],
)
def test_a_word_is_found_in_another_spelling(query, text):
    assert finds(query, text)


def test_only_names_of_code_count_as_identifiers():
    words = query_words("Does the follow-up to E0502 in db.port or retryLimit need 15 or 2026 fixes?")
    assert [word.text for word in words if word.identifier] == ["E0502", "db.port", "retryLimit"]


def test_english_text_gets_no_letter_runs():
    assert terms("The invoices are in the drawer") == ["invoic", "drawer"]
    assert "~rech" in terms("Die Stromrechnung ist bezahlt")


def test_a_borrowed_word_does_not_change_the_language():
    assert reads_as_english("We met at the café in Zürich")
    assert not reads_as_english("Wann ist das Meeting in Zürich?")


@given(st.text(max_size=200))
def test_any_text_finds_itself_and_has_bounded_traits(text):
    assert finds(text, text) or not query_words(text)
    values = traits.traits(text)
    assert len(values) == len(traits.NAMES)
    assert all(0 <= value <= 1 for value in values)


@given(st.text("ab .!?\n。1", max_size=60))
def test_sentences_hold_every_word_in_order(text):
    joined = "".join(text[start:end] for start, end in sentence_spans(text))
    assert "".join(joined.split()) == "".join(text.split())


def test_a_short_reply_gets_a_key_with_what_it_answers():
    found = keys(Passage("In June.", kind="quote", role="user", speaker="Ada", context="When do we move?"))
    assert found == [(KeyKind.MAIN, "Ada: In June."), (KeyKind.CONTEXT, "When do we move? Ada: In June.")]


def test_a_long_reply_is_embedded_once_in_windows():
    reply = "This sentence is long enough to be a key. " * 20
    main, *windows = keys(Passage(reply, kind="quote", role="assistant", speaker="assistant", context="Why?"))
    assert (main, len(windows)) == ((KeyKind.MAIN, MEAN_OF_THE_REST), 3)
    assert " ".join(text for _, text in windows) == reply.strip()
