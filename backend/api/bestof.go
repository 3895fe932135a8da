package api

// Candidate marks one of several agents that were given the same task.
type Candidate struct {
	Group  string `json:"group" doc:"The same for all of them."`
	Number int    `json:"number" doc:"From 1."`
	Of     int    `json:"of"`
	Picked bool   `json:"picked,omitempty"`
}
