"""Why a memory ranked where it did, in words. Receipts keep the short names, which hold no one's text."""

from collections.abc import Sequence

LATEST = "latest"
OUTDATED = "outdated"
CLOSEST = "closest"
APPLIES = "applies"
UNASKED = "unasked"
LAST_WORK = "last_work"
STEP = "step"
MOST_WORDS_NAMED = 5

_FOR = {
    "meaning": "it is close in meaning",
    "words": "it shares words with the query",
    "identifier": "it holds an exact identifier from the query",
    "context": "the turns around it match",
    "speaker": "the query names its speaker",
    "date": "it is from the time that the query names",
    "role": "of who said it",
    "wording": "it is worded like something worth keeping",
    "pinned": "it is pinned",
    UNASKED: "it is pinned, and so given whatever the query",
    "standing": "it is a lasting statement that bears on the turn",
    APPLIES: "it holds until it is changed",
    "recent": "it is recent",
    LAST_WORK: "it tells where the last work stopped",
    "file": "its conversation dealt with a file that the query names",
    "command": "it holds a command of the kind that the query asks for",
    "record": "its conversation is about the subject",
    "linked": "the graph links it to the subject",
    "reranked": "the reranker favoured it",
    LATEST: "it is the latest of several notes on one subject",
    CLOSEST: "it is the closest match by words and meaning alone",
}
_AGAINST = {
    "-meaning": "it is further off in meaning",
    "-words": "it shares few words with the query",
    "-context": "the turns around it do not match",
    "-speaker": "the query names another speaker",
    "-date": "it is not from the time that the query names",
    "-role": "it is part of an assistant's reply",
    "-wording": "its wording suggests small talk, a question or general advice",
    "-standing": "others are lasting statements that bear on the turn",
    "-reranked": "the reranker doubted it",
    STEP: "it is a step on the way, and the work went on",
    OUTDATED: "a later note is on the same subject",
}


def sentence(grounds: Sequence[str], shared_words: Sequence[str] = ()) -> str:
    phrases = dict(_FOR)
    if shared_words:
        named = ", ".join(f"“{word}”" for word in shared_words[:MOST_WORDS_NAMED])
        phrases["words"] = f"it shares {named} with the query"
    raised = _listed([phrases[ground] for ground in grounds if ground in phrases])
    lowered = _listed([_AGAINST[ground] for ground in grounds if ground in _AGAINST])
    parts = [f"Raised because {raised}." if raised else "", f"Lowered because {lowered}." if lowered else ""]
    return " ".join(filter(None, parts)) or "Nothing sets it apart from the other candidates."


def _listed(phrases: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))
