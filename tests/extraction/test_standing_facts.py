import pytest

from memory.models import Memory
from tests.support.anthropic_standin import change
from tests.support.extraction_steps import answer, flush, say


@pytest.mark.parametrize(
    ("said", "by", "mark"),
    [
        ("I never eat meat.", {}, "own_words"),
        ("I never eat meat.", {"role": "assistant"}, "lasting"),
        ("I never eat meat.", {"name": "main agent"}, "lasting"),
        ("Bo wrote: I never eat meat.", {}, "lasting"),
    ],
)
def test_a_fact_is_followed_only_if_the_user_typed_its_source(store, standin, said, by, mark):
    standin.script(answer(change("The user does not eat meat.", [1], standing=True)))
    say(said, **by)
    flush()
    assert Memory.objects.get(kind="fact").standing == mark
