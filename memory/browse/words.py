"""The plain search of lists: every word stands in the text. Ranking by meaning is recall's job."""

import re

from django.db.models import Q

MOST_WORDS = 8


def holding(field: str, search: str) -> Q:
    found = Q()
    for word in search.split()[:MOST_WORDS]:
        # SQLite's LIKE ignores case in ASCII only.
        found &= Q(
            **{f"{field}__icontains": word} if word.isascii() else {f"{field}__iregex": re.escape(word)}
        )
    return found
