// Package real holds the tests that run the real Claude Code and Codex against a scripted model.
package real //nolint:revive // make test-real finds its packages by this name
