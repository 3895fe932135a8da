package api

// MergePreview is what merging a subagent into its parent would do now.
type MergePreview struct {
	Files      []FileChange `json:"files" doc:"The subagent's changes that are not merged yet, those in conflict included."`
	Conflicts  []Conflict   `json:"conflicts" doc:"In their hunks, yours is the parent."`
	Unresolved []FileRef    `json:"unresolved,omitempty" doc:"Conflicts that the subagent was handed and has not settled. They keep it from being merged."`
	Warnings   []string     `json:"warnings,omitempty"`
}

// MergeResult reports the merge of a subagent into its parent.
type MergeResult struct {
	Operation *Operation   `json:"operation,omitempty" doc:"Absent when there was nothing new to merge."`
	Files     []FileChange `json:"files" doc:"The subagent's changes that it brought."`
	Warnings  []string     `json:"warnings,omitempty" doc:"What could not be merged."`
}

// CatchUpResult reports bringing a parent's newer files into its subagent's worktrees.
type CatchUpResult struct {
	Operation *Operation `json:"operation,omitempty" doc:"Absent when nothing was changed."`
	Agent     Agent      `json:"agent"`
	Conflicts []FileRef  `json:"conflicts,omitempty" doc:"The files that the subagent was asked to resolve."`
}
