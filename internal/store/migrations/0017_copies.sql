-- +goose Up

-- How the copy of an agent on another host stands against the files there.
CREATE TABLE copies (
    agent_id TEXT PRIMARY KEY REFERENCES agents (id) ON DELETE CASCADE,
    doc      TEXT NOT NULL
);

-- An operation that only keeps a copy in step is recorded for as long as it runs, and is never shown.
ALTER TABLE operations ADD COLUMN unlisted BOOLEAN NOT NULL DEFAULT FALSE;
