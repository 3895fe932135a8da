-- name: InsertRule :exec
INSERT INTO rules (id, workspace_id, doc) VALUES (?, ?, ?);

-- name: DeleteRule :exec
DELETE FROM rules WHERE id = ?;

-- name: RuleDocs :many
SELECT doc FROM rules ORDER BY position;

-- name: RuleDocsFor :many
SELECT doc FROM rules WHERE workspace_id = '' OR workspace_id = ? ORDER BY position;
