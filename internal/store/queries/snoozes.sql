-- name: AgentDocsSnoozed :many
SELECT doc FROM agents WHERE archived = FALSE AND json_extract(doc, '$.snoozedUntil') IS NOT NULL ORDER BY position;
