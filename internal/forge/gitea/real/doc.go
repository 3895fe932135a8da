// Package real tests package gitea against a real server. Run it with make test-real.
package real
