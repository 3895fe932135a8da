//go:build unix

package e2e

import (
	"testing"

	"github.com/spinney-app/spinney/backend/api"
)

func TestACrashAtAnyPointOfAMovesUndoOrRedo(t *testing.T) {
	t.Parallel()
	for name, undoneBefore := range map[string]bool{"undo": false, "redo": true} {
		t.Run(name, func(t *testing.T) {
			s := newSweep(t)
			s.moved(s.finishInMain(sweepWork).ID)
			undo := func() (*api.Operation, error) {
				op, err := s.c.Undo(s.Ctx, "latest")
				return &op, err
			}
			if undoneBefore {
				must(undo())(t)
			}
			s.run(undo, s.repo.Path("README.md"))
		})
	}
}
