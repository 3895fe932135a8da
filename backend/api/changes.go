package api

// Scope chooses which of an agent's changes to show.
type Scope string

// The scopes of a diff.
const (
	ScopeAll         Scope = "all"         // since the agent started, committed or not
	ScopeTurn        Scope = "turn"        // in one turn, by default the latest
	ScopeUncommitted Scope = "uncommitted" // since HEAD
)

// FileStatus says what happened to a file.
type FileStatus string

// The statuses of a changed file.
const (
	FileAdded    FileStatus = "added"
	FileModified FileStatus = "modified"
	FileDeleted  FileStatus = "deleted"
	FileRenamed  FileStatus = "renamed"
)

// FileChange is one changed file. Untracked files count as added.
type FileChange struct {
	Root    string     `json:"root"`
	Path    string     `json:"path" doc:"Relative to the top of the root's repository."`
	Status  FileStatus `json:"status" enum:"added,modified,deleted,renamed"`
	OldPath string     `json:"oldPath,omitempty" doc:"Set for a rename."`
	Added   int        `json:"added"`
	Removed int        `json:"removed"`
	Binary  bool       `json:"binary,omitempty"`
	OldMode string     `json:"oldMode,omitempty" doc:"Git's octal mode. Absent for an added file."`
	NewMode string     `json:"newMode,omitempty" doc:"Absent for a deleted file."`
}

// Skipped is a path that a snapshot left out. Spinney never overwrites or deletes it.
type Skipped struct {
	Root   string `json:"root"`
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Range names the two trees that were compared in one root.
type Range struct {
	Root string `json:"root"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Changes lists what an agent changed.
type Changes struct {
	Files   []FileChange `json:"files"`
	Skipped []Skipped    `json:"skipped"`
	Ranges  []Range      `json:"ranges" doc:"Pass one to the patch route for the patch of exactly these files."`
	Parent  string       `json:"parent,omitempty" doc:"With several repositories, the nearest folder that holds all their main checkouts."`
}

// Commit asks to commit an agent's uncommitted changes.
type Commit struct {
	Message string `json:"message"`
}

// CommitResult lists the new commits.
type CommitResult struct {
	Commits []NewCommit `json:"commits"`
}

// NewCommit is the commit made in one root.
type NewCommit struct {
	Root    string `json:"root"`
	Branch  string `json:"branch"`
	Commit  string `json:"commit"`
	Files   int    `json:"files"`
	Output  string `json:"output" doc:"What git and its hooks printed."`
	Warning string `json:"warning,omitempty" doc:"For example, that the repository's hooks are missing from the worktree."`
}
