package harness

import (
	"log/slog"
	"runtime/debug"

	"github.com/spinney-app/spinney/backend/api"
)

// Contain runs a part of one turn, and turns a panic in it into that turn's error. Such code parses what
// models and repositories wrote, and it runs in the daemon, beside every other agent.
func Contain(part func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a turn panicked", "cause", cause, "stack", string(debug.Stack()))
			err = api.Errorf(api.CodeInternal, "A fault in Spinney ended the turn (%v). The conversation and files are kept, and the daemon's log has the details.", cause)
		}
	}()
	return part()
}
