-- +goose Up

-- The moves between hosts that this daemon runs. A row goes once both ends have settled it.
CREATE TABLE moves (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id       TEXT NOT NULL UNIQUE,
    doc      TEXT NOT NULL
);

-- This daemon's part in the moves that another runs. A row stays, so that a late or repeated request gets the same answer.
CREATE TABLE guest_moves (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id       TEXT NOT NULL UNIQUE,
    agent_id TEXT NOT NULL,
    settled  BOOLEAN NOT NULL,
    doc      TEXT NOT NULL
);
CREATE INDEX guest_moves_by_agent ON guest_moves (agent_id, position);

-- What an agent on another host had here, and has again when it comes back.
CREATE TABLE departures (
    agent_id TEXT PRIMARY KEY REFERENCES agents (id) ON DELETE CASCADE,
    doc      TEXT NOT NULL
);
