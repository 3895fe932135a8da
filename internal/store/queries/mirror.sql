-- name: OutboxRows :many
SELECT * FROM outbox WHERE agent_id = ? ORDER BY number;

-- name: PutOutboxRow :exec
INSERT INTO outbox (agent_id, number, urgent, offered, doc) VALUES (?, ?, ?, ?, ?)
ON CONFLICT (agent_id, number) DO UPDATE SET urgent = excluded.urgent, offered = excluded.offered, doc = excluded.doc;

-- name: DeleteOutboxRow :exec
DELETE FROM outbox WHERE agent_id = ? AND number = ?;

-- name: OutboxSummaries :many
SELECT agent_id, CAST(max(urgent) AS INTEGER) AS urgent FROM outbox GROUP BY agent_id;

-- name: AgentKeepsSequence :one
SELECT count(*) = 0 FROM agents
WHERE id = ? AND (owner_host NOT IN ('local', '') OR json_extract(doc, '$.moving') IS NOT NULL);

-- name: AgentDocsOnHost :many
SELECT doc FROM agents WHERE owner_host = ? ORDER BY position;

-- name: RemoteAgentDocs :many
SELECT doc FROM agents WHERE owner_host NOT IN ('local', 'home', '') ORDER BY position;

-- name: SiteCursor :one
SELECT CAST(coalesce(max(cursor), 0) AS INTEGER) FROM site_cursors WHERE host = ? AND pod = ? AND log_id = ?;

-- name: PutSiteCursor :exec
INSERT INTO site_cursors (host, pod, log_id, cursor) VALUES (?, ?, ?, ?)
ON CONFLICT (host, pod) DO UPDATE SET log_id = excluded.log_id, cursor = excluded.cursor;

-- name: SiteViewDocs :many
SELECT doc FROM site_views WHERE agent_id = ? AND epoch = ?;

-- name: PutSiteView :exec
INSERT INTO site_views (agent_id, epoch, doc) VALUES (?, ?, ?)
ON CONFLICT (agent_id) DO UPDATE SET epoch = excluded.epoch, doc = excluded.doc;

-- name: WantFetch :exec
INSERT INTO site_fetches (agent_id, kind, name) VALUES (?, ?, ?)
ON CONFLICT (agent_id, kind, name) DO UPDATE SET version = version + 1;

-- name: FetchesOnHost :many
SELECT f.* FROM site_fetches f JOIN agents a ON a.id = f.agent_id WHERE a.owner_host = ? ORDER BY f.rowid;

-- name: DeleteFetch :exec
DELETE FROM site_fetches WHERE agent_id = ? AND kind = ? AND name = ? AND version = ?;

-- name: PutSiteLanding :exec
INSERT INTO site_landings (id, agent_id, doc) VALUES (?, ?, ?)
ON CONFLICT (id) DO UPDATE SET doc = excluded.doc WHERE agent_id = excluded.agent_id;

-- name: SiteLandingDocs :many
SELECT doc FROM site_landings ORDER BY rowid DESC LIMIT 250;
