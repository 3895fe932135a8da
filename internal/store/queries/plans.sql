-- name: UpsertPlan :exec
INSERT INTO plans (agent_id, live, doc) VALUES (?, ?, ?)
ON CONFLICT (agent_id) DO UPDATE SET live = excluded.live, doc = excluded.doc;

-- name: PlanDoc :one
SELECT doc FROM plans WHERE agent_id = ?;

-- name: LivePlanAgents :many
SELECT agent_id FROM plans WHERE live;

-- name: DeletePlan :exec
DELETE FROM plans WHERE agent_id = ?;

-- name: UpsertPlanRequest :exec
INSERT INTO plan_requests (agent_id, draft) VALUES (?, ?)
ON CONFLICT (agent_id) DO UPDATE SET draft = excluded.draft;

-- name: PlanRequestIsForDraft :one
SELECT draft FROM plan_requests WHERE agent_id = ?;

-- name: DeletePlanRequest :exec
DELETE FROM plan_requests WHERE agent_id = ?;
