package api

import "time"

// Workspace is the folders that are worked on together.
type Workspace struct {
	ID          string    `json:"id"`
	Name        string    `json:"name"`
	Roots       []string  `json:"roots" doc:"Absolute paths with links resolved. The first is in a repository, and is where agents start."`
	Host        string    `json:"host,omitempty" doc:"The SSH host that its roots are on. Absent for this machine."`
	NotIsolated []string  `json:"notIsolated,omitempty" doc:"The roots that are not in a repository."`
	File        string    `json:"file,omitempty" doc:"The .code-workspace file that it was opened from."`
	Warnings    []string  `json:"warnings,omitempty" doc:"The file's folders that were left out when it was last opened, and why."`
	Trusted     bool      `json:"trusted" doc:"Nothing runs in a workspace until it is trusted, not even git."`
	Demo        bool      `json:"demo,omitempty" doc:"The scratch repository of the demo."`
	CreatedAt   time.Time `json:"createdAt"`
}

// WorkspaceList holds every workspace, oldest first.
type WorkspaceList struct {
	Workspaces []Workspace `json:"workspaces"`
	Cursor     int64       `json:"cursor"`
}

// AddWorkspace adds a workspace, or returns the one that already has these roots.
type AddWorkspace struct {
	Roots []string `json:"roots" minItems:"1" doc:"Absolute paths of folders, or of one .code-workspace file. A leading ~ is the home folder."`
	Name  string   `json:"name,omitempty" doc:"By default, it comes from the file or the folders."`
	Host  string   `json:"host,omitempty" doc:"The SSH host that the folders are on. By default, this machine."`
	Trust bool     `json:"trust,omitempty"`
}

// Bases is what a new worktree of a workspace can start from.
type Bases struct {
	Current     string   `json:"current" doc:"The branch that is checked out. Empty on a detached HEAD."`
	Branches    []string `json:"branches" doc:"Local and then remote branches, the latest first. At most 200 of each, and none of Spinney's."`
	Uncommitted int      `json:"uncommitted" doc:"How many files have uncommitted changes."`
}

// FetchBase asks whether a local branch is behind its upstream.
type FetchBase struct {
	Branch string `json:"branch"`
}

// FetchedBase is a branch's upstream as it is now. All is empty if it has none.
type FetchedBase struct {
	Upstream string `json:"upstream" doc:"Such as origin/main."`
	Commit   string `json:"commit" doc:"Pass as worktreeBase to start from it."`
	Behind   int    `json:"behind" doc:"Commits that the local branch lacks."`
	Ahead    int    `json:"ahead" doc:"Commits that only the local branch has."`
}
