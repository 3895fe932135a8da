-- name: SubagentReport :one
SELECT * FROM subagent_reports WHERE agent_id = ?;

-- name: UpsertSubagentReport :exec
INSERT INTO subagent_reports (agent_id, turn, report, untold, awaited, wakes, loops, messages) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (agent_id) DO UPDATE SET
    turn = excluded.turn, report = excluded.report, untold = excluded.untold,
    awaited = excluded.awaited, wakes = excluded.wakes, loops = excluded.loops, messages = excluded.messages;

-- name: UnarchivedParentIDs :many
SELECT id FROM agents WHERE archived = FALSE AND id IN (SELECT parent_id FROM agents) ORDER BY position;

-- name: TaskListRow :one
SELECT last_id, doc FROM task_lists WHERE agent_id = ?;

-- name: UpsertTaskList :exec
INSERT INTO task_lists (agent_id, last_id, doc) VALUES (?, ?, ?)
ON CONFLICT (agent_id) DO UPDATE SET last_id = excluded.last_id, doc = excluded.doc;
