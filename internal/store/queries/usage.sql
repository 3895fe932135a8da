-- name: UpsertUsage :exec
INSERT INTO usage (day, agent_id, cost_usd, input_tokens, output_tokens, turns, seconds, unpriced_tokens, unpriced_seconds)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (day, agent_id) DO UPDATE SET
    cost_usd = COALESCE(cost_usd + excluded.cost_usd, cost_usd, excluded.cost_usd),
    input_tokens = input_tokens + excluded.input_tokens, output_tokens = output_tokens + excluded.output_tokens,
    turns = turns + excluded.turns, seconds = seconds + excluded.seconds,
    unpriced_tokens = unpriced_tokens + excluded.unpriced_tokens, unpriced_seconds = unpriced_seconds + excluded.unpriced_seconds;

-- name: UsageRows :many
SELECT * FROM usage WHERE day >= sqlc.arg(first) AND day <= sqlc.arg(last) ORDER BY day DESC, cost_usd DESC, input_tokens DESC;
