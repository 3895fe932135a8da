-- +goose Up

-- Where a subagent's results stand with its parent.
CREATE TABLE subagent_reports (
    agent_id TEXT PRIMARY KEY REFERENCES agents (id),
    -- The latest turn that has been written up.
    turn     INTEGER NOT NULL DEFAULT 0,
    report   TEXT NOT NULL DEFAULT '',
    untold   BOOLEAN NOT NULL DEFAULT FALSE,
    -- The parent itself asked for the work under way; and for the work in the report, which may therefore start a turn of the parent's.
    awaited  BOOLEAN NOT NULL DEFAULT FALSE,
    wakes    BOOLEAN NOT NULL DEFAULT FALSE,
    -- How many times in a row a hook has sent it back to work.
    loops    INTEGER NOT NULL DEFAULT 0,
    -- How many messages other agents have sent it.
    messages INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE task_lists (
    agent_id TEXT PRIMARY KEY REFERENCES agents (id),
    last_id  INTEGER NOT NULL,
    doc      TEXT NOT NULL
);
