-- name: AgentDocsWithCheckouts :many
SELECT doc FROM agents WHERE json_extract(doc, '$.discarded') IS NULL ORDER BY position;
