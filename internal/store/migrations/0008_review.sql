-- +goose Up

-- The user's comments on an agent's changes. The doc also says which version of the file each was written on.
CREATE TABLE comments (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    id       TEXT NOT NULL UNIQUE,
    agent_id TEXT NOT NULL REFERENCES agents (id),
    doc      TEXT NOT NULL
);
CREATE INDEX comments_by_agent ON comments (agent_id, position);

-- A mark is for one version of a file's diff, so it lapses when either side changes.
CREATE TABLE viewed_files (
    agent_id TEXT NOT NULL REFERENCES agents (id),
    root     TEXT NOT NULL,
    path     TEXT NOT NULL,
    old_blob TEXT NOT NULL,
    new_blob TEXT NOT NULL,
    new_mode TEXT NOT NULL,
    PRIMARY KEY (agent_id, root, path, old_blob, new_blob, new_mode)
);
