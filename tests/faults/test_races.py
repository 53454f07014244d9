"""An erasure that meets a promotion takes only what it names."""

import pytest

from memory.index import vectors
from memory.intake import erasure
from memory.intake.capture import Incoming, capture
from memory.models import Space
from memory.predicates.passages import cut


def test_the_rest_of_a_message_that_lost_a_passage_waits_at_the_ceiling(api, keyword_only):
    erased, kept = cut("The kiln is hot. " * 40 + "\n\n" + "The glaze is blue. " * 40)
    api.delete(f"memories/{api.remember(erased)['id']}?erase=true")
    capture("s", "old", [Incoming("user", f"{erased}\n\n{kept}")], lane="import", bulk=True)
    api.patch("spaces/s", daily_ceiling=len(erased) + 1)
    assert api.flush() == {"pending": 0, "deferred": 1}
    api.patch("spaces/s", daily_ceiling=10_000)
    api.flush()
    [text] = api.texts()
    assert kept in text and "kiln" not in text


def test_a_waiting_message_that_only_repeats_an_erased_note_gives_no_quote(api, keyword_only):
    memory = api.remember("The ladder is in the garage.")["id"]
    api.capture("The ladder is in the garage.")
    api.delete(f"memories/{memory}?erase=true")
    api.flush()
    assert api.texts() == []


@pytest.mark.sqlite
def test_a_note_whose_space_is_erased_while_it_is_embedded_is_refused(api, monkeypatch):
    encode = vectors.encode

    def erase_meanwhile(passages):
        erasure.erase_space(Space.objects.get())
        return encode(passages)

    monkeypatch.setattr(vectors, "encode", erase_meanwhile)
    assert api.remember("The kiln is hot.") == {"outcome": "refused", "id": None, "cause": "erased"}
