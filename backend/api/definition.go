package api

// DefinitionScope says where a definition is kept.
type DefinitionScope string

// The scopes of a definition. Where two share a name, the earlier scope wins.
const (
	DefinitionProject DefinitionScope = "project" // in a root
	DefinitionSaved   DefinitionScope = "saved"   // in Spinney's home
	DefinitionUser    DefinitionScope = "user"    // in the user's own .cursor or .claude
	DefinitionShipped DefinitionScope = "shipped"
)

// DefinitionSpec is what a definition says.
type DefinitionSpec struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty" doc:"When to use it. Agents choose by this."`
	Prompt      string `json:"prompt" doc:"Told to the subagent before its task."`
	Harness     string `json:"harness,omitempty" doc:"By default, the parent's."`
	Model       string `json:"model,omitempty" doc:"By default, or if the harness does not have it, the parent's."`
	ReadOnly    bool   `json:"readOnly,omitempty"`
	Shared      bool   `json:"shared,omitempty" doc:"It works in its parent's checkouts."`
}

// Definition is a kind of subagent, saved under a name.
type Definition struct {
	DefinitionSpec
	Scope    DefinitionScope `json:"scope" enum:"project,saved,user,shipped"`
	Source   string          `json:"source,omitempty" doc:"Its file. A shipped one has none."`
	Tools    []string        `json:"tools,omitempty" doc:"The tools that its file keeps it to. The subagent is told so; only readOnly is enforced."`
	Replaces bool            `json:"replaces,omitempty" doc:"It stands in for a shipped one of this name."`
}

// DefinitionList holds the definitions in force, by name.
type DefinitionList struct {
	Definitions []Definition `json:"definitions"`
	Warnings    []string     `json:"warnings,omitempty" doc:"Files that could not be used."`
}

// SaveDefinition writes a definition's file.
type SaveDefinition struct {
	DefinitionSpec
	Workspace string `json:"workspace,omitempty" doc:"Save it in .cursor/agents of this workspace's first root. By default it goes in Spinney's home, for every workspace."`
	Replace   bool   `json:"replace,omitempty" doc:"Replace a saved or shipped one of this name. A file in a root is never replaced."`
}

// StartSubagent asks for a subagent whose result goes to its parent.
type StartSubagent struct {
	Prompt      string      `json:"prompt,omitempty" doc:"The task, with all that it needs to know: it does not see the parent's conversation. Optional with a definition."`
	Title       string      `json:"title,omitempty" doc:"A short name. By default, the start of the prompt."`
	Definition  string      `json:"definition,omitempty" doc:"The name of a definition to start from."`
	Harness     string      `json:"harness,omitempty" doc:"By default, the definition's or else the parent's."`
	Model       string      `json:"model,omitempty" doc:"A model or a model alias. By default, the definition's or else the parent's."`
	Permissions Permissions `json:"permissions,omitempty" enum:"read-only,ask,edits,auto" doc:"By default, and at most, the parent's."`
	Shared      *bool       `json:"shared,omitempty" doc:"Work in the parent's checkouts, and not in worktrees that start from its files."`
	Host        string      `json:"host,omitempty" doc:"local, cloud or a host's name, only if the user asked for one. By default, the parent's."`
}

// SubagentList holds an agent's subagents, oldest first.
type SubagentList struct {
	Agents []Agent `json:"agents"`
}
