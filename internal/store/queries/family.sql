-- name: AgentDocsUnder :many
SELECT a.doc FROM agents a
WHERE a.parent_id = sqlc.arg(id) OR a.parent_id IN (SELECT c.id FROM agents c WHERE c.parent_id = sqlc.arg(id))
ORDER BY a.position;

-- name: UsageDocsUnder :many
SELECT CAST(json_extract(a.doc, '$.usage') AS TEXT) FROM agents a
WHERE a.parent_id = sqlc.arg(id) OR a.parent_id IN (SELECT c.id FROM agents c WHERE c.parent_id = sqlc.arg(id))
ORDER BY a.position;

-- name: AgentDocsOverseeing :many
SELECT doc FROM agents WHERE archived = FALSE AND json_extract(doc, '$.overseeing') IS NOT NULL ORDER BY position;

-- name: AddNote :exec
INSERT INTO agent_notes (agent_id, text, standing) VALUES (?, ?, ?);

-- name: NotesOf :many
SELECT * FROM agent_notes WHERE agent_id = ? ORDER BY id;

-- name: MarkNotesTold :exec
UPDATE agent_notes SET told = TRUE WHERE agent_id = ? AND id <= ?;

-- name: DeleteToldNotes :exec
DELETE FROM agent_notes WHERE agent_id = ? AND told = TRUE AND standing = FALSE;
