#!/usr/bin/env bash
# Usage: ready-linter.sh VERSION FOLDER
# Puts conda-forge's build of golangci-lint in the folder, which saves minutes of compiling.
# It fails without micromamba, and when that build's Go is another release, whose code it may not read.
set -euo pipefail

command -v micromamba >/dev/null
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
micromamba create --quiet --yes --prefix "$scratch/env" --override-channels --channel conda-forge "golangci-lint==${1#v}"
built=$("$scratch/env/bin/golangci-lint" --version)
[[ $built == *"built with $(go env GOVERSION | cut -d. -f1,2)."* ]]
mkdir -p "$2"
cp -f "$scratch/env/bin/golangci-lint" "$2/"
