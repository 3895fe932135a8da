package forecast

import "github.com/spinney-app/spinney/backend/api"

// family holds agents by ID.
type family map[string]api.Agent

// isFinishedStep holds for a step that its plan has merged, skipped or replaced.
func isFinishedStep(a api.Agent) bool { return a.IsStep() && a.Settled }

// isUsers reports whether an agent works among the user's own files.
func isUsers(a api.Agent, c api.Checkout) bool {
	return c.Kind == api.CheckoutMain && a.Promotion == nil
}

// owner returns the agent whose checkouts this one works in.
func (all family) owner(a api.Agent) api.Agent {
	for a.Shares() && a.Parent != nil {
		a = all[*a.Parent]
	}
	return a
}

// ancestors lists the owners of the checkouts that a subagent's work passes through, nearest first.
func (all family) ancestors(a api.Agent) (line []api.Agent) {
	for a.Parent != nil {
		if a = all.owner(all[*a.Parent]); a.ID != "" {
			line = append(line, a)
		}
	}
	return line
}

// rivals reports whether two agents work for different candidates of one best-of-N, of which only one will be kept.
func (all family) rivals(a, b api.Agent) bool {
	top := func(a api.Agent) api.Agent {
		if line := all.ancestors(a); len(line) > 0 {
			return line[len(line)-1]
		}
		return a
	}
	a, b = top(a), top(b)
	return a.ID != b.ID && a.Candidate != nil && b.Candidate != nil && a.Candidate.Group == b.Candidate.Group
}
