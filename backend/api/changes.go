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
	OldBlob string     `json:"oldBlob,omitempty" doc:"Git's ID of the content before. Absent for an added file."`
	NewBlob string     `json:"newBlob,omitempty" doc:"Absent for a deleted file."`

	OldSize        int64 `json:"oldSize,omitempty" doc:"In bytes. This and the fields after it are set only in an agent's changes."`
	NewSize        int64 `json:"newSize,omitempty"`
	Generated      bool  `json:"generated,omitempty" doc:"A program wrote it: it is marked linguist-generated, a lock file, minified, or says so at its top."`
	NotUTF8        bool  `json:"notUtf8,omitempty" doc:"It is text in another encoding."`
	WhitespaceOnly bool  `json:"whitespaceOnly,omitempty" doc:"Whitespace is being ignored, and no line changed in any other way. The patch has no hunk for it, and may leave it out."`
}

// Skipped is a path that a snapshot left out. Spinney never overwrites or deletes it.
type Skipped struct {
	Root   string `json:"root"`
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Range names the two trees that were compared in one root.
type Range struct {
	Root             string `json:"root"`
	From             string `json:"from"`
	To               string `json:"to"`
	IgnoreWhitespace bool   `json:"ignoreWhitespace,omitempty" doc:"Lines that differ only in whitespace count as the same."`
}

// DiffSide is one of the two versions in a diff.
type DiffSide string

// The sides of a diff.
const (
	DiffOld DiffSide = "old"
	DiffNew DiffSide = "new"
)

// MaxContentBytes is the largest file that the content route sends.
const MaxContentBytes = 20 << 20

// Hunk stands for the changed lines within a stretch of a file's patch. The numbers of a "@@" line name a
// whole hunk, and narrower ones name part of it.
type Hunk struct {
	OldStart int `json:"oldStart" minimum:"0"`
	OldLines int `json:"oldLines" minimum:"0" doc:"With 0, it takes no removed line."`
	NewStart int `json:"newStart" minimum:"0"`
	NewLines int `json:"newLines" minimum:"0" doc:"With 0, it takes no added line."`
}

// FileChoice picks a changed file, or some of its hunks.
type FileChoice struct {
	Root  string `json:"root" doc:"It may be empty, if only one root has the path or the path is absolute."`
	Path  string `json:"path" doc:"A file as the changes list it, or a folder. A renamed file comes with its old name."`
	Hunks []Hunk `json:"hunks,omitempty" doc:"Only these, which needs ranges. By default, the whole file."`
}

// Revert asks to take changes back out of an agent's files.
type Revert struct {
	Files  []FileChoice `json:"files" minItems:"1"`
	Ranges []Range      `json:"ranges,omitempty" doc:"Those of the changes that the files were chosen from, in any scope. By default, all changes as they are now."`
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
	Message string       `json:"message"`
	Files   []FileChoice `json:"files,omitempty" doc:"Only these. By default, all."`
	Ranges  []Range      `json:"ranges,omitempty" doc:"Those of the changes that the files were chosen from. A file to commit that has changed since is refused, also when no files are given. Choose hunks from the scope uncommitted."`

	SkipHooks bool `json:"skipHooks,omitempty" doc:"Run none of the repository's git hooks."`
}

// DraftCommit asks the agent for the message of a commit.
type DraftCommit struct {
	Files  []FileChoice `json:"files,omitempty" doc:"As in the commit."`
	Ranges []Range      `json:"ranges,omitempty"`
}

// CommitDraft is a commit message that the agent wrote. Nothing has been committed.
type CommitDraft struct {
	Message string `json:"message"`
}

// CommitResult lists the new commits.
type CommitResult struct {
	Commits   []NewCommit `json:"commits"`
	Remaining int         `json:"remaining,omitempty" doc:"How many paths still have changes that were not chosen."`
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

// TurnPrompts says what each turn was asked, to choose one to review by.
type TurnPrompts struct {
	Prompts []TurnPrompt `json:"prompts" doc:"Oldest first. A turn that only continued another may have none."`
}

// TurnPrompt is the start of a turn's prompt.
type TurnPrompt struct {
	Turn    int    `json:"turn"`
	Preview string `json:"preview" doc:"At most 200 characters."`
}
