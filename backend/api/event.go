package api

import "time"

// EventKind says which of an Event's fields is set. Clients skip kinds they do not know.
type EventKind string

// The kinds of event. An "updated" event carries the whole value, and also announces a new one.
const (
	EventAgentUpdated     EventKind = "agent.updated"
	EventTurnUpdated      EventKind = "turn.updated"
	EventItemUpdated      EventKind = "item.updated"
	EventItemAppended     EventKind = "item.appended"
	EventWorkspaceUpdated EventKind = "workspace.updated"
	EventWorkspaceRemoved EventKind = "workspace.removed"
	EventOperationUpdated EventKind = "operation.updated"
	EventHarnessUpdated   EventKind = "harness.updated"
	EventSettingsUpdated  EventKind = "settings.updated"
	EventUsageUpdated     EventKind = "usage.updated"
	EventRulesUpdated     EventKind = "rules.updated"         // carries nothing: list them again
	EventReviewUpdated    EventKind = "review.updated"        // an agent's comments or viewed marks; read them again
	EventTerminalsUpdated EventKind = "terminals.updated"     // an agent's; list them again
	EventRunsUpdated      EventKind = "runs.updated"          // an agent's run scripts; list them again
	EventPlanUpdated      EventKind = "plan.updated"          // an agent's; read it again
	EventTasksUpdated     EventKind = "tasks.updated"         // the shared list under a top agent; read it again
	EventLandingUpdated   EventKind = "landing.updated"       // list the queue again
	EventHostsUpdated     EventKind = "hosts.updated"         // list the hosts and their prompts again
	EventPullsUpdated     EventKind = "pull_requests.updated" // an agent's; read them again
	EventForgesUpdated    EventKind = "forges.updated"        // list them again
	EventDesktopUpdated   EventKind = "desktop.updated"       // an agent's; read it again
	EventTreeRequested    EventKind = "tree.requested"        // an agent on another host wants something of relatives that are not there
)

// Event is one entry in the log, written in the same transaction as the change it reports.
type Event struct {
	Cursor  int64     `json:"cursor" doc:"Its place in this daemon's log."`
	Kind    EventKind `json:"kind" doc:"agent.updated, turn.updated, item.updated, item.appended, workspace.updated, workspace.removed, operation.updated, harness.updated, settings.updated, usage.updated, rules.updated, review.updated, terminals.updated, runs.updated, plan.updated, tasks.updated, landing.updated, hosts.updated, pull_requests.updated, forges.updated, desktop.updated or tree.requested. Skip others."`
	Time    time.Time `json:"time"`
	AgentID string    `json:"agentId,omitempty"`
	Seq     int64     `json:"seq,omitempty" doc:"Its place among the agent's events, from 1, on every host. Absent for one that a daemon other than its owner added."`

	Agent     *Agent     `json:"agent,omitempty"`
	Turn      *Turn      `json:"turn,omitempty"`
	Item      *Item      `json:"item,omitempty"`
	Appended  *Appended  `json:"appended,omitempty"`
	Workspace *Workspace `json:"workspace,omitempty"`
	Operation *Operation `json:"operation,omitempty"`
	Harness   *Harness   `json:"harness,omitempty"`
	Settings  *Settings  `json:"settings,omitempty"`
	Day       *Day       `json:"day,omitempty"`
}

// Appended is more text for the end of an item.
type Appended struct {
	Item int    `json:"item" doc:"The item's number."`
	Text string `json:"text"`
}
