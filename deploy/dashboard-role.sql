-- A role for dashboards. It sees the counts of turns, but no query and no memory.
-- It cannot sign in until it is given a password: \password dashboards
CREATE ROLE dashboards LOGIN;
ALTER ROLE dashboards SET default_transaction_read_only = on;
ALTER ROLE dashboards SET statement_timeout = '30s';
GRANT SELECT (id, space, lane, conversation, profile, outcome, memory_chars, memory_count, semantic, duration_ms,
    created_at)
    ON turn_receipts TO dashboards;
