-- +goose Up

-- How a root of an agent last stood with its remote and its pull request, so that it can be shown without the forge.
CREATE TABLE publications (
    agent_id TEXT NOT NULL REFERENCES agents (id),
    root     TEXT NOT NULL,
    doc      TEXT NOT NULL,
    PRIMARY KEY (agent_id, root)
);

-- What autopilot has handled for an agent, and what it still owes.
CREATE TABLE autopilots (
    agent_id TEXT PRIMARY KEY REFERENCES agents (id),
    doc      TEXT NOT NULL
);

CREATE INDEX items_artifacts ON items (agent_id, number) WHERE json_extract(doc, '$.kind') = 'artifact';
