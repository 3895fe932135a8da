package api

// UpdatePreview is what an update from the base branch would do now.
type UpdatePreview struct {
	Roots     []RootUpdate `json:"roots" doc:"One for each repository."`
	Behind    int          `json:"behind" doc:"How many commits it would bring, over all roots."`
	Conflicts []Conflict   `json:"conflicts" doc:"In their hunks, yours is the base branch."`
}

// RootUpdate says how one checkout stands against its base branch.
type RootUpdate struct {
	Root       string       `json:"root"`
	BaseBranch string       `json:"baseBranch"`
	Behind     int          `json:"behind" doc:"How many of the base branch's commits the agent's branch lacks."`
	Commits    []BaseCommit `json:"commits" doc:"The newest 20 of those."`
	Skipped    string       `json:"skipped,omitempty" doc:"Why this root cannot be updated. If none can, that is an error instead."`
}

// BaseCommit is a commit that an update would bring.
type BaseCommit struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	Author  string `json:"author"`
}

// UpdateFromBase asks to merge the base branch into an agent's branch.
type UpdateFromBase struct {
	Resolve bool `json:"resolve,omitempty" doc:"If there are conflicts, write their markers into the worktree and start a turn to resolve them. Otherwise a conflict changes nothing."`
}

// UpdateResult reports an update from the base branch.
type UpdateResult struct {
	Operation *Operation `json:"operation,omitempty" doc:"Absent when it was up to date."`
	Agent     Agent      `json:"agent"`
	Commits   int        `json:"commits" doc:"How many commits it brought."`
	Conflicts []FileRef  `json:"conflicts,omitempty" doc:"The files that the agent was asked to resolve."`
	Warnings  []string   `json:"warnings,omitempty" doc:"Roots that were left out, and why."`
}
