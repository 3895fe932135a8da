package store

import (
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

// origin is where an event stands at the daemon that first logged it.
type origin struct {
	agentID string
	seq     int64
	at      time.Time
}

// Relaying returns the transaction for storing one event of another daemon's. What it emits about
// that agent keeps the event's time and sequence number, or has none if seq is 0.
func (tx *Tx) Relaying(agentID string, seq int64, at time.Time) *Tx {
	relaying := *tx
	relaying.origin = &origin{agentID: agentID, seq: seq, at: at}
	return &relaying
}

// Seq returns the sequence number of an agent's latest event that has one.
func (tx *Tx) Seq(agentID string) (int64, error) { return tx.LastSeq(tx.ctx, nullable(agentID)) }

// nextSeq gives no number to an event about an agent that is elsewhere, since its owner counts. While
// it moves only its conversation gets any, so that the two ends can compare a number that stands still.
func (tx *Tx) nextSeq(event api.Event) (int64, error) {
	if event.Turn == nil && event.Item == nil && event.Appended == nil {
		if keeps, err := tx.AgentKeepsSequence(tx.ctx, event.AgentID); err != nil || !keeps {
			return 0, err
		}
	}
	last, err := tx.Seq(event.AgentID)
	return last + 1, err
}

// RemoteAgents returns the agents that other hosts run for this daemon, oldest first.
func (tx *Tx) RemoteAgents() ([]api.Agent, error) {
	agents, err := decodeAll[api.Agent](tx.RemoteAgentDocs(tx.ctx))
	return slices.DeleteFunc(agents, func(a api.Agent) bool { return a.Remote == nil }), err
}

// AgentsAt returns the agents of one host, or of one pod of it, oldest first.
func (tx *Tx) AgentsAt(host, pod string) ([]api.Agent, error) {
	agents, err := decodeAll[api.Agent](tx.AgentDocsOnHost(tx.ctx, host))
	return slices.DeleteFunc(agents, func(a api.Agent) bool { return a.Remote == nil || a.Remote.Pod != pod }), err
}

// SiteLandings returns the latest landings of workspaces on other hosts, newest first.
func (tx *Tx) SiteLandings() ([]api.Landing, error) {
	return decodeAll[api.Landing](tx.SiteLandingDocs(tx.ctx))
}
