-- +goose Up

-- What is remembered about each agent's configuration: what the user skipped, the limits in force, and what has been said.
CREATE TABLE agent_config (
    agent_id TEXT PRIMARY KEY REFERENCES agents (id),
    doc      TEXT NOT NULL
);
