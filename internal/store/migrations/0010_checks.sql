-- +goose Up

-- The copy of a root's checks that the user approved, for the repository that they trusted. Only this copy is run.
CREATE TABLE approved_checks (
    identity TEXT NOT NULL,
    root     TEXT NOT NULL,
    doc      TEXT NOT NULL,
    PRIMARY KEY (identity, root)
);

-- The last of each agent's turns whose changes have been given to the checks.
CREATE TABLE checked_turns (
    agent_id TEXT PRIMARY KEY REFERENCES agents (id),
    turn     INTEGER NOT NULL
);
INSERT INTO checked_turns (agent_id, turn) SELECT id, coalesce(json_extract(doc, '$.turns'), 0) FROM agents;
