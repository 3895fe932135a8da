-- name: UpsertItem :exec
INSERT INTO items (agent_id, number, unsettled, doc, text) VALUES (?, ?, ?, ?, ?)
ON CONFLICT (agent_id, number) DO UPDATE SET
    unsettled = excluded.unsettled, doc = excluded.doc, text = excluded.text;

-- name: AppendItemText :exec
UPDATE items SET text = text || sqlc.arg(more) WHERE agent_id = sqlc.arg(agent_id) AND number = sqlc.arg(number);

-- name: LastItemNumber :one
SELECT CAST(coalesce(max(number), 0) AS INTEGER) FROM items WHERE agent_id = ?;

-- name: ItemRows :many
SELECT * FROM items
WHERE agent_id = sqlc.arg(agent_id) AND number >= sqlc.arg(first) AND number <= sqlc.arg(last)
ORDER BY number;

-- name: UnsettledItemRows :many
SELECT * FROM items WHERE agent_id = ? AND unsettled = TRUE ORDER BY number;

-- name: ArtifactItemRows :many
SELECT * FROM items WHERE agent_id = ? AND json_extract(doc, '$.kind') = 'artifact' ORDER BY number;
