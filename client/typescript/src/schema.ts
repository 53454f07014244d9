// Written by `npm run generate`. Do not edit.

export interface paths {
    capture: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Commit messages to the inbox */
        post: operations["console_api_intake_capture_messages"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    remember: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Store a note */
        post: operations["console_api_intake_remember_note"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    flush: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Do the work that a space is owed */
        post: operations["console_api_intake_flush_space"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    recall: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Recall
         * @description The block for a prompt, and the memories behind it. An empty block has its cause in `outcome`.
         */
        post: operations["console_api_recall_recall"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "receipts/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Receipt
         * @description What one recall did: its query, block, candidates and timings, and its reply and uses.
         */
        get: operations["console_api_recall_receipt"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "receipts/{id}/feedback": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Give Feedback
         * @description Say whether a turn's memory helped. It changes no rank.
         */
        post: operations["console_api_recall_give_feedback"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "receipts/{id}/why-not": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Receipt Why Not
         * @description Why that recall did not give this memory.
         */
        get: operations["console_api_recall_receipt_why_not"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    receipts: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List receipts */
        get: operations["console_api_listings_list_receipts"];
        put?: never;
        /**
         * Report Missed Turn
         * @description Record a turn that got no memory because its client had no reply from the server.
         */
        post: operations["console_api_recall_report_missed_turn"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "conversations/{name}/reset": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Reset Context
         * @description Say that a conversation's context was cleared or compacted, so that recall may repeat itself.
         */
        post: operations["console_api_recall_reset_context"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    memories: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a space's current memories */
        get: operations["console_api_memories_list_memories"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "memories/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** A memory, its sources and its history */
        get: operations["console_api_memories_read_memory"];
        put?: never;
        post?: never;
        /** Retire or erase a memory */
        delete: operations["console_api_memories_forget_memory"];
        options?: never;
        head?: never;
        /** Edit or pin a memory */
        patch: operations["console_api_memories_edit_memory"];
        trace?: never;
    };
    "memories/{id}/restore": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Bring a memory back into recall */
        post: operations["console_api_memories_restore_memory"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    forget: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** List what is about a subject, or retire or erase memories */
        post: operations["console_api_memories_forget"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    episodes: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a space's episodes, latest first */
        get: operations["console_api_episodes_list_episodes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "memories/{id}/around": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** What was said around a memory */
        get: operations["console_api_episodes_read_around"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    lanes: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Lanes
         * @description Empty rate per lane, worst first, for a space, a prefix of spaces or all that the token covers.
         */
        get: operations["console_api_lanes_lanes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    graph: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Graph
         * @description The entities that a query is about, with their neighbours. An unknown space has none.
         */
        get: operations["console_api_graph_graph"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "memories/{id}/summary": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Summary
         * @description The memory in plain language, by the model or, if none can answer, composed from the record.
         */
        get: operations["console_api_extraction_summary"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    extraction: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Extraction
         * @description The model's health, today's tokens and the ledger's counts, for the whole installation.
         */
        get: operations["console_api_extraction_extraction"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    import: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Import Batch
         * @description Take in messages, notes and rows of an export. Sending an item again changes nothing.
         */
        post: operations["console_api_exchange_import_batch"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "import/lines": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Imported Lines
         * @description The lines that the Markdown files under a path held when they were last imported.
         */
        get: operations["console_api_exchange_imported_lines"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    imports: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Imports
         * @description The latest imports that stored anything.
         */
        get: operations["console_api_exchange_list_imports"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "imports/{run}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read Import
         * @description What an import wrote, and where the flush decided otherwise than `POST import` foresaw.
         */
        get: operations["console_api_exchange_read_import"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "imports/{run}/undo": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Undo Import
         * @description Take back what an import wrote. While `state` is `undoing`, a worker goes on with it.
         */
        post: operations["console_api_exchange_undo_import"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    export: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Export Spaces
         * @description A space as JSON Lines. Without `space`, every space that the token may read.
         *
         *     With `subtree`, all that is held under that name: its spaces, and their receipts with their queries.
         */
        get: operations["console_api_exchange_export_spaces"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    watch: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read Watch
         * @description The watch's state, questions and latest run.
         */
        get: operations["console_api_watch_read_watch"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "watch/questions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Add Questions
         * @description Add the questions that are new or, if one is wrong, none.
         */
        post: operations["console_api_watch_add_questions"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "watch/runs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Runs
         * @description The journal, newest first.
         */
        get: operations["console_api_watch_list_runs"];
        put?: never;
        /**
         * Run Watch
         * @description Ask every question now, and append the run to the journal.
         */
        post: operations["console_api_watch_run_watch"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "watch/baseline": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Accept Baseline
         * @description Make a run the baseline for its profile.
         */
        post: operations["console_api_watch_accept_baseline"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    brief: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read Brief
         * @description The brief as of now, or as it was kept on a day. It needs a token for all spaces.
         */
        get: operations["console_api_watch_read_brief"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    files: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a file or list a folder */
        get: operations["console_api_tool_files_view_file"];
        put?: never;
        /** Create, edit, delete or rename a file */
        post: operations["console_api_tool_files_change_file"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    conversations: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a space's conversations */
        get: operations["console_api_listings_list_conversations"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    tokens: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List tokens, without their secrets */
        get: operations["console_api_tokens_list_tokens"];
        put?: never;
        /** Make a narrower token */
        post: operations["console_api_tokens_create_token"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "tokens/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Revoke a narrower token, or this one */
        delete: operations["console_api_tokens_revoke_token"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    audit: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read the audit log */
        get: operations["console_api_tokens_read_audit_log"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    status: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** The state of the server, and of one space */
        get: operations["console_api_spaces_status"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    spaces: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List spaces */
        get: operations["console_api_spaces_list_spaces"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "spaces/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Erase a space
         * @description With `subtree`, also every space under it, and all but anonymous counts of their receipts.
         */
        delete: operations["console_api_spaces_erase_space"];
        options?: never;
        head?: never;
        /** Change the settings of a space and those under it */
        patch: operations["console_api_spaces_configure_space"];
        trace?: never;
    };
    "conversations/{name}/messages": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Messages
         * @description The conversation as the API named in `format` takes it, within `budget` characters (200 or more).
         */
        get: operations["console_api_spaces_messages"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "conversations/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Erase a conversation */
        delete: operations["console_api_spaces_erase_conversation"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** CaptureOut */
        CaptureOut: {
            /** Accepted */
            accepted: number;
            /** Repeated */
            repeated: number;
            /**
             * Unread
             * @description What no memory can come from. Absent if all was read.
             * @default []
             */
            unread?: components["schemas"]["UnreadOut"][];
        };
        /** UnreadOut */
        UnreadOut: {
            /** Field */
            field: string;
            /**
             * Cause
             * @description attachment, unknown_type, unknown_field or other_choice.
             */
            cause: string;
            /** Type */
            type: string;
        };
        /** CaptureIn */
        CaptureIn: {
            /** Space */
            space: string;
            /** Lane */
            lane: string;
            /** Conversation */
            conversation: string;
            /** Metadata */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /** Messages */
            messages: components["schemas"]["MessageIn"][];
        };
        /**
         * MessageIn
         * @description A message as Anthropic's API, OpenAI's Chat Completions or Responses API, or LangChain gives it.
         */
        MessageIn: {
            /**
             * Role
             * @description One of: user, assistant, system, developer, tool. A `type` may imply it.
             */
            role?: string | null;
            /**
             * Content
             * @description Text, or a list of parts.
             */
            content?: string | ({
                [key: string]: unknown;
            } | string)[] | null;
            /**
             * Id
             * @description Sending an id again within its conversation changes nothing.
             */
            id?: string | number | null;
            /** Name */
            name?: string | null;
            /** At */
            at?: string | null;
        } & {
            [key: string]: unknown;
        };
        /** RememberOut */
        RememberOut: {
            /**
             * Outcome
             * @description stored, duplicate or revised; or deferred or refused, with a cause.
             */
            outcome: string;
            /** Id */
            id: number | null;
            /** Cause */
            cause: string | null;
        };
        /** RememberIn */
        RememberIn: {
            /** Space */
            space: string;
            /** Lane */
            lane: string;
            /** Text */
            text: string;
            /** Category */
            category?: string | null;
            /** Metadata */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /** At */
            at?: string | null;
            /** Expires At */
            expires_at?: string | null;
            /**
             * Pinned
             * @default false
             */
            pinned?: boolean;
            /** Slot */
            slot?: string | null;
            /** Replaces */
            replaces?: number | null;
            /**
             * Wait
             * @default true
             */
            wait?: boolean;
        };
        /** FlushOut */
        FlushOut: {
            /**
             * Pending
             * @description Work that can be done now.
             */
            pending: number;
            /**
             * Deferred
             * @description Work that waits for a cause.
             */
            deferred: number;
        };
        /** FlushIn */
        FlushIn: {
            /** Space */
            space: string;
            /**
             * Wait
             * @default false
             */
            wait?: boolean;
            /**
             * Timeout
             * @default 60
             */
            timeout?: number;
        };
        /**
         * Outcome
         * @description `PACKED`, or the cause of an empty block.
         * @enum {string}
         */
        Outcome: "packed" | "unknown_space" | "space_empty" | "filtered_out" | "below_floor" | "already_given" | "cut_by_budget" | "timeout" | "error" | "unreachable" | "only_quotes";
        /** RecallReply */
        RecallReply: {
            /** Block */
            block: string;
            outcome: components["schemas"]["Outcome"];
            /**
             * Pins Only
             * @description The block holds what is pinned, and nothing was found for the query.
             */
            pins_only: boolean;
            /** Receipt */
            receipt: number;
            /**
             * Generated At
             * Format: date-time
             */
            generated_at: string;
            /** Pending */
            pending: number;
            /** Semantic */
            semantic: boolean;
            /** Notices */
            notices: string[];
            /** Items */
            items: components["schemas"]["RecalledMemory"][];
        };
        /** RecalledMemory */
        RecalledMemory: {
            /** Id */
            id: number;
            /** Space */
            space: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "note" | "fact" | "quote" | "episode";
            /** Text */
            text: string;
            /** Category */
            category: string | null;
            /** Role */
            role: string | null;
            /** Speaker */
            speaker: string | null;
            /** Conversation */
            conversation: string | null;
            /** Metadata */
            metadata: {
                [key: string]: unknown;
            };
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Recorded At
             * Format: date-time
             */
            recorded_at: string;
            /** Pinned */
            pinned: boolean;
            /** Standing */
            standing: string | null;
            /** Slot */
            slot: string | null;
            /** Score */
            score: number;
            /** Packed */
            packed: boolean;
        };
        /** FilterBody */
        FilterBody: {
            /** Kind */
            kind?: ("note" | "fact" | "quote" | "episode") | ("note" | "fact" | "quote" | "episode")[] | null;
            /** Category */
            category?: string | string[] | null;
            /** Role */
            role?: string | string[] | null;
            /** Since */
            since?: string | null;
            /** Until */
            until?: string | null;
            /** Metadata */
            metadata?: {
                [key: string]: unknown;
            } | null;
        };
        /** RecallBody */
        RecallBody: {
            /** Space */
            space: string;
            /** Lane */
            lane: string;
            /**
             * Query
             * @description Required, but for the profile `opening`.
             */
            query?: string | null;
            /**
             * Profile
             * @description `live`, `answer`, `topic`, `opening`, or one defined for the space. By default the space's default, else `live`.
             */
            profile?: string | null;
            /**
             * Budget
             * @description Characters in the block, in place of the profile's.
             */
            budget?: number | null;
            /** Also */
            also?: string[] | null;
            /** Conversation */
            conversation?: string | null;
            filter?: components["schemas"]["FilterBody"] | null;
            /** As Of */
            as_of?: string | null;
            /**
             * Trial
             * @description Leave lane figures and the conversation's state alone.
             * @default false
             */
            trial?: boolean;
        };
        /** FeedbackReply */
        FeedbackReply: {
            /** Receipt */
            receipt: number;
            /** Memory */
            memory: number | null;
            /**
             * Verdict
             * @enum {string}
             */
            verdict: "helped" | "irrelevant" | "wrong" | "missing";
            /** Up For Review */
            up_for_review: boolean;
            /**
             * To Watch
             * @description Questions that `POST watch/questions` would take.
             */
            to_watch: components["schemas"]["OfferedQuestion"][];
        };
        /** OfferedQuestion */
        OfferedQuestion: {
            /** Ask */
            ask: string;
            /** Memory */
            memory: number;
        };
        /** FeedbackBody */
        FeedbackBody: {
            /**
             * Verdict
             * @enum {string}
             */
            verdict: "helped" | "irrelevant" | "wrong" | "missing";
            /**
             * Memory
             * @description A memory's id. Without it, the whole block.
             */
            memory?: number | null;
            /** Note */
            note?: string | null;
        };
        /** WhyNotReply */
        WhyNotReply: {
            /** Cause */
            cause: string;
            /** Sentence */
            sentence: string;
            /** Score */
            score: number | null;
            /** Rank */
            rank: number | null;
        };
        /** MissedTurnBody */
        MissedTurnBody: {
            /** Space */
            space: string;
            /** Lane */
            lane: string;
            /** Conversation */
            conversation?: string | null;
            /** At */
            at?: string | null;
            /**
             * Key
             * @description The Idempotency-Key that the recall had.
             */
            key?: string | null;
        };
        /** ReceiptListing */
        ReceiptListing: {
            /**
             * Cursor
             * @description The `next` of the page before.
             */
            cursor?: string | null;
            /**
             * Limit
             * @default 100
             */
            limit?: number;
            /**
             * Space
             * @description A space, or a prefix of spaces.
             * @default
             */
            space?: string;
            /**
             * Lane
             * @default
             */
            lane?: string;
            /**
             * Conversation
             * @default
             */
            conversation?: string;
            /**
             * Outcome
             * @description `empty` is any turn without memory.
             */
            outcome?: components["schemas"]["Outcome"] | "empty" | null;
            /** Since */
            since?: string | null;
            /** Until */
            until?: string | null;
            /**
             * Trial
             * @default false
             */
            trial?: boolean;
        };
        /** ReceiptOut */
        ReceiptOut: {
            /** Id */
            id: number;
            /** Space */
            space: string;
            /** Lane */
            lane: string;
            /** Conversation */
            conversation: string | null;
            /** Profile */
            profile: string;
            /** Query */
            query: string;
            /** Outcome */
            outcome: string;
            /** Memory Chars */
            memory_chars: number;
            /** Memory Count */
            memory_count: number;
            /** Duration Ms */
            duration_ms: number;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
        };
        /** ReceiptPage */
        ReceiptPage: {
            /** Items */
            items: components["schemas"]["ReceiptOut"][];
            /** Next */
            next: string | null;
        };
        /** ResetBody */
        ResetBody: {
            /** Space */
            space: string;
        };
        /**
         * Kind
         * @enum {string}
         */
        Kind: "note" | "fact" | "quote" | "episode";
        /** Listing */
        Listing: {
            /** Space */
            space: string;
            /**
             * Kind
             * @default []
             */
            kind?: ("note" | "fact" | "quote" | "episode")[];
            /**
             * Category
             * @default []
             */
            category?: string[];
            /**
             * Role
             * @default []
             */
            role?: string[];
            /** Since */
            since?: string | null;
            /** Until */
            until?: string | null;
            /**
             * Metadata
             * @description A JSON object of values that must all match.
             * @default {}
             */
            metadata?: string;
            /**
             * Slot
             * @default
             */
            slot?: string;
            /** Cursor */
            cursor?: string | null;
            /**
             * Limit
             * @default 100
             */
            limit?: number;
        };
        /** MemoryOut */
        MemoryOut: {
            /** Id */
            id: number;
            /** Space */
            space: string;
            /** Kind */
            kind: string;
            /** State */
            state: string;
            /** Text */
            text: string;
            /** Category */
            category: string | null;
            /** Role */
            role: string | null;
            /** Speaker */
            speaker: string | null;
            /** Conversation */
            conversation: string | null;
            /** Metadata */
            metadata: {
                [key: string]: unknown;
            };
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Recorded At
             * Format: date-time
             */
            recorded_at: string;
            /** Expires At */
            expires_at: string | null;
            /** Pinned */
            pinned: boolean;
            /**
             * Standing
             * @description `lasting`, `own_words`, `confirmed` or `dismissed`.
             */
            standing: string | null;
            /**
             * Twin Of
             * @description The first memory that says the same in other words.
             */
            twin_of: number | null;
            /** Slot */
            slot: string | null;
        };
        /** Page */
        Page: {
            /** Items */
            items: components["schemas"]["MemoryOut"][];
            /** Next */
            next: string | null;
        };
        /** MemoryInFull */
        MemoryInFull: {
            /** Id */
            id: number;
            /** Space */
            space: string;
            /** Kind */
            kind: string;
            /** State */
            state: string;
            /** Text */
            text: string;
            /** Category */
            category: string | null;
            /** Role */
            role: string | null;
            /** Speaker */
            speaker: string | null;
            /** Conversation */
            conversation: string | null;
            /** Metadata */
            metadata: {
                [key: string]: unknown;
            };
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Recorded At
             * Format: date-time
             */
            recorded_at: string;
            /** Expires At */
            expires_at: string | null;
            /** Pinned */
            pinned: boolean;
            /**
             * Standing
             * @description `lasting`, `own_words`, `confirmed` or `dismissed`.
             */
            standing: string | null;
            /**
             * Twin Of
             * @description The first memory that says the same in other words.
             */
            twin_of: number | null;
            /** Slot */
            slot: string | null;
            /** Replaced By */
            replaced_by: number | null;
            /** Sources */
            sources: components["schemas"]["SourceOut"][];
            /** History */
            history: components["schemas"]["StepOut"][];
        };
        /** SourceOut */
        SourceOut: {
            /** Writer */
            writer: string;
            /** Lane */
            lane: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /** Conversation */
            conversation: string | null;
            /**
             * Message
             * @description The message's id, if it was given one.
             */
            message: string | null;
            /** Position */
            position: number | null;
            /** Text */
            text: string;
        };
        /** StepOut */
        StepOut: {
            /**
             * Id
             * @description The version that this happened to.
             */
            id: number;
            /** Text */
            text: string;
            /** Action */
            action: string;
            /** By */
            by: string;
            /**
             * At
             * Format: date-time
             */
            at: string;
        };
        /** Edit */
        Edit: {
            /**
             * Text
             * @description A new text makes a new version, with a new id.
             * @default
             */
            text?: string;
            /** Category */
            category?: string | null;
            /**
             * Pinned
             * @default false
             */
            pinned?: boolean;
            /**
             * Standing
             * @description Confirm or dismiss it as the user's standing words.
             * @default false
             */
            standing?: boolean;
            /** Expires At */
            expires_at?: string | null;
        };
        /** Forgotten */
        Forgotten: {
            /**
             * Outcome
             * @description `listed`, `retired` or `erased`.
             */
            outcome: string;
            /** Items */
            items: components["schemas"]["ForgottenOut"][];
            /**
             * More
             * @description More is about the subject than one listing holds.
             * @default false
             */
            more?: boolean;
            /**
             * Also
             * @description For `erase` with `dry_run`: all else that would go, in words.
             * @default []
             */
            also?: string[];
            /**
             * Also Ids
             * @description The further memories that would go or be shortened.
             * @default []
             */
            also_ids?: number[];
            /**
             * Notices
             * @default []
             */
            notices?: string[];
        };
        /** ForgottenOut */
        ForgottenOut: {
            /** Id */
            id: number;
            /** Space */
            space: string;
            /** Kind */
            kind: string;
            /** State */
            state: string;
            /** Text */
            text: string;
            /** Category */
            category: string | null;
            /** Role */
            role: string | null;
            /** Speaker */
            speaker: string | null;
            /** Conversation */
            conversation: string | null;
            /** Metadata */
            metadata: {
                [key: string]: unknown;
            };
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Recorded At
             * Format: date-time
             */
            recorded_at: string;
            /** Expires At */
            expires_at: string | null;
            /** Pinned */
            pinned: boolean;
            /**
             * Standing
             * @description `lasting`, `own_words`, `confirmed` or `dismissed`.
             */
            standing: string | null;
            /**
             * Twin Of
             * @description The first memory that says the same in other words.
             */
            twin_of: number | null;
            /** Slot */
            slot: string | null;
            /**
             * Reason
             * @description `words`, `meaning`, `echo` or `source`, or `named` for one of `ids`.
             */
            reason: string;
            /**
             * Sure
             * @description False for a memory that is only related to the subject.
             */
            sure: boolean;
        };
        /** Forgetting */
        Forgetting: {
            /** Space */
            space: string;
            /**
             * About
             * @description List what is about this, and change nothing.
             */
            about?: string | null;
            /** Ids */
            ids?: number[] | null;
            /**
             * Erase
             * @description With `ids`: for good. Otherwise they are retired.
             * @default false
             */
            erase?: boolean;
            /**
             * Dry Run
             * @description With `ids`: say what would go, and change nothing.
             * @default false
             */
            dry_run?: boolean;
        };
        /** EpisodeListing */
        EpisodeListing: {
            /** Space */
            space: string;
            /** Since */
            since?: string | null;
            /** Until */
            until?: string | null;
            /**
             * Limit
             * @default 20
             */
            limit?: number;
            /**
             * Offset
             * @default 0
             */
            offset?: number;
        };
        /** EpisodeOut */
        EpisodeOut: {
            /** Id */
            id: number;
            /** Space */
            space: string;
            /** Kind */
            kind: string;
            /** State */
            state: string;
            /** Text */
            text: string;
            /** Category */
            category: string | null;
            /** Role */
            role: string | null;
            /** Speaker */
            speaker: string | null;
            /** Conversation */
            conversation: string | null;
            /** Metadata */
            metadata: {
                [key: string]: unknown;
            };
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Recorded At
             * Format: date-time
             */
            recorded_at: string;
            /** Expires At */
            expires_at: string | null;
            /** Pinned */
            pinned: boolean;
            /**
             * Standing
             * @description `lasting`, `own_words`, `confirmed` or `dismissed`.
             */
            standing: string | null;
            /**
             * Twin Of
             * @description The first memory that says the same in other words.
             */
            twin_of: number | null;
            /** Slot */
            slot: string | null;
            /**
             * Began At
             * Format: date-time
             */
            began_at: string;
        };
        /** EpisodePage */
        EpisodePage: {
            /** Items */
            items: components["schemas"]["EpisodeOut"][];
            /** Total */
            total: number;
        };
        /** Around */
        Around: {
            /**
             * Count
             * @description Quotes on each side.
             * @default 3
             */
            count?: number;
        };
        /** SurroundingsOut */
        SurroundingsOut: {
            /** Items */
            items: components["schemas"]["MemoryOut"][];
            /**
             * Earlier
             * @description The id of the next quote before these.
             */
            earlier: number | null;
            /** Later */
            later: number | null;
        };
        /** LaneDay */
        LaneDay: {
            /**
             * Day
             * Format: date
             */
            day: string;
            /** Turns */
            turns: number;
            /** Empty */
            empty: number;
        };
        /** LaneFigures */
        LaneFigures: {
            /** Lane */
            lane: string;
            /** Turns */
            turns: number;
            /** Empty */
            empty: number;
            /** Rate */
            rate: number;
            /** Causes */
            causes: {
                [key: string]: number;
            };
            /** First Contacts */
            first_contacts: number;
            /** Pins Only */
            pins_only: number;
            /** Judged */
            judged: number;
            /** Used */
            used: number;
            /** Use Rate */
            use_rate: number | null;
            /** Chars Per Use */
            chars_per_use: number | null;
            /** Median Ms */
            median_ms: number | null;
            /** P95 Ms */
            p95_ms: number | null;
            standing: components["schemas"]["Standing"];
            /** Muted */
            muted: boolean;
            /** Daily */
            daily: components["schemas"]["LaneDay"][];
        };
        /** LanesReply */
        LanesReply: {
            /** Space */
            space: string;
            /** Days */
            days: number;
            /**
             * Since
             * Format: date-time
             */
            since: string;
            /**
             * Generated At
             * Format: date-time
             */
            generated_at: string;
            /** Lanes */
            lanes: components["schemas"]["LaneFigures"][];
            /** Silent */
            silent: components["schemas"]["SilentLane"][];
        };
        /** SilentLane */
        SilentLane: {
            /** Lane */
            lane: string;
            /** Live Messages */
            live_messages: number;
            /** Muted */
            muted: boolean;
        };
        /**
         * Standing
         * @enum {string}
         */
        Standing: "fed" | "too_few" | "starved" | "recovered" | "silent";
        /** GraphDossier */
        GraphDossier: {
            /** Text */
            text: string;
            /** Source Ids */
            source_ids: number[];
            /** By */
            by: string;
        };
        /** GraphEdge */
        GraphEdge: {
            /** Source */
            source: string;
            /** Relation */
            relation: string;
            /** Target */
            target: string;
            /** Memory Ids */
            memory_ids: number[];
        };
        /** GraphEpisode */
        GraphEpisode: {
            /** Id */
            id: number;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /** Text */
            text: string;
        };
        /** GraphNode */
        GraphNode: {
            /** Id */
            id: number;
            /** Name */
            name: string;
            /** Kind */
            kind: string;
            /** Memories */
            memories: number;
            /** Matched */
            matched: boolean;
            dossier: components["schemas"]["GraphDossier"] | null;
            /** Episodes */
            episodes: components["schemas"]["GraphEpisode"][];
        };
        /** GraphReply */
        GraphReply: {
            /** Nodes */
            nodes: components["schemas"]["GraphNode"][];
            /** Edges */
            edges: components["schemas"]["GraphEdge"][];
            /**
             * Generated At
             * Format: date-time
             */
            generated_at: string;
            /** Pending */
            pending: number;
        };
        /** SummaryReply */
        SummaryReply: {
            /** Summary */
            summary: string;
            /** By */
            by: string;
            /** Note */
            note: string;
        };
        /** ExtractionReply */
        ExtractionReply: {
            /** Model */
            model: string;
            /** State */
            state: string;
            /** Headline */
            headline: string;
            /** Cause */
            cause: string;
            /** Detail */
            detail: string;
            /** Advice */
            advice: string;
            /** Since */
            since: string | null;
            /** Until */
            until: string | null;
            /** Budgets */
            budgets: components["schemas"]["TokenBudget"][];
            /** Ledger */
            ledger: {
                [key: string]: number;
            };
        };
        /** TokenBudget */
        TokenBudget: {
            /** Name */
            name: string;
            /** Used */
            used: number;
            /** Limit */
            limit: number;
        };
        /** BatchOut */
        BatchOut: {
            /** Results */
            results: components["schemas"]["ResultOut"][];
            /** Room */
            room: number;
        };
        /**
         * ImportOutcome
         * @enum {string}
         */
        ImportOutcome: "added" | "repeated" | "revised" | "retired" | "skipped" | "invalid" | "held";
        /** ResultOut */
        ResultOut: {
            outcome: components["schemas"]["ImportOutcome"];
            /** Cause */
            cause: string;
            /** Size */
            size: number;
        };
        /** BatchIn */
        BatchIn: {
            /** Space */
            space: string;
            /** Items */
            items: {
                [key: string]: unknown;
            }[];
            /**
             * Dry Run
             * @default false
             */
            dry_run?: boolean;
            /**
             * Run
             * @default
             */
            run?: string;
            /**
             * Files
             * @default
             */
            files?: string;
        };
        /** LineOut */
        LineOut: {
            /** Origin */
            origin: string;
            /** File */
            file: string;
            /** Text */
            text: string;
        };
        /** LinesOut */
        LinesOut: {
            /** Items */
            items: components["schemas"]["LineOut"][];
        };
        /** CorrectionOut */
        CorrectionOut: {
            /** Space */
            space: string;
            /** Kind */
            kind: string;
            foreseen: components["schemas"]["Fate"];
            fate: components["schemas"]["Fate"];
            /** Cause */
            cause: string;
            /** Count */
            count: number;
        };
        /**
         * Fate
         * @enum {string}
         */
        Fate: "added" | "revised" | "retired" | "merged" | "repeated" | "erased" | "skipped" | "unreadable" | "waiting" | "held";
        /** ImportOut */
        ImportOut: {
            /** Id */
            id: string;
            /** Files */
            files: string;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Spaces */
            spaces: string[];
            state: components["schemas"]["RunState"];
            /** Wrote */
            wrote: string;
            /** Corrections */
            corrections: components["schemas"]["CorrectionOut"][];
        };
        /** ImportsOut */
        ImportsOut: {
            /** Items */
            items: components["schemas"]["ImportOut"][];
        };
        /**
         * RunState
         * @enum {string}
         */
        RunState: "flushing" | "done" | "undoing" | "undone";
        /** NewQuestion */
        NewQuestion: {
            /** Ask */
            ask: string;
            /** Memory */
            memory?: number | null;
            /**
             * Slot
             * @default
             */
            slot?: string;
            /**
             * Text
             * @default
             */
            text?: string;
        };
        /** NewQuestions */
        NewQuestions: {
            /** Space */
            space: string;
            /** Questions */
            questions: components["schemas"]["NewQuestion"][];
        };
        /** NewRun */
        NewRun: {
            /** Space */
            space: string;
            /** Profile */
            profile?: string | null;
            /** Budget */
            budget?: number | null;
        };
        /** NewBaseline */
        NewBaseline: {
            /** Space */
            space: string;
            /** Run */
            run?: number | null;
            /**
             * Reason
             * @default
             */
            reason?: string;
        };
        /** FileEntryOut */
        FileEntryOut: {
            /** Path */
            path: string;
            /** Size */
            size: number;
            /** Folder */
            folder: boolean;
        };
        /** FileOut */
        FileOut: {
            /** Path */
            path: string;
            /**
             * Size
             * @description In bytes. A folder's is that of all its files.
             */
            size: number;
            /**
             * Text
             * @description Null for a folder.
             */
            text: string | null;
            /**
             * Entries
             * @description What a folder holds, at any depth.
             */
            entries: components["schemas"]["FileEntryOut"][];
        };
        /** FileChangedOut */
        FileChangedOut: {
            /**
             * Text
             * @description After `str_replace`, the whole file.
             */
            text: string | null;
            /**
             * Line
             * @description After `str_replace`, the line at which the change begins.
             */
            line: number | null;
        };
        /**
         * FileCommandIn
         * @description Beside `space` and `lane`, the tool's input as the model gave it.
         */
        FileCommandIn: {
            /** Space */
            space: string;
            /** Lane */
            lane: string;
            /**
             * Command
             * @enum {string}
             */
            command: "create" | "str_replace" | "insert" | "delete" | "rename";
            /** Path */
            path?: string | null;
            /** File Text */
            file_text?: string | null;
            /** Old Str */
            old_str?: string | null;
            /** New Str */
            new_str?: string | null;
            /** Insert Line */
            insert_line?: number | null;
            /** Insert Text */
            insert_text?: string | null;
            /** Old Path */
            old_path?: string | null;
            /** New Path */
            new_path?: string | null;
        };
        /** ConversationListing */
        ConversationListing: {
            /**
             * Cursor
             * @description The `next` of the page before.
             */
            cursor?: string | null;
            /**
             * Limit
             * @default 100
             */
            limit?: number;
            /** Space */
            space: string;
            /**
             * Lane
             * @default
             */
            lane?: string;
        };
        /** ConversationOut */
        ConversationOut: {
            /** Name */
            name: string;
            /** Space */
            space: string;
            /** Title */
            title: string | null;
            /** Lane */
            lane: string;
            /** Messages */
            messages: number;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /**
             * Last At
             * Format: date-time
             * @description When its last message was said.
             */
            last_at: string;
        };
        /** ConversationPage */
        ConversationPage: {
            /** Items */
            items: components["schemas"]["ConversationOut"][];
            /** Next */
            next: string | null;
        };
        /** Paged */
        Paged: {
            /**
             * Cursor
             * @description The `next` of the page before.
             */
            cursor?: string | null;
            /**
             * Limit
             * @default 100
             */
            limit?: number;
        };
        /** TokenOut */
        TokenOut: {
            /** Id */
            id: number;
            /** Name */
            name: string;
            /** Owner */
            owner: string;
            /** Prefix */
            prefix: string;
            /** Read Only */
            read_only: boolean;
            /** Erase */
            erase: boolean;
            /** Export */
            export: boolean;
            /** Admin */
            admin: boolean;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Expires At */
            expires_at: string | null;
            /**
             * Last Used At
             * @description To the minute.
             */
            last_used_at: string | null;
        };
        /** TokenPage */
        TokenPage: {
            /** Items */
            items: components["schemas"]["TokenOut"][];
            /** Next */
            next: string | null;
        };
        /** NewToken */
        NewToken: {
            /** Id */
            id: number;
            /** Name */
            name: string;
            /** Owner */
            owner: string;
            /** Prefix */
            prefix: string;
            /** Read Only */
            read_only: boolean;
            /** Erase */
            erase: boolean;
            /** Export */
            export: boolean;
            /** Admin */
            admin: boolean;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Expires At */
            expires_at: string | null;
            /**
             * Last Used At
             * @description To the minute.
             */
            last_used_at: string | null;
            /**
             * Token
             * @description The secret. It cannot be had again.
             */
            token: string;
        };
        /**
         * TokenIn
         * @description What is left out is as the calling token has it, but for `admin`.
         */
        TokenIn: {
            /** Name */
            name: string;
            /** Prefix */
            prefix?: string | null;
            /**
             * Read Only
             * @default false
             */
            read_only?: boolean;
            /** Erase */
            erase?: boolean | null;
            /** Export */
            export?: boolean | null;
            /**
             * Admin
             * @default false
             */
            admin?: boolean;
            /** Expires At */
            expires_at?: string | null;
        };
        /**
         * Act
         * @enum {string}
         */
        Act: "erase" | "export" | "edit" | "retire" | "restore" | "setting" | "user" | "token";
        /** AuditListing */
        AuditListing: {
            /**
             * Cursor
             * @description The `next` of the page before.
             */
            cursor?: string | null;
            /**
             * Limit
             * @default 100
             */
            limit?: number;
            /**
             * Space
             * @description A space, or a prefix of spaces.
             * @default
             */
            space?: string;
            act?: components["schemas"]["Act"] | null;
            /**
             * User
             * @default
             */
            user?: string;
            /** Token */
            token?: number | null;
            /** Since */
            since?: string | null;
            /** Until */
            until?: string | null;
        };
        /** AuditEntryOut */
        AuditEntryOut: {
            /** Id */
            id: number;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * User
             * @description Who acted, or owns the token. Empty for the server's command line.
             */
            user: string;
            /** Token Id */
            token_id: number | null;
            /** Token Name */
            token_name: string;
            act: components["schemas"]["Act"];
            /**
             * Space
             * @description A space or a prefix. Empty for all spaces.
             */
            space: string;
            /** What */
            what: string;
        };
        /** AuditPage */
        AuditPage: {
            /** Items */
            items: components["schemas"]["AuditEntryOut"][];
            /** Next */
            next: string | null;
        };
        /** SettingsOut */
        SettingsOut: {
            /** Quotes */
            quotes: boolean;
            /** Daily Ceiling */
            daily_ceiling: number;
            /** Message Days */
            message_days: number;
        };
        /** SpaceStatus */
        SpaceStatus: {
            /** Name */
            name: string;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /**
             * Memories
             * @description Current memories, by kind.
             */
            memories: {
                [key: string]: number;
            };
            /** Conversations */
            conversations: number;
            /** Episodes */
            episodes: number;
            /** Pending */
            pending: number;
            /** Deferred */
            deferred: number;
            /**
             * Promoted Today
             * @description In bytes, of `settings.daily_ceiling`.
             */
            promoted_today: number;
            settings: components["schemas"]["SettingsOut"];
        };
        /** Status */
        Status: {
            /** Version */
            version: string;
            /**
             * Generated At
             * Format: date-time
             */
            generated_at: string;
            /**
             * Embedder
             * @description Null while search is by keyword only.
             */
            embedder: string | null;
            /** Model */
            model: string | null;
            /**
             * Notices
             * @description What is not as it should be. Empty when all is well.
             */
            notices: string[];
            /** Spaces */
            spaces: number;
            /** Pending */
            pending: number;
            /** Deferred */
            deferred: number;
            /** @description The space asked for, if it exists. */
            space: components["schemas"]["SpaceStatus"] | null;
        };
        /** SpaceOut */
        SpaceOut: {
            /** Name */
            name: string;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
        };
        /** SpacePage */
        SpacePage: {
            /** Items */
            items: components["schemas"]["SpaceOut"][];
            /** Next */
            next: string | null;
        };
        /**
         * SettingsIn
         * @description Null goes back to what is inherited.
         */
        SettingsIn: {
            /** Quotes */
            quotes?: boolean | null;
            /**
             * Daily Ceiling
             * @description In bytes.
             */
            daily_ceiling?: number | null;
            /**
             * Message Days
             * @description 0 keeps messages.
             */
            message_days?: number | null;
        };
        /** ErasedSpacesOut */
        ErasedSpacesOut: {
            /** Erased */
            erased: string;
            /** Spaces */
            spaces: string[];
        };
        /** Rehydrated */
        Rehydrated: {
            /** Messages */
            messages: {
                [key: string]: unknown;
            }[];
        };
        /** ErasedOut */
        ErasedOut: {
            /** Erased */
            erased: string;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    console_api_intake_capture_messages: {
        parameters: {
            query?: never;
            header?: {
                "Idempotency-Key"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CaptureIn"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CaptureOut"];
                };
            };
        };
    };
    console_api_intake_remember_note: {
        parameters: {
            query?: never;
            header?: {
                "Idempotency-Key"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RememberIn"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RememberOut"];
                };
            };
        };
    };
    console_api_intake_flush_space: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["FlushIn"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FlushOut"];
                };
            };
        };
    };
    console_api_recall_recall: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RecallBody"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RecallReply"];
                };
            };
        };
    };
    console_api_recall_receipt: {
        parameters: {
            query?: {
                trial?: boolean;
            };
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    console_api_recall_give_feedback: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["FeedbackBody"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FeedbackReply"];
                };
            };
        };
    };
    console_api_recall_receipt_why_not: {
        parameters: {
            query: {
                memory: number;
                trial?: boolean;
            };
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["WhyNotReply"];
                };
            };
        };
    };
    console_api_listings_list_receipts: {
        parameters: {
            query?: {
                /** @description The `next` of the page before. */
                cursor?: string | null;
                limit?: number;
                /** @description A space, or a prefix of spaces. */
                space?: string;
                lane?: string;
                conversation?: string;
                /** @description `empty` is any turn without memory. */
                outcome?: components["schemas"]["Outcome"] | "empty" | null;
                since?: string | null;
                until?: string | null;
                trial?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ReceiptPage"];
                };
            };
        };
    };
    console_api_recall_report_missed_turn: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["MissedTurnBody"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    console_api_recall_reset_context: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ResetBody"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    console_api_memories_list_memories: {
        parameters: {
            query: {
                space: string;
                kind?: ("note" | "fact" | "quote" | "episode")[];
                category?: string[];
                role?: string[];
                since?: string | null;
                until?: string | null;
                /** @description A JSON object of values that must all match. */
                metadata?: string;
                slot?: string;
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page"];
                };
            };
        };
    };
    console_api_memories_read_memory: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MemoryInFull"];
                };
            };
        };
    };
    console_api_memories_forget_memory: {
        parameters: {
            query?: {
                erase?: boolean;
            };
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MemoryOut"];
                };
            };
        };
    };
    console_api_memories_edit_memory: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Edit"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MemoryInFull"];
                };
            };
        };
    };
    console_api_memories_restore_memory: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MemoryInFull"];
                };
            };
        };
    };
    console_api_memories_forget: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Forgetting"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forgotten"];
                };
            };
        };
    };
    console_api_episodes_list_episodes: {
        parameters: {
            query: {
                space: string;
                since?: string | null;
                until?: string | null;
                limit?: number;
                offset?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EpisodePage"];
                };
            };
        };
    };
    console_api_episodes_read_around: {
        parameters: {
            query?: {
                /** @description Quotes on each side. */
                count?: number;
            };
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SurroundingsOut"];
                };
            };
        };
    };
    console_api_lanes_lanes: {
        parameters: {
            query?: {
                space?: string;
                days?: number;
                format?: "json" | "csv";
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LanesReply"];
                };
            };
        };
    };
    console_api_graph_graph: {
        parameters: {
            query: {
                space: string;
                query?: string;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["GraphReply"];
                };
            };
        };
    };
    console_api_extraction_summary: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SummaryReply"];
                };
            };
        };
    };
    console_api_extraction_extraction: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ExtractionReply"];
                };
            };
        };
    };
    console_api_exchange_import_batch: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["BatchIn"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BatchOut"];
                };
            };
        };
    };
    console_api_exchange_imported_lines: {
        parameters: {
            query: {
                space: string;
                path: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LinesOut"];
                };
            };
        };
    };
    console_api_exchange_list_imports: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImportsOut"];
                };
            };
        };
    };
    console_api_exchange_read_import: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                run: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImportOut"];
                };
            };
        };
    };
    console_api_exchange_undo_import: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                run: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ImportOut"];
                };
            };
        };
    };
    console_api_exchange_export_spaces: {
        parameters: {
            query?: {
                space?: string | null;
                subtree?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    console_api_watch_read_watch: {
        parameters: {
            query: {
                space: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    console_api_watch_add_questions: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewQuestions"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    console_api_watch_list_runs: {
        parameters: {
            query: {
                space: string;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    console_api_watch_run_watch: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewRun"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    console_api_watch_accept_baseline: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewBaseline"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    console_api_watch_read_brief: {
        parameters: {
            query?: {
                space?: string;
                day?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    console_api_tool_files_view_file: {
        parameters: {
            query: {
                space: string;
                path?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FileOut"];
                };
            };
        };
    };
    console_api_tool_files_change_file: {
        parameters: {
            query?: never;
            header?: {
                "Idempotency-Key"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["FileCommandIn"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FileChangedOut"];
                };
            };
        };
    };
    console_api_listings_list_conversations: {
        parameters: {
            query: {
                /** @description The `next` of the page before. */
                cursor?: string | null;
                limit?: number;
                space: string;
                lane?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ConversationPage"];
                };
            };
        };
    };
    console_api_tokens_list_tokens: {
        parameters: {
            query?: {
                /** @description The `next` of the page before. */
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TokenPage"];
                };
            };
        };
    };
    console_api_tokens_create_token: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TokenIn"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["NewToken"];
                };
            };
        };
    };
    console_api_tokens_revoke_token: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TokenOut"];
                };
            };
        };
    };
    console_api_tokens_read_audit_log: {
        parameters: {
            query?: {
                /** @description The `next` of the page before. */
                cursor?: string | null;
                limit?: number;
                /** @description A space, or a prefix of spaces. */
                space?: string;
                act?: components["schemas"]["Act"] | null;
                user?: string;
                token?: number | null;
                since?: string | null;
                until?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AuditPage"];
                };
            };
        };
    };
    console_api_spaces_status: {
        parameters: {
            query?: {
                space?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
        };
    };
    console_api_spaces_list_spaces: {
        parameters: {
            query?: {
                prefix?: string;
                cursor?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SpacePage"];
                };
            };
        };
    };
    console_api_spaces_erase_space: {
        parameters: {
            query?: {
                subtree?: boolean;
            };
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErasedSpacesOut"];
                };
            };
        };
    };
    console_api_spaces_configure_space: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SettingsIn"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SettingsOut"];
                };
            };
        };
    };
    console_api_spaces_messages: {
        parameters: {
            query: {
                space: string;
                budget?: number | null;
                format?: "anthropic" | "openai" | "openai-responses";
            };
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Rehydrated"];
                };
            };
        };
    };
    console_api_spaces_erase_conversation: {
        parameters: {
            query: {
                space: string;
            };
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ErasedOut"];
                };
            };
        };
    };
}
