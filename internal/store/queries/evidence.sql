-- name: ToolCallDocs :many
SELECT CAST(json_remove(doc, '$.tool.output', '$.tool.edits', '$.tool.input') AS TEXT) FROM items
WHERE agent_id = ? AND json_extract(doc, '$.kind') IN ('tool', 'approval')
ORDER BY number;

-- name: LastMessageRows :many
SELECT CAST(json_extract(doc, '$.turn') AS INTEGER) AS turn, CAST(max(number) AS INTEGER) AS number, text FROM items
WHERE agent_id = ? AND json_extract(doc, '$.kind') = 'message' AND trim(text, char(32, 9, 10, 13)) != ''
GROUP BY turn
ORDER BY turn DESC
LIMIT ?;
