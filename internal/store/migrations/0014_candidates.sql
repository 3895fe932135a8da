-- +goose Up

-- The agents of each best-of-N.
CREATE TABLE candidates (
    group_id TEXT    NOT NULL,
    number   INTEGER NOT NULL,
    agent_id TEXT    NOT NULL UNIQUE REFERENCES agents (id),
    PRIMARY KEY (group_id, number)
);
