-- name: InsertTreeRequest :exec
INSERT INTO tree_requests (id, doc) VALUES (?, ?);

-- name: TreeRequests :many
SELECT doc FROM tree_requests ORDER BY position LIMIT ?;

-- name: DeleteTreeRequest :exec
DELETE FROM tree_requests WHERE id = ?;

-- name: MarkTreeRequestDone :exec
INSERT INTO tree_requests_done (site, id) VALUES (?, ?) ON CONFLICT DO NOTHING;

-- name: TreeRequestIsDone :one
SELECT COUNT(*) FROM tree_requests_done WHERE site = ? AND id = ?;

-- name: ForgetTreeRequestsDone :exec
DELETE FROM tree_requests_done WHERE site = ?;

-- name: SpreadAgentIDs :many
SELECT id FROM agents
WHERE archived = FALSE AND (json_extract(doc, '$.remote') IS NOT NULL OR json_extract(doc, '$.subagent.host') IS NOT NULL)
ORDER BY position;

-- name: AgentDocsWithSharesUnder :many
SELECT a.doc FROM agents a
WHERE a.owner_host != 'local' AND json_extract(a.doc, '$.terms.shares') IS NOT NULL
    AND (a.parent_id = sqlc.arg(id) OR a.parent_id IN (SELECT c.id FROM agents c WHERE c.parent_id = sqlc.arg(id)))
ORDER BY a.position;
