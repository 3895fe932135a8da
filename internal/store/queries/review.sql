-- name: UpsertComment :exec
INSERT INTO comments (id, agent_id, doc) VALUES (?, ?, ?)
ON CONFLICT (id) DO UPDATE SET doc = excluded.doc;

-- name: DeleteComment :exec
DELETE FROM comments WHERE id = ?;

-- name: CommentDocs :many
SELECT doc FROM comments WHERE agent_id = ? ORDER BY position;

-- name: InsertViewedFile :exec
INSERT INTO viewed_files (agent_id, root, path, old_blob, new_blob, new_mode) VALUES (?, ?, ?, ?, ?, ?)
ON CONFLICT DO NOTHING;

-- name: DeleteViewedFile :exec
DELETE FROM viewed_files WHERE agent_id = ? AND root = ? AND path = ? AND old_blob = ? AND new_blob = ? AND new_mode = ?;

-- name: ViewedFileRows :many
SELECT root, path, old_blob, new_blob, new_mode FROM viewed_files WHERE agent_id = ?;

-- name: TurnPromptRows :many
SELECT CAST(json_extract(doc, '$.turn') AS INTEGER) AS turn, CAST(substr(text, 1, 200) AS TEXT) AS preview FROM items
WHERE agent_id = ? AND json_extract(doc, '$.kind') = 'prompt' AND json_extract(doc, '$.steered') IS NULL
ORDER BY number;
