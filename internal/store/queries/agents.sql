-- name: UpsertAgent :exec
INSERT INTO agents (id, parent_id, workspace_id, owner_host, epoch, in_turn, archived, promoted, doc)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (id) DO UPDATE SET
    owner_host = excluded.owner_host, epoch = excluded.epoch, in_turn = excluded.in_turn,
    archived = excluded.archived, promoted = excluded.promoted, doc = excluded.doc;

-- name: AgentDocsInRange :many
SELECT doc FROM agents WHERE id >= sqlc.arg(low) AND id < sqlc.arg(high) ORDER BY id LIMIT 2;

-- name: AgentPosition :one
SELECT position FROM agents WHERE id = ?;

-- name: AgentDocs :many
SELECT doc FROM agents WHERE position < ? ORDER BY position DESC LIMIT ?;

-- name: AgentDocsByArchived :many
SELECT doc FROM agents WHERE archived = ? AND position < ? ORDER BY position DESC LIMIT ?;

-- name: AgentDocsInTurn :many
SELECT doc FROM agents WHERE in_turn = TRUE ORDER BY position;

-- name: AgentDocsPromoted :many
SELECT doc FROM agents WHERE promoted = TRUE AND owner_host IN ('local', '') ORDER BY position;

-- name: AgentDocsUnfinished :many
SELECT doc FROM agents
WHERE archived = FALSE AND (json_extract(doc, '$.pause') IS NOT NULL OR json_extract(doc, '$.status') = 'interrupted')
ORDER BY position;

-- name: Session :one
SELECT session_id, session_dir, briefing FROM agents WHERE id = ?;

-- name: SetSession :exec
UPDATE agents SET session_id = ?, session_dir = ? WHERE id = ?;

-- name: AddBriefing :exec
UPDATE agents SET briefing = briefing || sqlc.arg(more) WHERE id = sqlc.arg(id);

-- name: ClearBriefing :exec
UPDATE agents SET briefing = '' WHERE id = ?;

-- name: UpsertMessage :exec
INSERT INTO messages (id, agent_id, text) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET text = excluded.text;

-- name: MessageText :one
SELECT text FROM messages WHERE id = ?;

-- name: DeleteMessage :exec
DELETE FROM messages WHERE id = ?;

-- name: UpsertTurn :exec
INSERT INTO turns (agent_id, number, doc) VALUES (?, ?, ?)
ON CONFLICT (agent_id, number) DO UPDATE SET doc = excluded.doc;

-- name: TurnDocs :many
SELECT doc FROM turns WHERE agent_id = ? ORDER BY number;

-- name: LastTurnDoc :one
SELECT doc FROM turns WHERE agent_id = ? ORDER BY number DESC LIMIT 1;
