-- name: PutPublication :exec
INSERT INTO publications (agent_id, root, doc) VALUES (?, ?, ?)
ON CONFLICT (agent_id, root) DO UPDATE SET doc = excluded.doc;

-- name: Publications :many
SELECT root, doc FROM publications WHERE agent_id = ?;

-- name: PutAutopilot :exec
INSERT INTO autopilots (agent_id, doc) VALUES (?, ?)
ON CONFLICT (agent_id) DO UPDATE SET doc = excluded.doc;

-- name: AutopilotDoc :one
SELECT doc FROM autopilots WHERE agent_id = ?;
