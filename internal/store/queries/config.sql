-- name: AgentConfig :one
SELECT CAST(coalesce((SELECT doc FROM agent_config WHERE agent_id = ?), '{}') AS TEXT);

-- name: PutAgentConfig :exec
INSERT INTO agent_config (agent_id, doc) VALUES (?, ?) ON CONFLICT (agent_id) DO UPDATE SET doc = excluded.doc;
