-- name: UpsertMove :exec
INSERT INTO moves (id, doc) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET doc = excluded.doc;

-- name: DeleteMove :exec
DELETE FROM moves WHERE id = ?;

-- name: MoveDocs :many
SELECT doc FROM moves ORDER BY position;

-- name: UpsertGuestMove :exec
INSERT INTO guest_moves (id, agent_id, settled, doc) VALUES (?, ?, ?, ?)
ON CONFLICT (id) DO UPDATE SET settled = excluded.settled, doc = excluded.doc;

-- name: GuestMoveDocs :many
SELECT doc FROM guest_moves WHERE agent_id = ? ORDER BY position DESC;

-- name: UnsettledGuestMoveDocs :many
SELECT doc FROM guest_moves WHERE settled = FALSE ORDER BY position;

-- name: UpsertDeparture :exec
INSERT INTO departures (agent_id, doc) VALUES (?, ?) ON CONFLICT (agent_id) DO UPDATE SET doc = excluded.doc;

-- name: DepartureDocs :many
SELECT doc FROM departures WHERE agent_id = ?;

-- name: DeleteDeparture :exec
DELETE FROM departures WHERE agent_id = ?;

-- name: SetParent :exec
UPDATE agents SET parent_id = ? WHERE id = ?;
