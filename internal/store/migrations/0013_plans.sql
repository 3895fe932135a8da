-- +goose Up
-- An agent's latest plan. A daemon takes up the live ones when it starts.
CREATE TABLE plans (
    agent_id TEXT PRIMARY KEY REFERENCES agents (id),
    live     BOOLEAN NOT NULL,
    doc      TEXT NOT NULL
);
CREATE INDEX plans_live ON plans (agent_id) WHERE live;

-- The user has asked the agent for a plan, and it has not proposed one yet.
CREATE TABLE plan_requests (
    agent_id TEXT PRIMARY KEY REFERENCES agents (id),
    draft    BOOLEAN NOT NULL
);
