package api

// Settings is what clients need of settings.json. It leaves out harnesses' environments, which may hold secrets.
type Settings struct {
	Path                         string               `json:"path"`
	DefaultHarness               string               `json:"defaultHarness"`
	MaxWorkingAgents             int                  `json:"maxWorkingAgents"`
	WorktreeMaxCount             int                  `json:"worktreeMaxCount"`
	WorktreeCleanupIntervalHours float64              `json:"worktreeCleanupIntervalHours"`
	TrashRetentionDays           float64              `json:"trashRetentionDays"`
	SnapshotRetentionDays        float64              `json:"snapshotRetentionDays"`
	DefaultModel                 string               `json:"defaultModel" doc:"The built-in harness's, as PROVIDER/MODEL."`
	FallbackModel                string               `json:"fallbackModel" doc:"Takes over from the built-in harness's model in an outage."`
	AgentBudget                  Budget               `json:"agentBudget" doc:"What each new agent gets."`
	DailyBudget                  Budget               `json:"dailyBudget" doc:"For all agents together, from midnight to midnight on the daemon's clock."`
	Unpriced                     Unpriced             `json:"unpriced"`
	OnLimit                      OnLimit              `json:"onLimit"`
	StallMinutes                 float64              `json:"stallMinutes"`
	Sandbox                      string               `json:"sandbox" enum:"auto,off"`
	SandboxWritable              []string             `json:"sandboxWritable"`
	MaxRestarts                  int                  `json:"maxRestarts"`
	IDE                          string               `json:"ide" doc:"An IDE's name, auto for the first that is installed, or command for ideCommand."`
	IDECommand                   []string             `json:"ideCommand"`
	TerminalShell                []string             `json:"terminalShell" doc:"Empty for the user's login shell."`
	Notifications                NotificationSettings `json:"notifications"`
	MaxRunningChecks             int                  `json:"maxRunningChecks" doc:"Over all agents. The rest wait in order."`
	CheckTimeoutMinutes          float64              `json:"checkTimeoutMinutes" doc:"For a check that names no limit of its own."`
	CheckAfterTurn               bool                 `json:"checkAfterTurn" doc:"Run the checks after each turn that changed files."`
	MaxSubagents                 int                  `json:"maxSubagents" doc:"In the whole tree under one agent."`
	ConflictForecast             bool                 `json:"conflictForecast"`
	LandMethod                   string               `json:"landMethod" enum:"merge,squash,rebase"`
	AutopilotMaxRounds           int                  `json:"autopilotMaxRounds"`
	ForgePollSeconds             float64              `json:"forgePollSeconds" doc:"How often a pull request is read while something is awaited."`
	ModelAliases                 map[string]string    `json:"modelAliases" doc:"Short names for HARNESS or HARNESS:MODEL."`
	Harnesses                    []HarnessSetting     `json:"harnesses"`
	Error                        *Error               `json:"error,omitempty" doc:"Set while the file is broken. No agent starts until it is mended."`
}

// UpdateSettings writes the fields that are set into settings.json, and keeps the rest of the file as it is.
type UpdateSettings struct {
	DefaultHarness *string  `json:"defaultHarness,omitempty"`
	DefaultModel   *string  `json:"defaultModel,omitempty"`
	FallbackModel  *string  `json:"fallbackModel,omitempty"`
	AgentBudget    *Budget  `json:"agentBudget,omitempty"`
	DailyBudget    *Budget  `json:"dailyBudget,omitempty"`
	OnLimit        *OnLimit `json:"onLimit,omitempty"`
	StallMinutes   *float64 `json:"stallMinutes,omitempty"`
	Sandbox        *string  `json:"sandbox,omitempty" enum:"auto,off"`

	SandboxWritable              *[]string             `json:"sandboxWritable,omitempty"`
	MaxWorkingAgents             *int                  `json:"maxWorkingAgents,omitempty"`
	MaxRestarts                  *int                  `json:"maxRestarts,omitempty"`
	Unpriced                     *Unpriced             `json:"unpriced,omitempty"`
	WorktreeMaxCount             *int                  `json:"worktreeMaxCount,omitempty"`
	WorktreeCleanupIntervalHours *float64              `json:"worktreeCleanupIntervalHours,omitempty"`
	TrashRetentionDays           *float64              `json:"trashRetentionDays,omitempty"`
	SnapshotRetentionDays        *float64              `json:"snapshotRetentionDays,omitempty"`
	IDE                          *string               `json:"ide,omitempty"`
	IDECommand                   *[]string             `json:"ideCommand,omitempty"`
	TerminalShell                *[]string             `json:"terminalShell,omitempty"`
	Notifications                *NotificationSettings `json:"notifications,omitempty"`

	MaxRunningChecks    *int               `json:"maxRunningChecks,omitempty"`
	CheckTimeoutMinutes *float64           `json:"checkTimeoutMinutes,omitempty"`
	CheckAfterTurn      *bool              `json:"checkAfterTurn,omitempty"`
	MaxSubagents        *int               `json:"maxSubagents,omitempty"`
	ConflictForecast    *bool              `json:"conflictForecast,omitempty"`
	LandMethod          *string            `json:"landMethod,omitempty" enum:"merge,squash,rebase"`
	AutopilotMaxRounds  *int               `json:"autopilotMaxRounds,omitempty"`
	ForgePollSeconds    *float64           `json:"forgePollSeconds,omitempty"`
	ModelAliases        *map[string]string `json:"modelAliases,omitempty" doc:"Replaces them all."`
}

// NotificationSettings says what the user is told of while looking elsewhere.
type NotificationSettings struct {
	Done          bool `json:"done"`
	Failed        bool `json:"failed"`
	NeedsYou      bool `json:"needsYou"`
	RaiseWhenDone bool `json:"raiseWhenDone" doc:"Bring the window forward when an agent finishes."`
}

// HarnessSetting is a harness as settings.json defines or adjusts it.
type HarnessSetting struct {
	Name      string   `json:"name"`
	Command   []string `json:"command"`
	Terminal  bool     `json:"terminal"`
	Variables []string `json:"variables" doc:"The names in its environment. The values may be secrets, and are never sent."`
}

// SaveHarness defines a harness in settings.json, or changes one.
type SaveHarness struct {
	Name     string            `json:"name"`
	Command  []string          `json:"command" doc:"May be empty under a preset's name."`
	Terminal bool              `json:"terminal,omitempty" doc:"Run it in a terminal. Otherwise it speaks ACP."`
	Env      map[string]string `json:"env,omitempty" doc:"Variables to set. Others stay as they are."`
	Unset    []string          `json:"unset,omitempty" doc:"Variables to remove."`
}
