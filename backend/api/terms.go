package api

// HostHome is where another host's daemon shows an agent that has left it. It knows nothing of the user's other hosts.
const HostHome = "home"

// Terms is what the daemon that runs an agent on another host is told of all that is not there.
// It is set on the topmost agent that the daemon has of a tree, and covers the subagents under that.
type Terms struct {
	Epoch   int         `json:"epoch" doc:"The agent's epoch that they hold for."`
	Here    []string    `json:"here" doc:"The names that stand for its host."`
	Hosts   []string    `json:"hosts,omitempty" doc:"The other hosts that its agents may choose for a subagent."`
	Ceiling Permissions `json:"ceiling,omitempty" enum:"read-only,ask,edits,auto" doc:"For a subagent, the most that the agents above it allow."`
	Shares  []Share     `json:"shares,omitempty" doc:"For a subagent, its part of each budget above it."`
}

// Share is the part of a budget that a subagent on another host may spend without a word from the rest of its tree.
type Share struct {
	Of       string `json:"of" doc:"The agent whose budget it is."`
	Budget   Budget `json:"budget" doc:"The whole of it."`
	Withheld Budget `json:"withheld" doc:"What the rest of the tree has spent of it, or may. The share is what remains."`
}

// SubagentHosts lists the hosts that the agents of one tree may choose for their subagents and steps.
type SubagentHosts struct {
	Hosts []string `json:"hosts" doc:"Each is local, cloud or a host's name. An agent's own host needs no place here."`
}
