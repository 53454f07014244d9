"""How large, how many and how old. It needs no Django, so that file readers and commands ask here too."""

import re
from datetime import UTC, datetime

# What any writer sends. Lengths are in characters.
NAME_LENGTH = 200
LABEL_LENGTH = 100
ROLE_LENGTH = 20
WRITER_LENGTH = 40
NOTE_LENGTH = 20_000
FACT_LENGTH = 1_000
PASSAGE_LENGTH = 1_000
EPISODE_LENGTH = 3_000
TEXT_LENGTHS = {"note": NOTE_LENGTH, "fact": FACT_LENGTH, "quote": PASSAGE_LENGTH, "episode": EPISODE_LENGTH}
MESSAGE_LENGTH = 2_000_000
# Of a capture's messages, a message's parts, and any other list in a request.
ITEMS_PER_LIST = 10_000
UNREAD_LISTED = 100
NESTING = 64
METADATA_KEYS = 20
METADATA_VALUE_LENGTH = 500
EARLIEST = datetime(1900, 1, 1, tzinfo=UTC)
LATEST = datetime(2200, 1, 1, tzinfo=UTC)
LARGEST_ID = 2**63 - 1

# What comes with a note or fact: the questions that it answers, and the entities that it names.
QUESTIONS_PER_MEMORY = 4
QUESTION_LENGTH = 200
ENTITIES_PER_MEMORY = 40
ENTITY_NAME_LENGTH = 120
ENTITY_LABEL_LENGTH = 60

# Requests and imports.
BODY_BYTES = 32 * 2**20
# Parsing takes memory and time by the value, and one can be as short as two bytes.
BODY_VALUES = 500_000
# A longer body is read only once its sender is known, and waits its turn among the other long ones.
SHORT_BODY_BYTES = 2**17
MCP_BODY_BYTES = 4 * 2**20
HEADER_BYTES = 2**18
# Until a connection is closed that sends or takes nothing: between requests, and within one.
IDLE_SECONDS = 120
STALLED_SECONDS = 30
UPLOAD_BYTES = 2**30
# A request can hold several uploads, which are spooled to disk.
REQUEST_BYTES = 4 * UPLOAD_BYTES
ITEMS_PER_BATCH = 1_000
# An importer sends a batch once it has this size, well within BODY_BYTES.
BATCH_BYTES = 2 * 2**20
ITEM_CHARACTERS = 16 * 2**20
TOOL_RESULT_CHARACTERS = 50_000
PRIVATE_SPAN_CHARACTERS = 2**20
# An import's report is kept, and the import can be undone, for this long.
IMPORTS_KEPT_DAYS = 30
SPOKEN_ROLES = ("user", "assistant")
ARCHIVE_MEMBERS = 100_000
ARCHIVE_BYTES = 20 * 2**30
ARCHIVE_DEPTH = 2
# A compressed file may unpack to this many times its size, or to UNPACKED_BYTES if that is more.
EXPANSION = 500
UNPACKED_BYTES = 32 * 2**20

# Reading.
# A longer prompt is searched and kept by its start, its end, and the requests in so much of its middle.
QUERY_LENGTH = 4_000
QUERY_READ_LENGTH = 100_000
QUERY_END_READ_LENGTH = 10_000
LARGEST_BUDGET = 200_000
SMALLEST_HISTORY_BUDGET = 200
SPACES_BESIDE = 16
# Counting the whole inbox of a large import would slow every turn while it runs.
PENDING_COUNTED = 10_000
# Lanes are free text, and each label value is a series for Prometheus to keep.
LANES_IN_METRICS = 100

# The watch.
WATCH_QUESTIONS = 500
WATCH_FILE_BYTES = 2**20
REASON_LENGTH = 1_000

SETTING_RANGES = {"quotes": (0, 1), "daily_ceiling": (1, 2**50), "message_days": (0, 36_500)}


def is_valid_time(moment: datetime) -> bool:
    return EARLIEST <= moment <= LATEST


def parse_size(text: str) -> int:
    match = re.fullmatch(r"(\d{1,12}(?:\.\d{1,3}(?= ?[KMG]))?) ?(|B|KB|MB|GB)", text.upper())
    if not match or not float(match[1]):
        raise ValueError("expected a size above zero, such as 500KB or 64MB")
    return round(float(match[1]) * {"": 1, "B": 1, "KB": 2**10, "MB": 2**20, "GB": 2**30}[match[2]])
