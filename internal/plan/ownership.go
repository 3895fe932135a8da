package plan

import (
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// claim is the paths that some patterns match.
type claim []glob

// claimOf takes patterns that have been validated.
func claimOf(patterns []string) (c claim) {
	for _, pattern := range patterns {
		globs, _ := parsePattern(pattern)
		c = append(c, globs...)
	}
	return c
}

func (c claim) covers(path string) bool {
	return !slices.Contains(strings.Split(path, "/"), "..") && slices.ContainsFunc(c, func(g glob) bool { return g.covers(path) })
}

// outside returns those of some paths that the step at place i may not change.
func outside(plan api.Plan, i int, paths []string) (refused []string) {
	step := plan.Steps[i]
	own, shared := claimOf(step.Owns), claimOf(plan.Shared)
	var others claim
	if len(step.Owns) == 0 {
		order := newGraph(plan.Spec().Steps)
		for j, other := range plan.Steps {
			// One that is finished no longer needs its paths.
			if order.beside(i, j) && !other.State.Finished() {
				others = append(others, claimOf(other.Owns)...)
			}
		}
	}
	for _, path := range paths {
		switch {
		case slices.Contains(step.Allowed, path):
		case step.ReadOnly:
			refused = append(refused, path)
		case shared.covers(path), own.covers(path), len(step.Owns) == 0 && !others.covers(path):
		default:
			refused = append(refused, path)
		}
	}
	return refused
}
