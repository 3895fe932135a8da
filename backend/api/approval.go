package api

import "time"

// Decision is the state of an approval.
type Decision string

// The states of an approval.
const (
	DecisionOpen      Decision = "open"
	DecisionApproved  Decision = "approved"
	DecisionDenied    Decision = "denied"
	DecisionCancelled Decision = "cancelled" // its turn ended first
)

// Approval is a harness's request to make a tool call.
type Approval struct {
	Decision Decision      `json:"decision" enum:"open,approved,denied,cancelled"`
	Reason   string        `json:"reason,omitempty" doc:"Why Spinney asks, or why it answered by itself."`
	Parts    []CommandPart `json:"parts,omitempty" doc:"Each command and redirection in a shell line, judged by itself."`
	Always   []string      `json:"always,omitempty" doc:"The rules that would let this through from now on. Absent when no rule can."`
	Key      string        `json:"key,omitempty" doc:"The same for identical requests, whichever agent of a workspace makes them."`
}

// CommandPart is one part of a shell line.
type CommandPart struct {
	Text     string   `json:"text"`
	Decision Decision `json:"decision" enum:"open,approved,denied"`
	Reason   string   `json:"reason,omitempty" doc:"The rule that decided it, or why none can."`
}

// AnswerApproval answers an open approval. The first answer wins.
type AnswerApproval struct {
	Decision Decision `json:"decision" enum:"approved,denied"`
	Always   []string `json:"always,omitempty" doc:"Rules to add for the agent's workspace, with the decision as their effect."`
}

// ApprovalRef names an approval.
type ApprovalRef struct {
	Agent string `json:"agent"`
	Item  int    `json:"item"`
}

// ApprovalGroup is the open requests that have one key.
type ApprovalGroup struct {
	Tool     Tool          `json:"tool"`
	Approval Approval      `json:"approval"`
	Requests []ApprovalRef `json:"requests"`
}

// ApprovalGroups holds every agent's open approvals, oldest first.
type ApprovalGroups struct {
	Groups []ApprovalGroup `json:"groups"`
}

// AnswerApprovals gives several approvals one answer.
type AnswerApprovals struct {
	AnswerApproval
	Requests []ApprovalRef `json:"requests" minItems:"1"`
}

// AnsweredApprovals lists those that were still open.
type AnsweredApprovals struct {
	Answered []ApprovalRef `json:"answered"`
}

// Effect is what a rule does to the requests that it matches. Deny beats ask, and ask beats allow.
type Effect string

// The effects of a rule.
const (
	EffectAllow Effect = "allow"
	EffectAsk   Effect = "ask"
	EffectDeny  Effect = "deny"
)

// Rule is a standing answer of the user's.
type Rule struct {
	ID        string    `json:"id"`
	Workspace string    `json:"workspace,omitempty" doc:"The ID of the workspace that it is for. Absent if it is for all."`
	Pattern   string    `json:"pattern" doc:"Such as Shell(npm test *), Read(docs/**), Write(src/**), WebFetch(*.example.org) or Mcp(server:tool)."`
	Effect    Effect    `json:"effect" enum:"allow,ask,deny"`
	CreatedAt time.Time `json:"createdAt"`
}

// AddRule asks for a new rule.
type AddRule struct {
	Workspace string `json:"workspace,omitempty"`
	Pattern   string `json:"pattern"`
	Effect    Effect `json:"effect" enum:"allow,ask,deny"`
}

// RuleList holds the user's rules, oldest first.
type RuleList struct {
	Rules []Rule `json:"rules"`
}
