-- name: InsertEvent :exec
INSERT INTO events (cursor, agent_id, seq, doc) VALUES (?, ?, ?, ?);

-- name: LastCursor :one
SELECT CAST(coalesce(max(cursor), 0) AS INTEGER) FROM events;

-- name: LastSeq :one
SELECT CAST(coalesce(max(seq), 0) AS INTEGER) FROM events WHERE agent_id = ?;

-- name: EventRows :many
SELECT * FROM events WHERE cursor > ? ORDER BY cursor LIMIT ?;

-- name: AgentEventRows :many
SELECT * FROM events WHERE agent_id = ? AND cursor > ? ORDER BY cursor LIMIT ?;
