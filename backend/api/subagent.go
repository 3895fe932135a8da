package api

// Subagent is what sets an agent with a parent apart.
type Subagent struct {
	Depth      int    `json:"depth" doc:"1 for a child, 2 for a grandchild."`
	Shared     bool   `json:"shared,omitempty" doc:"It works in its parent's checkouts, and has no worktree of its own."`
	Definition string `json:"definition,omitempty" doc:"The name of the definition that it was started from."`
	Step       string `json:"step,omitempty" doc:"The step of its parent's plan that it carries out."`
}

// Outstanding is work under an agent that keeps it from being done.
type Outstanding struct {
	Source   string `json:"source" doc:"plan or subagents. More may appear."`
	Summary  string `json:"summary"`
	NeedsYou bool   `json:"needsYou,omitempty"`
}
