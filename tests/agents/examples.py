import re

from tests.support.environment import ROOT


def examples(page, language, section=None):
    """The code blocks of a page of the docs, or of its section with this second-level heading."""
    text = (ROOT / page).read_text()
    if section:
        text = text.partition(f"\n## {section}\n")[2].partition("\n## ")[0]
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert found
    return found
