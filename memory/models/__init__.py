"""The tables, one module for each subject."""

from memory.models.conversations import Conversation, Message
from memory.models.counters import RunningTotal
from memory.models.exchange import FollowedLine, ImportRun, ImportStep, Mirror, StepKind, Upload
from memory.models.files import FilePart
from memory.models.forgetting import Erasure, ForgetRequest, SpaceErasure
from memory.models.graph import Entity, GraphProgress, Mention, Relation
from memory.models.inbox import InboxEntry, Purge, Refusal, RequestKey
from memory.models.installation import (
    OPERATOR_NAME,
    Act,
    AuditEntry,
    JobRun,
    Lease,
    LoginLink,
    Member,
    Role,
    SignInAttempt,
    Token,
    TokenUse,
)
from memory.models.ledger import CachedSummary, LedgerEntry, ModelCall, ModelSetup, Pause
from memory.models.map import PointBatch, SpaceMap
from memory.models.memories import STATEMENT_KINDS, Action, Event, Kind, Memory, Source, State, in_force
from memory.models.profiles import DefinedProfile
from memory.models.receipts import (
    ContextReset,
    Feedback,
    FeedbackVerdict,
    LaneHour,
    LaneMute,
    MemoryUse,
    PastUses,
    TrialReceipt,
    TurnReceipt,
)
from memory.models.spaces import DailyLog, FormerName, SampleMark, Space, SpaceSetting
from memory.models.tidy import BulkChange, KeptPair
from memory.models.tool_files import FileNote, ToolFile
from memory.models.vectors import Encoding, IndexProgress, Snapshot
from memory.models.watch import Alert, AlertMessage, Baseline, KeptBrief, Question, Watch, WatchRun
