#!/usr/bin/env bash
# Regenerates all that comes from proto/: Go code, the OpenAPI document, and the library's commands and messages.
set -euo pipefail
cd "$(dirname "$0")/.."

buf() { go tool -modfile=tools/buf/go.mod buf "$@"; }

go run ./internal/tools/protodeps .protodeps
buf format --write proto
buf generate
buf generate --template buf.gen.api.yaml
