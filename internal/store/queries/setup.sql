-- name: ApproveCommands :exec
INSERT INTO approved_commands (identity, digest)
SELECT trusted_identity, sqlc.arg(digest) FROM workspaces WHERE id = sqlc.arg(workspace_id) AND trusted_identity != ''
ON CONFLICT DO NOTHING;

-- name: CountCommandApprovals :one
SELECT count(*) FROM approved_commands JOIN workspaces ON trusted_identity = identity
WHERE workspaces.id = sqlc.arg(workspace_id) AND digest = sqlc.arg(digest);

-- name: ForgetCommandApprovals :exec
DELETE FROM approved_commands WHERE identity NOT IN (SELECT trusted_identity FROM workspaces WHERE NOT removed);

-- name: ReservedPorts :many
SELECT port FROM ports ORDER BY port;

-- name: ReservePort :exec
INSERT INTO ports (port, agent_id) VALUES (?, ?);
