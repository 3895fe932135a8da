-- name: UpsertLanding :exec
INSERT INTO landings (id, agent_id, pending, doc) VALUES (?, ?, ?, ?)
ON CONFLICT (id) DO UPDATE SET pending = excluded.pending, doc = excluded.doc;

-- name: PendingLandingDocs :many
SELECT doc FROM landings WHERE pending ORDER BY position;

-- name: RecentLandingDocs :many
SELECT doc FROM landings
WHERE pending OR position IN (SELECT ended.position FROM landings AS ended WHERE NOT ended.pending ORDER BY ended.position DESC LIMIT 50)
ORDER BY position;

-- name: LandingDocsInRange :many
SELECT doc FROM landings WHERE id >= sqlc.arg(low) AND id < sqlc.arg(high) ORDER BY id LIMIT 2;

-- name: LatestLandingDocs :many
SELECT doc FROM landings WHERE agent_id = ? ORDER BY position DESC LIMIT 1;
