-- name: UpsertWorkspace :exec
INSERT INTO workspaces (id, roots, removed, doc) VALUES (?, ?, ?, ?)
ON CONFLICT (id) DO UPDATE SET removed = excluded.removed, doc = excluded.doc;

-- name: WorkspaceDocs :many
SELECT doc FROM workspaces WHERE NOT removed ORDER BY rowid;

-- name: WorkspaceDoc :one
SELECT doc FROM workspaces WHERE id = ?;

-- name: WorkspaceIDByRoots :one
SELECT id FROM workspaces WHERE roots = ?;

-- name: CountUnarchivedAgents :one
SELECT count(*) FROM agents WHERE workspace_id = ? AND NOT archived;

-- name: TrustedIdentity :one
SELECT trusted_identity FROM workspaces WHERE id = ?;

-- name: SetTrustedIdentity :exec
UPDATE workspaces SET trusted_identity = ? WHERE id = ?;
