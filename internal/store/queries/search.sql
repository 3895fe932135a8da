-- name: EntriesToIndex :many
SELECT e.* FROM search_entries e
JOIN agents a ON a.id = e.agent_id
JOIN items i ON i.agent_id = e.agent_id AND i.number = e.number
WHERE e.unindexed > 0 AND (a.in_turn = FALSE OR (i.unsettled = FALSE
    AND EXISTS (SELECT 1 FROM items later WHERE later.agent_id = e.agent_id AND later.number > e.number)))
ORDER BY e.id LIMIT ?;

-- name: MarkIndexed :exec
UPDATE search_entries SET unindexed = 0 WHERE id = ? AND unindexed = ?;

-- name: AgentTitles :many
SELECT id, CAST(json_extract(doc, '$.title') AS TEXT) AS title, position FROM agents WHERE position < ? ORDER BY position DESC;
