-- name: HostResidents :many
SELECT owner_host, CAST(coalesce(json_extract(doc, '$.remote.pod'), '') AS TEXT) AS pod, workspace_id, count(*) AS agents
FROM agents WHERE owner_host != 'local' AND json_extract(doc, '$.discarded') IS NULL
GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;
