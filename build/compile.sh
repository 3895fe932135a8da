#!/usr/bin/env bash
# Usage: compile.sh OUTPUT PACKAGE LDFLAGS
# Runs go build with signs of life, since a first build takes minutes. Go itself skips what has not changed.
set -euo pipefail

show_progress() {
	local line count=0 erase=''
	while IFS= read -r line; do
		if [[ ! $line =~ ^[[:alnum:]./_~-]+$ ]]; then
			printf '%b%s\n' "$erase" "$line"
			continue
		fi
		count=$((count + 1))
		if [[ $line == */go-sqlite3 ]]; then
			printf '%b    SQLite takes a minute or two, the first time only\n' "$erase"
		elif [[ -t 1 ]]; then
			erase='\r\033[K'
			printf '%b    %d packages: %.56s' "$erase" "$count" "$line"
		elif ((count % 50 == 0)); then
			echo "    $count packages"
		fi
	done
	printf '%b' "$erase"
}

echo "==> Building $1"
go build -v -ldflags "$3" -o "$1" "$2" 2>&1 | show_progress
