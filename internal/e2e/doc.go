// Package e2e tests the whole spinney program: a real daemon process, real git and real SQLite.
// Only the harness is scripted. The package below it runs real harnesses and the real window.
package e2e
