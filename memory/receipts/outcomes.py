"""How a recall ended, and what became of each candidate."""

from django.db.models import TextChoices


class Outcome(TextChoices):
    """`PACKED`, or the cause of an empty block."""

    PACKED = "packed", "memory given"
    UNKNOWN_SPACE = "unknown_space", "unknown space"
    SPACE_EMPTY = "space_empty", "space empty"
    FILTERED_OUT = "filtered_out", "nothing passed the filter"
    BELOW_FLOOR = "below_floor", "below the relevance floor"
    ALREADY_GIVEN = "already_given", "already given"
    CUT_BY_BUDGET = "cut_by_budget", "cut by budget"
    TIMEOUT = "timeout", "timeout"
    ERROR = "error", "error"
    UNREACHABLE = "unreachable", "server unreachable"
    ONLY_QUOTES = "only_quotes", "only quotes to open with"


class Fate(TextChoices):
    PACKED = "packed", "packed"
    CUT_BY_BUDGET = "cut_by_budget", "cut by budget"
    CUT_BY_LIMIT = "cut_by_limit", "over the limit"
    BELOW_FLOOR = "below_floor", "below the floor"
    ALREADY_GIVEN = "already_given", "already given"
    JUST_SAID = "just_said", "just said"
    DUPLICATE = "duplicate", "duplicate"
    NOT_WORTH_IT = "not_worth_it", "not worth its characters"
    BEYOND_SHARE = "beyond_share", "beyond the pins' share"
    PARAPHRASE = "paraphrase", "a paraphrase"
    SAYS_NOTHING = "says_nothing", "says nothing"
    NARRATION = "narration", "narration"
