-- name: CopyDoc :one
SELECT doc FROM copies WHERE agent_id = ?;

-- name: UpsertCopy :exec
INSERT INTO copies (agent_id, doc) VALUES (?, ?)
ON CONFLICT (agent_id) DO UPDATE SET doc = excluded.doc;

-- name: AgentDocsAwayOrMoving :many
SELECT doc FROM agents WHERE owner_host != 'local' OR json_extract(doc, '$.moving') IS NOT NULL ORDER BY id;
