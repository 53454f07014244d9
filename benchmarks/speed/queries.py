"""python -m benchmarks.speed.queries: each hand-written query beside its ORM form, on a small SQLite store."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable

from holdfast.server.boot import open_store

ROUNDS = 300


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOLDFAST_HOME=home, HOLDFAST_DATABASE_URL="", HOLDFAST_EMBEDDER="off")
        open_store()
        print(f"{'query':<22}{'by hand':>9}{'ORM':>9}  (median microseconds)")
        totals = [0.0, 0.0]
        for name, forms in _pairs().items():
            # In turn, so that a machine whose speed drifts treats both alike.
            rounds = [[_timed(form) for form in forms] for _ in range(ROUNDS)]
            medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
            totals = [total + median for total, median in zip(totals, medians, strict=True)]
            print(f"{name:<22}{medians[0]:>9.0f}{medians[1]:>9.0f}")
        print(f"{'all':<22}{totals[0]:>9.0f}{totals[1]:>9.0f}")


def _timed(run: Callable[[], object]) -> float:
    started = time.perf_counter()
    run()
    return 1e6 * (time.perf_counter() - started)


def _pairs() -> dict[str, tuple[Callable[[], object], Callable[[], object]]]:
    from django.utils import timezone

    from memory import hot_queries as hot
    from memory.flush import flush
    from memory.intake.capture import Incoming, capture
    from memory.models import (
        ContextReset,
        Conversation,
        DefinedProfile,
        InboxEntry,
        Memory,
        MemoryUse,
        Message,
        Space,
        Token,
        TurnReceipt,
    )

    capture(
        "s", "c", [Incoming("user", f"Crate {n} is in the shed.", f"m{n}") for n in range(40)], lane="chat"
    )
    flush("s", wait=True, timeout=60)
    ids, own = list(range(1, 41)), {"space": "s", "conversation": "c"}
    receipt = {
        "space": "other",
        "lane": "chat",
        "conversation": "",
        "profile": "live",
        "outcome": "packed",
        "query": "",
    }
    columns = receipt | {
        "memory_chars": 0,
        "memory_count": 0,
        "duration_ms": 1,
        "semantic": True,
        "created_at": timezone.now(),
    }
    fields = "id space_id space__name kind text category role speaker conversation__name metadata at first_at"
    fields += " recorded_at pinned slot conversation_id position part"
    return {
        "token_rights": (
            lambda: hot.token_rights("x"),
            lambda: list(Token.objects.filter(digest="x").values_list()),
        ),
        "spaces_named": (lambda: hot.spaces_named(["s"]), lambda: list(Space.objects.filter(name__in=["s"]))),
        "stored_message_ids": (
            lambda: hot.stored_message_ids(1, ["m1", "m2"]),
            lambda: set(
                Message.objects.filter(conversation_id=1, external_id__in=["m1", "m2"]).values_list(
                    "external_id"
                )
            ),
        ),
        "has_profiles": (
            lambda: hot.has_profiles(["", "s"]),
            lambda: DefinedProfile.objects.filter(prefix__in=["", "s"]).exists(),
        ),
        "pending_entries": (
            lambda: hot.pending_entries(["s"], 100),
            lambda: InboxEntry.objects.filter(done_at=None, space__name__in=["s"])[:100].count(),
        ),
        "conversation_length": (
            lambda: hot.conversation_length("s", "c"),
            lambda: list(
                Conversation.objects.filter(space__name="s", name="c").values_list("id", "message_count")
            ),
        ),
        "unerased_memories": (
            lambda: hot.unerased_memories(ids),
            lambda: list(
                Memory.objects.filter(id__in=ids).exclude(state="erased").values_list(*fields.split())
            ),
        ),
        "last_reset": (
            lambda: hot.last_reset("s", "c"),
            lambda: list(ContextReset.objects.filter(**own).values_list("after_receipt", "after_position")),
        ),
        "memories_given": (
            lambda: hot.memories_given("s", "c", 0),
            lambda: list(
                MemoryUse.objects.filter(
                    receipt_id__in=TurnReceipt.objects.filter(**own, id__gt=0).values("id")
                ).values_list("memory_id")
            ),
        ),
        "receipts_of_turn": (
            lambda: hot.receipts_of_turn("x"),
            lambda: list(TurnReceipt.objects.filter(turn_key="x").values_list("id")),
        ),
        "insert_receipt": (
            lambda: hot.insert_receipt(columns),
            lambda: TurnReceipt.objects.create(**columns),
        ),
        "insert_uses": (
            lambda: hot.insert_uses(0, [(1, each) for each in ids[:12]]),
            lambda: MemoryUse.objects.bulk_create(
                MemoryUse(receipt_id=0, space_id=1, memory_id=each) for each in ids[:12]
            ),
        ),
    }


if __name__ == "__main__":
    main()
