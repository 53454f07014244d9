import re

from tests.support.environment import ROOT


def examples(page, language):
    """The code blocks of a page of the docs."""
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    assert found
    return found
