#!/usr/bin/env bash
# Fails if "make generate" would change a file. It compares files, so uncommitted work does not matter.
set -euo pipefail
cd "$(dirname "$0")/.."

stale() {
	echo "$1" >&2
	exit 1
}

build/cache/bin/sqlc diff --file internal/store/sqlc.yaml ||
	stale 'The code for the SQL queries is out of date. Run "make generate".'

openapi=$(go run ./backend/cmd/spinney openapi)
diff -u docs/openapi.json - <<<"$openapi" ||
	stale 'docs/openapi.json is out of date. Run "make generate".'

checksums() { find frontend/sdk -type f -exec cksum {} + | sort; }
before=$(checksums)
npm --prefix frontend run --silent generate
[[ $(checksums) == "$before" ]] ||
	stale 'The TypeScript types in frontend/sdk were out of date. They have been written afresh: commit them.'
