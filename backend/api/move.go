package api

import "time"

// MoveToWorktree is the destination that takes an agent out of the main checkout.
const MoveToWorktree = "worktree"

// Move asks to move an agent, with its changes and conversation.
type Move struct {
	To           string      `json:"to" doc:"worktree, local, cloud or a host's name."`
	WorktreeName string      `json:"worktreeName,omitempty" doc:"By default it comes from the title."`
	SkipSetup    bool        `json:"skipSetup,omitempty" doc:"Run none of the repository's setup commands."`
	Include      []FileRef   `json:"include,omitempty" doc:"Ignored files and folders to carry to another host, besides those that the repository lists."`
	Permissions  Permissions `json:"permissions,omitempty" enum:"read-only,ask,edits,auto" doc:"What it has on the other host. By default, what it has now."`
}

// Moving is a move between hosts that is under way. Meanwhile no turn starts, and messages wait.
type Moving struct {
	ID        string    `json:"id"`
	To        string    `json:"to"`
	Activity  string    `json:"activity" doc:"One line on the step that it has reached."`
	Committed bool      `json:"committed,omitempty" doc:"The old host has been told to let go, so it can no longer be called off."`
	StartedAt time.Time `json:"startedAt"`
}

// MovePreview says what a move between hosts would carry and leave.
type MovePreview struct {
	From        string      `json:"from"`
	To          string      `json:"to"`
	Roots       []MovedRoot `json:"roots"`
	Turns       int         `json:"turns"`
	Queued      int         `json:"queued"`
	Subagents   int         `json:"subagents"`
	Plan        bool        `json:"plan" doc:"An unfinished plan goes with it."`
	InTurn      bool        `json:"inTurn" doc:"The move waits for a safe point, and the turn carries on afterwards."`
	OwnHistory  bool        `json:"ownHistory" doc:"The harness's own history moves. Otherwise it is given Spinney's record."`
	Permissions Permissions `json:"permissions" enum:"read-only,ask,edits,auto"`
	Unattended  []string    `json:"unattended" doc:"What it may do there with nobody watching, a sentence each."`
	Warnings    []string    `json:"warnings" doc:"What else ends or stays, such as terminals."`
	Refusal     *Error      `json:"refusal,omitempty" doc:"Why it cannot move now."`
}

// MovedRoot is one root's part in a move.
type MovedRoot struct {
	Root    string        `json:"root"`
	Branch  string        `json:"branch"`
	Commits int           `json:"commits" doc:"Since its base."`
	Staged  int           `json:"staged"`
	Changed int           `json:"changed" doc:"Files that are unstaged or untracked."`
	Ignored []IgnoredFile `json:"ignored" doc:"At most the first 200."`
	Skipped []Skipped     `json:"skipped" doc:"What cannot be carried."`
}

// IgnoredFile is a file that git ignores, or a folder of them, whose path then ends in a slash.
type IgnoredFile struct {
	Path    string `json:"path"`
	Carried bool   `json:"carried" doc:"It is listed, so it goes. Otherwise it stays behind."`
}
