#!/usr/bin/env bash
# Usage: host-programs.sh LDFLAGS PLATFORM...
# Builds a static spinney for each Linux platform, for uploading to hosts that differ from this machine.
set -euo pipefail

link=$1
shift

# SQLite is C, so each platform needs its own C compiler.
compiler_for() {
	local machine=$1
	if [[ $(uname -sm) == "Linux $machine" ]]; then
		go env CC
	elif command -v "$machine-linux-gnu-gcc" >/dev/null; then
		echo "$machine-linux-gnu-gcc"
	elif command -v "$machine-linux-musl-gcc" >/dev/null; then
		echo "$machine-linux-musl-gcc"
	elif command -v zig >/dev/null; then
		echo "zig cc -target $machine-linux-musl"
	else
		echo "There is no C compiler for Linux on $machine. Install Debian's gcc-${machine//_/-}-linux-gnu with what it recommends, or zig." >&2
		return 1
	fi
}

for platform; do
	case $platform in
	linux/amd64) machine=x86_64 ;;
	linux/arm64) machine=aarch64 ;;
	*)
		echo "Only linux/amd64 and linux/arm64 are built from here. For $platform, run make cli on such a machine." >&2
		exit 2
		;;
	esac
	compiler=$(compiler_for $machine)
	GOOS=linux GOARCH=${platform#*/} CC=$compiler \
		build/compile.sh "build/bin/spinney-${platform/\//-}" ./backend/cmd/spinney "$link -linkmode external -extldflags -static"
done
