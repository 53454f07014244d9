from memory.lanes import rollup

BATCHES_PER_ROUND = 20


def roll_up() -> bool:
    """Count new receipts into their hours. True if more are waiting."""
    return all(rollup.count_batch() == rollup.BATCH for _ in range(BATCHES_PER_ROUND))
