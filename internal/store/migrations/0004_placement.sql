-- +goose Up

-- The folder that the harness's session was last used in. Few harnesses can carry one on in another.
ALTER TABLE agents ADD COLUMN session_dir TEXT NOT NULL DEFAULT '';
-- What the harness must be told before its next prompt, such as that its files were rewound.
ALTER TABLE agents ADD COLUMN briefing TEXT NOT NULL DEFAULT '';
ALTER TABLE agents ADD COLUMN promoted BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX agents_promoted ON agents (promoted);
