"""What a prompt asks of past work: where it stopped, what a period held, what became of a file, or how to run."""

import re
from dataclasses import dataclass

from memory.embedding.probes import SentenceKind
from memory.episodes.commands import Purpose, purposes_in
from memory.index.terms import QueryWord, query_words
from memory.recall.ranking.dates import Period
from memory.recall.ranking.meaning import Meaning
from memory.recall.ranking.query import Query

# The classifier's chance that a prompt takes up earlier work: by itself, and where it names a period.
RESUMES_FROM, RESUMES_A_PERIOD_FROM = 0.5, 0.2
LONGEST_QUESTION_ABOUT_A_PERIOD = 200

_GO_ON = re.compile(
    r"\W*(?:(?:ok(?:ay)?|please|pls|so|now|hi|hey|alright|right|let['’]?s|just)\W+)*"
    r"(?:continue|resume|proceed|(?:carry|go) on|keep (?:going|working)|pick (?:it |things )?(?:back )?up"
    r"|weiter(?:machen)?|mach weiter)"
    r"(?:\W+(?:please|pls|working|then|bitte))*\W*",
    re.IGNORECASE,
)
_LAST_TIME = re.compile(
    r"\b(?:(?:left|leave|leaving) (?:it |things )?off|where (?:were|was|are) (?:we|i)(?: at| up to)?\W*$"
    r"|(?:last|previous|latest|prior|most recent|yesterday['’]s) (?:session|conversation|chat)"
    r"|(?:do|did|doing|done|on|from|change[d]?) last(?: time)?\W*$|(?:were we|was i) (?:working on|doing)"
    r"|catch me up|wo waren wir|stehen ?geblieben)",
    re.IGNORECASE,
)
_LATELY = re.compile(
    r"\b(?:lately|recently|so far|(?:few|recent|past|last) (?:sessions|conversations))\b", re.I
)
_ABOUT_US = re.compile(r"\b(?:we|i|you|our|my|wir|ich)\b|happen|summar|recap|chang|done", re.IGNORECASE)
_WHAT_WE_DID = re.compile(
    r"\bwhat (?:\w+ ){0,2}(?:we|i|you)(?:['’]ve| have)? (?:did|do|done|work|chang|g[eo]t done|up to)",
    re.IGNORECASE,
)
_RUNS = re.compile(
    r"\b(?:(?:re-?)?run|command|execute|invoke|launch|how (?:do|can|should|to)|make sure|green|befehl|ausführen)\b"
    r"|(?:^|\band |\bplease |\byou |\bthen |\blet['’]s )(?:lint|format|type.?check|check|test|build|deploy|start)\b",
    re.IGNORECASE,
)
_FILE = re.compile(
    r"(?<![\w.-])(?:[\w-]{0,80}[^\W\d_][\w.-]{0,80}\.[a-z][a-z\d]{0,4}|\.[a-z]\w{2,20}"
    r"|(?i:docker|make|just|gem|proc|rake)file)(?![\w(]|\.\w)"
)
# With nothing more said, it is the failure that the last work dealt with.
_MENDS = re.compile(
    r"\W*(?:(?:can you|please|now|let['’]s)\W+)*"
    r"fix (?:the |that |those |these )?(?:failing|broken|red) \w+\W*(?:please\W*)?",
    re.IGNORECASE,
)
# Words for working and for asking about it, which name no subject.
_ABOUT_WORK = query_words(
    "work session conversation chat change touch edit modify file summary summarise summarize recap rundown overview "
    "quick brief short give tell show list remind everything anything thing stuff happen finish accomplish achieve "
    "progress status update stop leave left pick continue resume carry going keep last previous latest recent time "
    "lately far back let okay ok hi hello hey morning please standup bullet point need talk discuss cover task open "
    "pending unfinished get got make catch speed next start middle claude ship day week month night remember "
    "gemacht gearbeitet geändert"
)
_NO_SUBJECT = frozenset(spelling for word in _ABOUT_WORK for spelling in word.spellings)


@dataclass(frozen=True)
class Intent:
    # "Continue", which in the middle of a conversation is about that conversation.
    goes_on: bool
    resumes: bool
    # It says "the last session" or the like, so its subject need not be found there.
    names_last_time: bool
    lately: bool
    # Empty unless the prompt asks what was done in them.
    periods: tuple[Period, ...]
    subject: tuple[QueryWord, ...]
    files: tuple[str, ...]
    runs: bool
    purposes: tuple[Purpose, ...]


def intent_of(query: Query, meaning: Meaning | None) -> Intent:
    text = query.text
    chance = float(meaning.kinds[SentenceKind.RESUME]) if meaning else 0.0
    subject = tuple(word for word in query_words(query.undated) if _NO_SUBJECT.isdisjoint(word.spellings))
    if mends := bool(_MENDS.fullmatch(text)):
        subject = ()
    is_bare = not subject and len(text) <= LONGEST_QUESTION_ABOUT_A_PERIOD and bool(_ABOUT_US.search(text))
    asks_what_was_done = is_bare or chance >= RESUMES_A_PERIOD_FROM or bool(_WHAT_WE_DID.search(text))
    goes_on, names_last_time = mends or bool(_GO_ON.fullmatch(text)), bool(_LAST_TIME.search(text))
    return Intent(
        goes_on=goes_on,
        resumes=goes_on or chance >= RESUMES_FROM or names_last_time,
        names_last_time=names_last_time,
        lately=bool(_LATELY.search(text)) and asks_what_was_done,
        periods=query.periods if asks_what_was_done else (),
        subject=subject,
        files=tuple(dict.fromkeys(_FILE.findall(text))),
        runs=bool(_RUNS.search(text)),
        purposes=tuple(purposes_in(text)),
    )


def names(text: str, file: str) -> bool:
    """`test_cache.py` does not name `cache.py`."""
    return bool(re.search(rf"(?<![\w.-]){re.escape(file)}(?!\w)", text, re.IGNORECASE))
