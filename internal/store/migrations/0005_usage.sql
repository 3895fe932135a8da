-- +goose Up

-- What each agent spent on each day of the daemon's clock. cost_usd is NULL until a cost is reported.
CREATE TABLE usage (
    day              TEXT NOT NULL,
    agent_id         TEXT NOT NULL REFERENCES agents (id) DEFERRABLE INITIALLY DEFERRED,
    cost_usd         REAL,
    input_tokens     INTEGER NOT NULL,
    output_tokens    INTEGER NOT NULL,
    turns            INTEGER NOT NULL,
    seconds          REAL NOT NULL,
    unpriced_tokens  INTEGER NOT NULL,
    unpriced_seconds REAL NOT NULL,
    PRIMARY KEY (day, agent_id)
);
