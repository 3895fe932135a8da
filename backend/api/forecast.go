package api

// Clash is a conflict that a trial merge of an agent's files has found.
type Clash struct {
	With  string   `json:"with,omitempty" doc:"The other agent. Absent for the base branch."`
	Root  string   `json:"root"`
	Paths []string `json:"paths" doc:"At most the first 20."`
}
