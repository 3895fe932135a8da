package api

import "time"

// OperationKind says what an operation did.
type OperationKind string

// The kinds of operation.
const (
	OperationApply   OperationKind = "apply"
	OperationResolve OperationKind = "resolve" // put an apply's conflicts into the agent's worktree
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
	Kind      OperationKind   `json:"kind" doc:"apply, resolve or undo. More may appear."`
	State     OperationState  `json:"state" enum:"open,done,undone,failed"`
	Summary   string          `json:"summary"`
	Agent     string          `json:"agent,omitempty" doc:"The agent whose work it moved."`
	Undoes    string          `json:"undoes,omitempty" doc:"For an undo, the operation that it reversed."`
	FileCount int             `json:"fileCount"`
	Files     []OperationFile `json:"files" doc:"At most the first 200."`
	Warnings  []string        `json:"warnings,omitempty" doc:"What was left out, or kept in two versions."`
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

// ApplyResult reports an apply.
type ApplyResult struct {
	Operation *Operation `json:"operation,omitempty" doc:"Absent when there was nothing new to apply."`
	Warnings  []string   `json:"warnings,omitempty" doc:"What could not be applied."`
}
