package api

// Clash is a conflict that a trial merge of an agent's files has found.
type Clash struct {
	With  string   `json:"with,omitempty" doc:"The other agent. Absent for the base branch."`
	Root  string   `json:"root"`
	Paths []string `json:"paths" doc:"At most the first 20."`
}

// Forecast lists the conflicts between all agents' unmerged work.
type Forecast struct {
	Conflicts []ForecastConflict `json:"conflicts"`
	Warnings  []string           `json:"warnings,omitempty" doc:"The agents that could not be tried, and why."`
}

// ForecastConflict is a trial merge that did not come out clean, in one repository.
type ForecastConflict struct {
	Agents []string `json:"agents" doc:"Two, the older first. One, if the conflict is with its base branch."`
	Branch string   `json:"branch,omitempty" doc:"That base branch."`
	Root   string   `json:"root" doc:"The first agent's root in the repository."`
	Paths  []string `json:"paths" doc:"Relative to the top of the repository."`
}

// AgentForecast holds the conflicts that are forecast for one agent.
type AgentForecast struct {
	Clashes []ClashDetail `json:"clashes"`
}

// ClashDetail is a Clash with the lines that clash.
type ClashDetail struct {
	With      string     `json:"with,omitempty" doc:"The other agent. Absent for the base branch."`
	Branch    string     `json:"branch,omitempty" doc:"That base branch."`
	Root      string     `json:"root"`
	Conflicts []Conflict `json:"conflicts" doc:"At most the first 100. In their hunks, agent is this agent, and yours is the other side."`
	More      int        `json:"more,omitempty" doc:"How many were left out."`
}

// TellOfConflict asks to steer two agents away from a conflict between them.
type TellOfConflict struct {
	With     string `json:"with" doc:"The other agent."`
	GivesWay string `json:"givesWay,omitempty" doc:"The one of the two that is asked to rework its change. By default, the newer."`
	Note     string `json:"note,omitempty" maxLength:"10000" doc:"Your own words, for both."`
}

// ToldOfConflict reports that both agents were told.
type ToldOfConflict struct {
	Keeps    Agent    `json:"keeps"`
	GivesWay Agent    `json:"givesWay"`
	Warnings []string `json:"warnings,omitempty" doc:"Why the one that keeps its change could not be told."`
}
