package api

// LandingState says where an agent stands in the landing queue.
type LandingState string

// The states of a landing.
const (
	LandingQueued   LandingState = "queued"
	LandingChecking LandingState = "checking"
	LandingLanded   LandingState = "landed"
	LandingSentBack LandingState = "sent_back"
	LandingRefused  LandingState = "refused" // for a reason that the agent cannot mend
)

// LandingSummary is what an agent's row shows of its latest landing.
type LandingSummary struct {
	ID     string       `json:"id"`
	State  LandingState `json:"state" enum:"queued,checking,landed,sent_back,refused"`
	Detail string       `json:"detail,omitempty"`
}
