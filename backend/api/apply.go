package api

// FileRef names a file of one root.
type FileRef struct {
	Root string `json:"root" doc:"In a request it may be empty, if only one root has the path or the path is absolute."`
	Path string `json:"path" doc:"Relative to the top of the root's repository."`
}

// Side says which version of a conflicting file to apply.
type Side string

// The ways to settle a conflicting file.
const (
	SideYours   Side = "yours"
	SideAgent   Side = "agent"
	SideMarkers Side = "markers"
)

// SideChoice settles one conflicting file.
type SideChoice struct {
	Root string `json:"root"`
	Path string `json:"path" doc:"A file, or a folder for the conflicts in it. The nearest choice wins."`
	Side Side   `json:"side" enum:"yours,agent,markers" doc:"Whose lines win where the two clash. Both sides' other changes to a text file are kept."`
}

// Apply narrows an apply, or settles its conflicts. With nothing set, it applies everything or nothing.
type Apply struct {
	Files   []FileRef    `json:"files,omitempty" doc:"Only these files or folders, and what cannot be parted from them, such as a rename's other name. A later apply brings the rest."`
	Sides   []SideChoice `json:"sides,omitempty"`
	Markers bool         `json:"markers,omitempty" doc:"Write conflict markers into the text files that sides leaves out."`
}

// ApplyPreview is what an apply would do now.
type ApplyPreview struct {
	Files     []FileChange `json:"files" doc:"The agent's changes that are not applied yet, those in conflict included."`
	Ranges    []Range      `json:"ranges" doc:"Pass one to the patch route to see those changes."`
	Conflicts []Conflict   `json:"conflicts"`
	Warnings  []string     `json:"warnings,omitempty"`
}

// Conflict is a file that the user and the agent changed in ways that clash.
type Conflict struct {
	Root      string         `json:"root"`
	Path      string         `json:"path"`
	Related   []string       `json:"related,omitempty" doc:"Paths that are settled with it: other names after a rename, or a folder's files."`
	Reason    string         `json:"reason" doc:"One sentence, such as who deleted it."`
	Markable  bool           `json:"markable" doc:"Conflict markers can show it."`
	Hunks     []ConflictHunk `json:"hunks" doc:"Empty unless it is markable. At most 64 KiB for a file."`
	MoreHunks int            `json:"moreHunks,omitempty" doc:"How many were left out."`
}

// ConflictHunk is one place where the two sides clash. Each text is whole lines.
type ConflictHunk struct {
	Line   int    `json:"line" doc:"Where it starts in the merged file, from 1."`
	Before string `json:"before" doc:"Up to three lines of context."`
	Yours  string `json:"yours"`
	Agent  string `json:"agent"`
	After  string `json:"after"`
}

// ApplyResult reports an apply.
type ApplyResult struct {
	Operation *Operation `json:"operation,omitempty" doc:"Absent when there was nothing new to apply."`
	Remaining int        `json:"remaining,omitempty" doc:"How many changed paths are still only in the worktree: those not chosen, and those that cannot be applied."`
	Warnings  []string   `json:"warnings,omitempty" doc:"What could not be applied."`
}
