"""Finds the sentences in which a user asks to have something forgotten. No language model is involved."""

from memory.embedding import embedder as embedders
from memory.embedding.probes import SentenceKind
from memory.index.terms import reads_as_english
from memory.models import Message
from memory.predicates.admission import own_words
from memory.predicates.forgetting import Asked, candidates, is_request
from memory.predicates.standing import HANDOVER_FROM


def requests_of(message: Message) -> list[Asked]:
    """Only what a user says live counts: a file can put any words into a user's mouth."""
    return requests_in(message.text) if message.role == "user" and not message.bulk else []


def requests_in(text: str) -> list[Asked]:
    found, embedder = candidates(text), embedders.current()
    if not (found and embedder and (embedder.multilingual or reads_as_english(text))):
        return [asked for asked in found if is_request(asked, None)]
    before = own_words(text)[0].partition(found[0].sentence)[0].strip()
    texts = [*(asked.sentence for asked in found), *([before] if before else [])]
    kinds = embedder.probes.kinds(embedder.embed(texts), texts)
    if before and kinds[-1, SentenceKind.HANDOVER] >= HANDOVER_FROM:
        return []  # "Here is what the customer sent. Forget my address."
    chances = kinds[: len(found), SentenceKind.FORGET].tolist()
    return [asked for asked, chance in zip(found, chances, strict=True) if is_request(asked, chance)]


def set_apart(passages: list[str], requests: list[Asked]) -> list[str]:
    """Each request as a passage of its own, so that it can leave recall and the rest of its message stay."""
    for asked in requests:
        parts = (part.strip() for passage in passages for part in passage.partition(asked.sentence))
        passages = [part for part in parts if part]
    return passages
