-- name: ApprovedChecks :many
SELECT root, doc FROM approved_checks WHERE identity = ?;

-- name: ApproveChecks :exec
INSERT INTO approved_checks (identity, root, doc) VALUES (?, ?, ?) ON CONFLICT (identity, root) DO UPDATE SET doc = excluded.doc;

-- name: IdentitiesWithChecks :many
SELECT DISTINCT identity FROM approved_checks;

-- name: ForgetChecksOf :exec
DELETE FROM approved_checks WHERE identity = ?;

-- name: CheckedTurn :one
SELECT CAST(coalesce(max(turn), 0) AS INTEGER) FROM checked_turns WHERE agent_id = ?;

-- name: SetCheckedTurn :exec
INSERT INTO checked_turns (agent_id, turn) VALUES (?, ?) ON CONFLICT (agent_id) DO UPDATE SET turn = excluded.turn;
