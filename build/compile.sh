#!/usr/bin/env bash
# Usage: compile.sh OUTPUT PACKAGE LDFLAGS
# Runs go build with signs of life, since a first build takes minutes. Go itself skips what has not changed.
set -euo pipefail

# On a terminal, progress stays on one line.
erase=''
if [[ -t 1 ]]; then erase='\r\033[K'; fi

report() {
	printf '%b    %d packages in %d s%s' "$erase" "$1" "$SECONDS" "$2"
	[[ -n $erase ]] || echo
}

show_progress() {
	local line asked count=0
	while true; do
		asked=$SECONDS
		if ! IFS= read -r -t 10 line; then
			# The bash of macOS gives one status for a time-out and for the end of input.
			((SECONDS - asked >= 9)) || break
			report $count '. The first build compiles SQLite, which takes minutes'
		elif [[ $line =~ ^[[:alnum:]./_~-]+$ ]]; then
			count=$((count + 1))
			if [[ -n $erase ]] || ((count % 50 == 0)); then report $count ''; fi
		else
			printf '%b%s\n' "$erase" "$line"
		fi
	done
	printf '%b' "$erase"
}

echo "==> Building $1"
go build -v -ldflags "$3" -o "$1" "$2" 2>&1 | show_progress
