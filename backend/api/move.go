package api

// MoveToWorktree is the destination that takes an agent out of the main checkout.
const MoveToWorktree = "worktree"

// Move asks to move an agent, with its changes and conversation.
type Move struct {
	To           string `json:"to" doc:"worktree."`
	WorktreeName string `json:"worktreeName,omitempty" doc:"By default it comes from the title."`
	SkipSetup    bool   `json:"skipSetup,omitempty" doc:"Run none of the repository's setup commands."`
}
