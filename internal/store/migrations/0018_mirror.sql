-- +goose Up
-- What waits to be given to an agent that is on another host, or between two. Its number is the agent's receipt for it.
CREATE TABLE outbox (
    agent_id TEXT    NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    number   INTEGER NOT NULL,
    -- It is worth connecting for, and waking a pod.
    urgent   BOOLEAN NOT NULL,
    -- It has been sent, so it may have arrived, and can no longer be changed.
    offered  BOOLEAN NOT NULL DEFAULT FALSE,
    doc      TEXT    NOT NULL,
    PRIMARY KEY (agent_id, number)
);

-- How far another daemon's event log has been read. log_id tells a new database there from the old one.
CREATE TABLE site_cursors (
    host   TEXT    NOT NULL,
    pod    TEXT    NOT NULL,
    log_id TEXT    NOT NULL,
    cursor INTEGER NOT NULL,
    PRIMARY KEY (host, pod)
);

-- What an agent's own daemon last said of the fields that differ here.
CREATE TABLE site_views (
    agent_id TEXT PRIMARY KEY REFERENCES agents (id) ON DELETE CASCADE,
    epoch    INTEGER NOT NULL,
    doc      TEXT    NOT NULL
);

-- What events have named, and has yet to be fetched so that it can be read offline.
CREATE TABLE site_fetches (
    agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    kind     TEXT NOT NULL,
    name     TEXT NOT NULL,
    -- Rises when it is named again, so that a fetch which began earlier does not count.
    version  INTEGER NOT NULL DEFAULT 1,
    PRIMARY KEY (agent_id, kind, name)
);

-- The landings of workspaces on other hosts, whose own queues run them.
CREATE TABLE site_landings (
    id       TEXT PRIMARY KEY,
    agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    doc      TEXT NOT NULL
);

CREATE INDEX agents_by_host ON agents (owner_host);
