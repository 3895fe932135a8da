-- name: InsertCandidate :exec
INSERT INTO candidates (group_id, number, agent_id) VALUES (?, ?, ?);

-- name: CandidateIDs :many
SELECT agent_id FROM candidates WHERE group_id = ? ORDER BY number;
