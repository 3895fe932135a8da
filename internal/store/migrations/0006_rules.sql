-- +goose Up

-- The user's standing answers to agents' requests.
CREATE TABLE rules (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id       TEXT NOT NULL UNIQUE,
    -- Empty for a rule that is for every workspace.
    workspace_id TEXT NOT NULL,
    doc      TEXT NOT NULL
);
CREATE INDEX rules_by_workspace ON rules (workspace_id);
