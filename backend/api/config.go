package api

// ConfigUse says who acts on a piece of configuration.
type ConfigUse string

// The uses of configuration.
const (
	UsedBySpinney ConfigUse = "spinney"
	UsedByHarness ConfigUse = "harness" // it reads the file itself
	UseUnapproved ConfigUse = "unapproved"
	UseNone       ConfigUse = "none"
)

// Config is what a repository and the user's own files tell agents, and what becomes of it under one harness.
type Config struct {
	Harness         string        `json:"harness" doc:"The name of the harness that this holds for."`
	Entries         []ConfigEntry `json:"entries"`
	Commands        []Command     `json:"commands" doc:"What a prompt can start with, after a slash."`
	HarnessCommands []Command     `json:"harnessCommands,omitempty" doc:"The harness's own, as it last listed them in this workspace."`
	Warnings        []string      `json:"warnings,omitempty" doc:"About what was found and could not be used."`
}

// ConfigEntry is one piece of configuration.
type ConfigEntry struct {
	Kind   string    `json:"kind" enum:"instructions,rule,skill,command,ignore,permission,mcp,hook"`
	Name   string    `json:"name"`
	Source string    `json:"source" doc:"The file's full path."`
	Detail string    `json:"detail,omitempty" doc:"When it applies, or what it runs. Never a secret's value."`
	Use    ConfigUse `json:"use" enum:"spinney,harness,unapproved,none"`
	Note   string    `json:"note,omitempty" doc:"Why it is not used, or how far."`
}

// Command is a saved prompt, a skill or something of a harness's own that the user can call by name.
type Command struct {
	Name        string `json:"name" doc:"Without the slash."`
	Description string `json:"description,omitempty"`
	Hint        string `json:"hint,omitempty" doc:"What to type after it."`
}
