package api

import "time"

// Discarded describes an agent whose worktrees were saved and removed.
type Discarded struct {
	Operation       string     `json:"operation"`
	At              time.Time  `json:"at"`
	Automatic       bool       `json:"automatic" doc:"Cleanup did it, so opening the agent restores it."`
	TrashUntil      *time.Time `json:"trashUntil,omitempty" doc:"When its ignored files are deleted. Absent if they stay until the user deletes them, or are gone."`
	Unsaved         []string   `json:"unsaved,omitempty" doc:"What only the trash holds, which keeps it from expiring. At most 20 entries."`
	TrashEmptied    bool       `json:"trashEmptied,omitempty" doc:"Nothing of it is in the trash, so a restore has no ignored files and sets the worktrees up again."`
	SnapshotExpired bool       `json:"snapshotExpired,omitempty" doc:"Its work is merged and its snapshot has expired, so a restore starts from the base branch."`
}

// CleanupResult reports a cleanup.
type CleanupResult struct {
	Discarded        []string `json:"discarded" doc:"The IDs of the agents whose worktrees were removed."`
	Branches         []string `json:"branches" doc:"Spinney's merged branches that were pruned."`
	TrashEmptied     int      `json:"trashEmptied" doc:"Folders in the trash that were past their retention."`
	SnapshotsExpired int      `json:"snapshotsExpired" doc:"Checkpoints, operations and merged agents' snapshots that were past their retention."`
	Warnings         []string `json:"warnings,omitempty" doc:"What was kept, and why."`
}

// DiskUse is the space that Spinney's home takes, in bytes.
type DiskUse struct {
	Worktrees     []WorktreeUse `json:"worktrees" doc:"Largest first."`
	WorktreeBytes int64         `json:"worktreeBytes"`
	Trash         []TrashUse    `json:"trash" doc:"Largest first."`
	TrashBytes    int64         `json:"trashBytes"`
	JournalBytes  int64         `json:"journalBytes" doc:"The files that operations saved for undo."`
	OtherBytes    int64         `json:"otherBytes" doc:"The database, outputs, adapters and logs."`
	TrashPath     string        `json:"trashPath"`
}

// WorktreeUse is the space that one agent's worktrees take.
type WorktreeUse struct {
	Agent string `json:"agent"`
	Title string `json:"title"`
	Bytes int64  `json:"bytes"`
}

// TrashUse is the space that one discarded agent takes in the trash.
type TrashUse struct {
	Agent   string     `json:"agent"`
	Title   string     `json:"title"`
	Bytes   int64      `json:"bytes"`
	Until   *time.Time `json:"until,omitempty" doc:"Absent if it never expires."`
	Unsaved []string   `json:"unsaved,omitempty" doc:"What only the trash holds."`
}

// EmptyTrash asks to delete the trash now, which cannot be undone.
type EmptyTrash struct {
	IncludeUnsaved bool `json:"includeUnsaved,omitempty" doc:"Also delete trash that holds the only copy of something."`
}
