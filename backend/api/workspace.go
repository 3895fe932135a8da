package api

import "time"

// Workspace is the folders that are worked on together.
type Workspace struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Roots     []string  `json:"roots" doc:"Absolute paths with links resolved."`
	Trusted   bool      `json:"trusted" doc:"Nothing runs in a workspace until it is trusted, not even git."`
	Demo      bool      `json:"demo,omitempty" doc:"The scratch repository of the demo."`
	CreatedAt time.Time `json:"createdAt"`
}

// WorkspaceList holds every workspace, oldest first.
type WorkspaceList struct {
	Workspaces []Workspace `json:"workspaces"`
	Cursor     int64       `json:"cursor"`
}

// AddWorkspace adds a workspace, or returns the one that already has these roots.
type AddWorkspace struct {
	Roots []string `json:"roots" minItems:"1" doc:"Absolute paths; a leading ~ is the home folder."`
	Trust bool     `json:"trust,omitempty"`
}
