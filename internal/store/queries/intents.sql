-- name: UpsertIntent :exec
INSERT INTO intents (kind, id, doc) VALUES (?, ?, ?)
ON CONFLICT (kind, id) DO UPDATE SET doc = excluded.doc;

-- name: DeleteIntent :exec
DELETE FROM intents WHERE kind = ? AND id = ?;

-- name: IntentRows :many
SELECT id, doc FROM intents WHERE kind = ? ORDER BY rowid;
