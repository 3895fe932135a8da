-- name: InsertOperation :exec
INSERT INTO operations (id, state, doc, intent) VALUES (?, ?, ?, ?);

-- name: UpdateOperation :exec
UPDATE operations SET state = ?, doc = ? WHERE id = ?;

-- name: OperationRow :one
SELECT position, doc, intent FROM operations WHERE id = ?;

-- name: OperationIDsInRange :many
SELECT id FROM operations WHERE id >= sqlc.arg(low) AND id < sqlc.arg(high) ORDER BY id LIMIT 2;

-- name: OperationIDsByState :many
SELECT id FROM operations WHERE state = ? ORDER BY position DESC LIMIT ?;

-- name: LatestRequestedOperationIDs :many
SELECT id FROM operations WHERE state = 'done' AND json_extract(doc, '$.automatic') IS NULL ORDER BY position DESC LIMIT 1;

-- name: OperationDocs :many
SELECT doc FROM operations WHERE position < ? AND NOT unlisted ORDER BY position DESC LIMIT ?;

-- name: UnexpiredOperationDocs :many
SELECT doc FROM operations WHERE state != 'open' AND json_extract(doc, '$.expired') IS NULL ORDER BY position;

-- name: HideOperation :exec
UPDATE operations SET unlisted = TRUE WHERE id = ?;

-- name: ListOperation :exec
UPDATE operations SET unlisted = FALSE WHERE id = ?;

-- name: DeleteOperation :exec
DELETE FROM operations WHERE id = ?;

-- name: LastListedOperation :one
SELECT CAST(COALESCE(MAX(position), 0) AS INTEGER) FROM operations WHERE NOT unlisted;

-- name: OperationIDsAfter :many
SELECT id FROM operations WHERE position > ? AND NOT unlisted ORDER BY position DESC;

-- name: ApplyBaseDoc :one
SELECT doc FROM apply_bases WHERE agent_id = ? AND root = ?;

-- name: UpsertApplyBase :exec
INSERT INTO apply_bases (agent_id, root, doc) VALUES (?, ?, ?)
ON CONFLICT (agent_id, root) DO UPDATE SET doc = excluded.doc;
