-- name: InsertCandidate :exec
INSERT INTO candidates (group_id, number, agent_id) VALUES (?, ?, ?);

-- name: CandidateIDs :many
SELECT agent_id FROM candidates WHERE group_id = ? ORDER BY number;

-- name: LatestPickID :one
SELECT CAST(coalesce(max(id), '') AS TEXT) FROM (
    SELECT id FROM operations
    WHERE state = 'done' AND json_extract(doc, '$.kind') = 'pick' AND json_extract(doc, '$.agent') = CAST(sqlc.arg(agent_id) AS TEXT)
    ORDER BY position DESC
    LIMIT 1
) AS latest;
