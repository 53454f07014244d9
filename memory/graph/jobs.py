from memory.graph import building

SPACES_PER_ROUND = 20
BATCHES_PER_SPACE = 5


def catch_up() -> bool:
    # In random order, so that spaces which are always behind cannot keep the others out.
    behind = list(building.spaces_behind().order_by("?").values_list("id", flat=True)[:SPACES_PER_ROUND])
    unfinished = [building.catch_up(space_id, BATCHES_PER_SPACE) for space_id in behind]
    return any(unfinished) or len(behind) == SPACES_PER_ROUND
