-- +goose Up

-- Commands that the user approved, by the digest of their text, for the repository that they trusted.
CREATE TABLE approved_commands (
    identity TEXT NOT NULL,
    digest   TEXT NOT NULL,
    PRIMARY KEY (identity, digest)
);

-- The first of each worktree's ten ports. A row is written just before its agent's.
CREATE TABLE ports (
    port     INTEGER PRIMARY KEY,
    agent_id TEXT NOT NULL REFERENCES agents (id) DEFERRABLE INITIALLY DEFERRED
);
