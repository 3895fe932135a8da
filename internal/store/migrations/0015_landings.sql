-- +goose Up

-- The landing queue, in order, and the landings that have left it.
CREATE TABLE landings (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id       TEXT NOT NULL UNIQUE,
    agent_id TEXT NOT NULL REFERENCES agents (id),
    pending  BOOLEAN NOT NULL,
    doc      TEXT NOT NULL
);
CREATE INDEX landings_by_agent ON landings (agent_id, position);
CREATE INDEX landings_by_pending ON landings (pending, position);
