"""Writes the rows of an export back with their history, which the inbox could only replay as new."""

from functools import partial

from memory.errors import CallerError, Invalid
from memory.exchange import rows
from memory.exchange.items import (
    ERASED_EARLIER,
    REPEATED,
    WRITER,
    ImportOutcome,
    ImportResult,
    invalid,
    not_memory,
)
from memory.exchange.journal import Journal
from memory.exchange.row_lookup import RowLookup
from memory.importer.fates import Fate
from memory.intake import capture, changes, fence, inbox, titles
from memory.intake.cutting import cut_statement, rest_of
from memory.intake.drafts import Draft
from memory.intake.fingerprints import without
from memory.intake.remember import submit
from memory.intake.writer import MemoryWriter, admit_memory, erasure_times, open_writer
from memory.models import (
    Conversation,
    Event,
    FollowedLine,
    InboxEntry,
    Kind,
    Memory,
    Source,
    Space,
    State,
    StepKind,
)
from memory.outcomes import Deferred
from memory.predicates.admission import CUT_MARK, RefusalCause
from memory.predicates.dedup import digest_of
from memory.predicates.standing import Standing

_ADDED = ImportResult(ImportOutcome.ADDED)
_NOT_COLUMNS = {"type", "conversation", "message", "sources", "history"}
_TOMBSTONE = {
    "kind",
    "state",
    "digest",
    "role",
    "lane",
    "part",
    "at",
    "first_at",
    "ended_at",
    "expires_at",
    "recorded_at",
}


def take(space: str, some: list[rows.ExportRow], dry_run: bool, journal: Journal) -> list[ImportResult]:
    """In one transaction."""
    for row in some:
        if isinstance(row, rows.MemoryRow) and row.state != State.ERASED:
            row.digest = digest_of(row.text, row.metadata)
    if dry_run:
        found = Space.objects.filter(name=space).first()
        lookup = RowLookup(found) if found else None
        return [(lookup and _already_there(lookup, row)) or _foreseen(row) for row in some]
    results: list[ImportResult] = []
    with open_writer(space) as writer:
        importer = _RowImporter(writer, journal)
        for row in some:
            # Later rows refer to earlier ones, so none overtakes one that the ceiling holds back.
            held = results and results[-1].outcome is ImportOutcome.HELD
            try:
                results.append(ImportResult(ImportOutcome.HELD) if held else importer.put(row))
            except fence.ErasedMeanwhile:
                results.append(ERASED_EARLIER)
            except CallerError as error:
                results.append(invalid(error))
    return results


def _already_there(lookup: RowLookup, row: rows.ExportRow) -> ImportResult | None:
    if not lookup.has(row):
        return None
    return ERASED_EARLIER if lookup.has_erased(row) else REPEATED


def _is_tombstone(row: rows.ExportRow) -> bool:
    if isinstance(row, rows.MemoryRow):
        return row.state == State.ERASED
    return isinstance(row, rows.ConversationRow | rows.MessageRow) and row.erased


def _foreseen(row: rows.ExportRow) -> ImportResult:
    if _is_tombstone(row):
        return ERASED_EARLIER
    return ImportResult(
        ImportOutcome.ADDED, size=len(row.text.encode()) if isinstance(row, rows.MemoryRow) else 0
    )


