-- name: DatabaseID :one
SELECT id FROM database_identity;

-- name: KnownSites :many
SELECT * FROM sites;

-- name: UpsertSite :exec
INSERT INTO sites (host, pod, asleep, platform, version) VALUES (?, ?, ?, ?, ?)
ON CONFLICT (host, pod) DO UPDATE SET asleep = excluded.asleep, platform = excluded.platform, version = excluded.version;

-- name: DeleteSite :exec
DELETE FROM sites WHERE host = ? AND pod = ?;
