package api

import "fmt"

// Candidate marks one of several agents that were given the same task.
type Candidate struct {
	Group  string `json:"group" doc:"The same for all of them."`
	Number int    `json:"number" doc:"From 1."`
	Of     int    `json:"of"`
	Picked bool   `json:"picked,omitempty"`
}

// The fewest and the most candidates of a best-of-N.
const (
	MinCandidates = 2
	MaxCandidates = 8
)

// StartBestOf asks for several agents with one task, each in worktrees of its own that start from the same files.
type StartBestOf struct {
	Candidates []string   `json:"candidates" doc:"Each is HARNESS, HARNESS:MODEL or a model alias, with @HOST after it to run on another host than the task's. One may be repeated."`
	Task       StartAgent `json:"task" doc:"Leave out its harness and model. Its budget is each candidate's, and its worktree name gets each one's number."`
}

// EstimateBestOf asks what a best-of-N would cost. It starts nothing.
type EstimateBestOf struct {
	Candidates []string `json:"candidates"`
	Host       string   `json:"host,omitempty" doc:"For the candidates that name none."`
	Budget     *Budget  `json:"budget,omitempty" doc:"Each candidate's. By default, the agentBudget setting."`
}

// BestOfEstimate is what to show before a best-of-N starts.
type BestOfEstimate struct {
	Candidates []Entrant `json:"candidates"`
	Multiple   int       `json:"multiple" doc:"About how many times one agent's cost it comes to."`
	TypicalUSD *float64  `json:"typicalUsd,omitempty" doc:"The sum of the candidates' typical costs. Absent unless all are known."`
	BudgetUSD  float64   `json:"budgetUsd,omitempty" doc:"The sum of their budgets. Absent when there is no limit in dollars."`
}

// Refusal says why the candidates cannot all start, or is nil.
func (e BestOfEstimate) Refusal() error {
	for _, entrant := range e.Candidates {
		if entrant.Error != nil {
			refusal := *entrant.Error
			refusal.Message = fmt.Sprintf("The candidate %q cannot start, so none did. %s", entrant.Name, refusal.Message)
			return &refusal
		}
	}
	return nil
}

// Entrant is a candidate that has not started.
type Entrant struct {
	Name       string   `json:"name" doc:"As it was given."`
	Harness    string   `json:"harness"`
	Model      string   `json:"model,omitempty"`
	Host       string   `json:"host,omitempty" doc:"Absent for this machine."`
	TypicalUSD *float64 `json:"typicalUsd,omitempty" doc:"The median cost of a turn among your recent agents like it. Absent when none reported a cost."`
	Error      *Error   `json:"error,omitempty" doc:"Why it cannot start."`
}

// BestOf is the candidates for one task, side by side.
type BestOf struct {
	Group      string            `json:"group"`
	Candidates []CandidateResult `json:"candidates" doc:"In the order in which they were given."`
	Pick       string            `json:"pick,omitempty" doc:"While one is picked, the operation that picked it."`
	Cursor     int64             `json:"cursor"`
}

// CandidateResult is a candidate, and what it says of its work.
type CandidateResult struct {
	Agent  Agent  `json:"agent"`
	Stated Stated `json:"stated"`
}