class _RowImporter:
    def __init__(self, writer: MemoryWriter, journal: Journal) -> None:
        self._record = partial(journal.record, writer.space.id)
        self._writer, self._space, self._find = writer, writer.space, RowLookup(writer.space)
        self._erased = fence.erased_so_far(writer.space.name)

    def put(self, row: rows.ExportRow) -> ImportResult:
        """Raises Invalid before it has written anything of the row."""
        if there := _already_there(self._find, row):
            if isinstance(row, rows.ConversationRow) and (
                titled := titles.give_title(self._space, row.name, row.title or "")
            ):
                self._record(StepKind.TITLE, [titled.id])
            return there
        if self._erased and isinstance(row, rows.MessageRow | rows.MemoryRow) and row.conversation:
            fence.check_conversation(self._space, row.conversation)
        match row:
            case rows.MemoryRow():
                return self._memory(row)
            case rows.ConversationRow():
                self._conversation(row)
            case rows.MessageRow():
                self._message(row)
            case rows.LinkRow() if memory := self._find.memory(row.memory):
                changes.link(memory, *map(self._find.memory, (row.replaced_by, row.ended_with, row.twin_of)))
            case rows.OriginRow():
                self._origin(row)
            case rows.WaitingRow():
                self._waiting(row)
        return ERASED_EARLIER if _is_tombstone(row) else _ADDED

    def _conversation(self, row: rows.ConversationRow) -> None:
        fields = row.model_dump(exclude={"type"}) | ({"title": ""} if row.erased else {})
        conversation = Conversation(space=self._space, last_at=row.created_at, **fields)
        capture.import_conversation(conversation)
        self._record(StepKind.CONVERSATION, [conversation.id])

    def _message(self, row: rows.MessageRow) -> None:
        conversation = self._find.conversation(row.conversation)
        if conversation is None:
            raise Invalid("conversation", "has no row before this message")
        incoming = capture.Incoming(row.role, "" if row.erased else row.content, row.id, row.name, row.at)
        # As bulk, it is history: it counts as no lane's turn, and no model reads it again unasked.
        message = capture.checked_message(
            incoming, "message", {"lane": row.lane, "metadata": row.metadata, "bulk": True}
        )
        message.digest, message.recorded_at, message.erased = row.digest, row.recorded_at, row.erased
        fence.screen_messages(self._space.name, conversation.name, [message], self._erased)
        capture.import_message(conversation, message, WRITER, owes_quotes=row.waiting)
        self._record(StepKind.MESSAGE, [] if message.erased else [message.id])

    def _memory(self, row: rows.MemoryRow) -> ImportResult:
        message, erased = self._find.message(row.message), row.state == State.ERASED
        if row.kind == Kind.QUOTE and message is None and not erased:
            raise Invalid("message", "has no row before this quote")
        memory = Memory(
            conversation=self._find.conversation(row.conversation),
            message=message,
            position=message.position if message else None,
            **(row.model_dump(include=_TOMBSTONE) if erased else row.model_dump(exclude=_NOT_COLUMNS)),
        )
        memory.ended_at = None if memory.state == State.CURRENT else memory.ended_at or memory.at
        if not erased and (kept_out := self._kept_out(memory, row)):
            return kept_out
        holder = self._writer.slot_holder(memory.slot)
        revised = self._writer.create(memory, WRITER)
        self._record(StepKind.RETIREMENT, [holder.id] if holder and revised else [])
        self._record(StepKind.MEMORY, [] if erased else [memory.id])
        sources = [
            Source(message=self._find.message(source.message), **source.model_dump(exclude={"message"}))
            for source in ([] if erased else row.sources)
        ]
        changes.record_history(memory, sources, [Event(**event.model_dump()) for event in row.history])
        return ERASED_EARLIER if erased else ImportResult(ImportOutcome.REVISED) if revised else _ADDED

    def _kept_out(self, memory: Memory, row: rows.MemoryRow) -> ImportResult | None:
        spans = self._erased.spans(memory.text) if memory.kind == Kind.QUOTE else []
        rest = rest_of(without(memory.text, spans)) if spans else cut_statement(memory.text, self._erased)
        if rest == CUT_MARK:
            return not_memory(RefusalCause.ERASED)
        if rest != memory.text:
            memory.text, memory.about, memory.questions = rest, {}, []
            row.sources = [source.model_copy(update={"wording": ""}) for source in row.sources]
        admission = admit_memory(memory)
        if admission.texts and admission.texts != [row.text]:
            memory.text = row.text = admission.texts[0]
            memory.standing, memory.standing_spans = Standing.UNJUDGED, []
            memory.digest = row.digest = digest_of(memory.text, memory.metadata)
            if self._find.has(row):
                return REPEATED
        self._writer.note_refusals(dict.fromkeys(admission.refusals, ""), WRITER, memory.lane)
        if not admission.texts:
            return not_memory(admission.cause)
        if erasure_times(self._space.name, [memory.digest]):
            return not_memory(RefusalCause.ERASED)
        verdict = self._writer.charge(len(memory.text.encode()), WRITER, bulk=True)
        return ImportResult(ImportOutcome.HELD, verdict.cause) if isinstance(verdict, Deferred) else None

    def _origin(self, row: rows.OriginRow) -> None:
        fields = row.model_dump(exclude={"type", "memory", "line"})
        entry = InboxEntry(space=self._space, memory=self._find.memory(row.memory), **fields)
        inbox.record_done(entry)
        self._record(StepKind.ORIGIN, [entry.id])
        if row.line:
            line = FollowedLine(space=self._space, entry_origin=row.origin, **row.line.model_dump())
            FollowedLine.objects.bulk_create([line], ignore_conflicts=True)

    def _waiting(self, row: rows.WaitingRow) -> None:
        replaced = self._find.memory(row.replaces)
        draft = Draft(
            **row.model_dump(exclude={"type", "lane", "replaces", "cites"}),
            replaces=replaced.id if replaced else None,
            message_ids=tuple(message.id for key in row.cites if (message := self._find.message(key))),
        )
        entries = submit(self._space.name, [draft], lane=row.lane or WRITER, writer=WRITER, bulk=True)
        self._record(StepKind.NOTE, (entry.id for entry in entries), Fate.ADDED)
