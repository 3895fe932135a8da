-- +goose Up

CREATE INDEX agents_by_parent ON agents (parent_id);

-- What an agent's harness is told before its next prompt. Unlike a briefing, a note outlives a change of session.
CREATE TABLE agent_notes (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    agent_id TEXT NOT NULL REFERENCES agents (id) DEFERRABLE INITIALLY DEFERRED,
    text     TEXT NOT NULL,
    -- A standing note, such as a subagent's role, is kept, and told again to each fresh session.
    standing BOOLEAN NOT NULL,
    told     BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX agent_notes_by_agent ON agent_notes (agent_id);
