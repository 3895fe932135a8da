-- name: InsertToken :exec
INSERT INTO tokens (sha256, scope, created_at) VALUES (?, ?, ?);

-- name: TokenScope :one
SELECT scope FROM tokens WHERE sha256 = ?;

-- name: InsertReply :exec
INSERT INTO replies (idempotency_key, request_sha256, status, body, created_at) VALUES (?, ?, ?, ?, ?);

-- name: ReplyByKey :one
SELECT * FROM replies WHERE idempotency_key = ?;

-- name: DeleteRepliesBefore :exec
DELETE FROM replies WHERE created_at < ?;
