package api

import "time"

// OperationKind says what an operation did.
type OperationKind string

// The kinds of operation.
const (
	OperationApply   OperationKind = "apply"
	OperationResolve OperationKind = "resolve" // put an apply's conflicts into the agent's worktree
	OperationPromote OperationKind = "promote"
	OperationDemote  OperationKind = "demote"
	OperationMove    OperationKind = "move"
	OperationRewind  OperationKind = "rewind"
	OperationRevert  OperationKind = "revert"
	OperationUpdate  OperationKind = "update" // merged the base branch into the agent's branch
	OperationDiscard OperationKind = "discard"
	OperationRestore OperationKind = "restore"
	OperationMerge   OperationKind = "merge" // a subagent's work into its parent's files, or the reverse
	OperationLand    OperationKind = "land"
	OperationPick    OperationKind = "pick"
	OperationUndo    OperationKind = "undo"
)

// OperationState says how far an operation has come.
type OperationState string

// The states of an operation.
const (
	OperationOpen   OperationState = "open" // its intent is recorded; start-up settles it after a crash
	OperationDone   OperationState = "done"
	OperationUndone OperationState = "undone"
	OperationFailed OperationState = "failed" // rolled back
)

// Operation is a recorded, undoable change to files or refs.
type Operation struct {
	ID        string          `json:"id"`
	Kind      OperationKind   `json:"kind" doc:"apply, resolve, promote, demote, move, rewind, revert, update, rename, delete, discard, restore, merge, land, pick or undo. More may appear."`
	State     OperationState  `json:"state" enum:"open,done,undone,failed"`
	Summary   string          `json:"summary"`
	Agent     string          `json:"agent,omitempty" doc:"The agent whose work it moved."`
	Host      string          `json:"host,omitempty" doc:"The host whose files it changed. Absent for this machine."`
	Undoes    string          `json:"undoes,omitempty" doc:"For an undo, the operation that it reversed."`
	Automatic bool            `json:"automatic,omitempty" doc:"Spinney did it unasked. An undo of \"latest\" passes over it."`
	FileCount int             `json:"fileCount"`
	Files     []OperationFile `json:"files" doc:"At most the first 200."`
	Touched   []string        `json:"touched,omitempty" doc:"What else it changed, a sentence each: branches, staging, folders."`
	Warnings  []string        `json:"warnings,omitempty" doc:"What was left out, or kept in two versions."`
	Expired   bool            `json:"expired,omitempty" doc:"What it saved is past its retention, so it can no longer be undone."`
	CreatedAt time.Time       `json:"createdAt"`
}

// OperationFile is one path that an operation wrote or removed.
type OperationFile struct {
	Root   string     `json:"root"`
	Path   string     `json:"path"`
	Status FileStatus `json:"status" enum:"added,modified,deleted"`
}

// OperationList is one page of operations, newest first.
type OperationList struct {
	Operations []Operation `json:"operations"`
	Next       string      `json:"next,omitempty" doc:"Pass as before to get the next page."`
	Cursor     int64       `json:"cursor"`
}

// AgentOperation is an operation, and its agent afterwards.
type AgentOperation struct {
	Operation *Operation `json:"operation,omitempty" doc:"Absent when there was nothing to change."`
	Agent     Agent      `json:"agent"`
}
