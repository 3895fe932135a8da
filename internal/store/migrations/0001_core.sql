-- +goose Up

-- A "doc" column holds the API's JSON for the row. The columns beside it are
-- what queries need, and what the API does not show.

CREATE TABLE workspaces (
    id      TEXT PRIMARY KEY,
    roots   TEXT NOT NULL UNIQUE,
    -- A removed workspace keeps its ID, so adding it again reunites it with its agents.
    removed BOOLEAN NOT NULL DEFAULT FALSE,
    -- What the user trusted, which may no longer be what is at the roots.
    trusted_identity TEXT NOT NULL DEFAULT '',
    doc     TEXT NOT NULL
);

CREATE TABLE agents (
    position     INTEGER PRIMARY KEY AUTOINCREMENT,
    id           TEXT NOT NULL UNIQUE,
    parent_id    TEXT REFERENCES agents (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    -- Only the owner host's daemon may run the agent, and only in the current epoch.
    owner_host   TEXT NOT NULL,
    epoch        INTEGER NOT NULL,
    in_turn      BOOLEAN NOT NULL,
    archived     BOOLEAN NOT NULL,
    -- The harness's own name for the conversation.
    session_id   TEXT NOT NULL DEFAULT '',
    doc          TEXT NOT NULL
);
CREATE INDEX agents_by_archived ON agents (archived, position);
CREATE INDEX agents_by_workspace ON agents (workspace_id);
CREATE INDEX agents_in_turn ON agents (in_turn);

-- The whole text of queued messages. Their order is in the agent's doc.
CREATE TABLE messages (
    id       TEXT PRIMARY KEY,
    agent_id TEXT NOT NULL REFERENCES agents (id),
    text     TEXT NOT NULL
);

CREATE TABLE turns (
    agent_id TEXT NOT NULL REFERENCES agents (id),
    number   INTEGER NOT NULL,
    doc      TEXT NOT NULL,
    PRIMARY KEY (agent_id, number)
);

CREATE TABLE items (
    agent_id  TEXT NOT NULL REFERENCES agents (id),
    number    INTEGER NOT NULL,
    -- A running tool call or an unanswered approval.
    unsettled BOOLEAN NOT NULL,
    doc       TEXT NOT NULL,
    -- Kept out of doc so that a streaming reply can be appended to.
    text      TEXT NOT NULL,
    PRIMARY KEY (agent_id, number)
);
CREATE INDEX items_unsettled ON items (agent_id, unsettled, number);

-- Events are served as they were stored, so kinds that this build does not know pass through.
CREATE TABLE events (
    cursor   INTEGER PRIMARY KEY,
    agent_id TEXT,
    seq      INTEGER,
    doc      TEXT NOT NULL
);
CREATE UNIQUE INDEX events_by_seq ON events (agent_id, seq);
CREATE INDEX events_by_agent ON events (agent_id, cursor);

-- Work in git that is under way, such as a commit. The next start settles what a crash leaves here.
CREATE TABLE intents (
    kind TEXT NOT NULL,
    id   TEXT NOT NULL,
    doc  TEXT NOT NULL,
    PRIMARY KEY (kind, id)
);

CREATE TABLE tokens (
    sha256     TEXT PRIMARY KEY,
    scope      TEXT NOT NULL,
    created_at INTEGER NOT NULL
);

-- The first answer to each idempotency key.
CREATE TABLE replies (
    idempotency_key TEXT PRIMARY KEY,
    request_sha256  TEXT NOT NULL,
    status          INTEGER NOT NULL,
    body            BLOB NOT NULL,
    created_at      INTEGER NOT NULL
);
CREATE INDEX replies_by_age ON replies (created_at);
