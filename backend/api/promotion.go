package api

// Promotion describes an agent that works in the main checkout in the user's place.
type Promotion struct {
	Operation string         `json:"operation" doc:"The operation that holds the user's parked work."`
	Parked    int            `json:"parked" doc:"How many of the user's files had uncommitted or staged changes."`
	Roots     []PromotedRoot `json:"roots"`
}

// PromotedRoot is what a demote puts back in one root.
type PromotedRoot struct {
	Root       string `json:"root"`
	Worktree   string `json:"worktree" doc:"The folder that the agent returns to."`
	UserBranch string `json:"userBranch" doc:"Empty for a detached HEAD."`
}

// PromotePreview is what a promote would do now.
type PromotePreview struct {
	Parked      []ParkedFile   `json:"parked" doc:"The user's work that would be parked. At most 1,000 files."`
	ParkedCount int            `json:"parkedCount"`
	Switches    []BranchSwitch `json:"switches"`
	Demotes     []string       `json:"demotes" doc:"The IDs of the agents that would be demoted first."`
	Warnings    []string       `json:"warnings,omitempty"`
}

// ParkedFile is a file of the user's with uncommitted or staged changes.
type ParkedFile struct {
	Root   string     `json:"root"`
	Path   string     `json:"path"`
	Status FileStatus `json:"status" enum:"added,modified,deleted"`
	Staged bool       `json:"staged"`
}

// BranchSwitch is the change of branch in one root. An empty name is a detached HEAD.
type BranchSwitch struct {
	Root string `json:"root"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Demote asks to return a promoted agent to its worktrees.
type Demote struct {
	Force bool `json:"force,omitempty" doc:"Go ahead although the main checkout is on another branch now. Without it, that fails with branch_switched."`
}
