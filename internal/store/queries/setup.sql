-- name: ApproveCommands :exec
INSERT INTO approved_commands (identity, digest) VALUES (?, ?) ON CONFLICT DO NOTHING;

-- name: ApprovedDigests :many
SELECT digest FROM approved_commands WHERE identity = ?;

-- name: ApprovingIdentities :many
SELECT DISTINCT identity FROM approved_commands;

-- name: ForgetApprovalsOf :exec
DELETE FROM approved_commands WHERE identity = ?;

-- name: ReservedPorts :many
SELECT port FROM ports ORDER BY port;

-- name: AgentPorts :many
SELECT port FROM ports WHERE agent_id = ?;

-- name: DiscardedAgentsPorts :many
SELECT port FROM ports JOIN agents ON agents.id = ports.agent_id
WHERE json_extract(doc, '$.discarded') IS NOT NULL ORDER BY position;

-- name: ReservePort :exec
INSERT INTO ports (port, agent_id) VALUES (?, ?) ON CONFLICT (port) DO UPDATE SET agent_id = excluded.agent_id;
