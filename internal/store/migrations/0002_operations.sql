-- +goose Up

CREATE TABLE operations (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id       TEXT NOT NULL UNIQUE,
    state    TEXT NOT NULL,
    doc      TEXT NOT NULL,
    -- Every step with its before and after, as JSON. Recovery and undo need only this, whatever the kind.
    intent   TEXT NOT NULL
);
CREATE INDEX operations_by_state ON operations (state, position);

-- What an agent's next apply is measured from. Without a row, it is the checkout's base commit.
CREATE TABLE apply_bases (
    agent_id TEXT NOT NULL,
    root     TEXT NOT NULL,
    doc      TEXT NOT NULL,
    PRIMARY KEY (agent_id, root)
);
