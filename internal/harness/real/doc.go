// Package real holds the tests that run the real harnesses against a scripted model.
package real //nolint:revive // make test-real finds its packages by this name
