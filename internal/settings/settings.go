// Package settings reads settings.json. It accepts the file as people save it, and
// reports a broken one with its line and column.
package settings

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/jsonc"
)

// Settings is the content of settings.json. Unknown keys are ignored, so a newer file still loads.
type Settings struct {
	DefaultHarness   string             `json:"defaultHarness"`
	Harnesses        map[string]Harness `json:"harnesses"`
	MaxWorkingAgents int                `json:"maxWorkingAgents"`

	// The built-in harness's models are named PROVIDER/MODEL.
	Providers     map[string]Provider `json:"providers"`
	DefaultModel  string              `json:"defaultModel"`
	FallbackModel string              `json:"fallbackModel"`

	AgentBudget api.Budget   `json:"agentBudget"`
	DailyBudget api.Budget   `json:"dailyBudget"`
	Unpriced    api.Unpriced `json:"unpriced"`
	OnLimit     api.OnLimit  `json:"onLimit"`
	// StallMinutes is how long an agent may be silent before it is flagged. With 0 it never is.
	StallMinutes float64 `json:"stallMinutes"`
	// MaxRestarts is how often in a row a harness that dies is started again.
	MaxRestarts int `json:"maxRestarts"`

	Sandbox string `json:"sandbox"`
	// SandboxWritable is more folders that confined commands may write to.
	SandboxWritable []string `json:"sandboxWritable"`

	IDE           string                   `json:"ide"`
	IDECommand    []string                 `json:"ideCommand"`
	TerminalShell []string                 `json:"terminalShell"`
	Notifications api.NotificationSettings `json:"notifications"`

	WorktreeMaxCount             int     `json:"worktreeMaxCount"`
	WorktreeCleanupIntervalHours float64 `json:"worktreeCleanupIntervalHours"`
	TrashRetentionDays           float64 `json:"trashRetentionDays"`
	SnapshotRetentionDays        float64 `json:"snapshotRetentionDays"`

	MaxRunningChecks    int     `json:"maxRunningChecks"`
	CheckTimeoutMinutes float64 `json:"checkTimeoutMinutes"`
	CheckAfterTurn      bool    `json:"checkAfterTurn"`
	// MaxSubagents bounds the whole tree under one agent.
	MaxSubagents     int    `json:"maxSubagents"`
	ConflictForecast bool   `json:"conflictForecast"`
	LandMethod       string `json:"landMethod"`

	Forges             map[string]Forge `json:"forges"`
	AutopilotMaxRounds int              `json:"autopilotMaxRounds"`
	ForgePollSeconds   float64          `json:"forgePollSeconds"`
	// ModelAliases gives short names to HARNESS or HARNESS:MODEL.
	ModelAliases map[string]string `json:"modelAliases"`

	Hosts        map[string]Host `json:"hosts"`
	DefaultCloud string          `json:"defaultCloud"`
}

// Harness is any ACP command, or one to run in a terminal. Under a preset's name, it adjusts that preset.
type Harness struct {
	Command  []string          `json:"command"`
	Env      map[string]string `json:"env"`
	Terminal bool              `json:"terminal"`
}

// Defaults returns the settings in force without a file.
func Defaults() Settings {
	return Settings{
		DefaultHarness: "claude", MaxWorkingAgents: 16,
		Unpriced: api.Unpriced{TokensPerUSD: 1_000_000, MinutesPerUSD: 5}, OnLimit: api.OnLimit{Action: "ask"},
		StallMinutes: 5, MaxRestarts: 2, Sandbox: "auto",
		IDE: "auto", Notifications: api.NotificationSettings{Done: true, Failed: true, NeedsYou: true},
		WorktreeMaxCount: 25, WorktreeCleanupIntervalHours: 6, TrashRetentionDays: 7, SnapshotRetentionDays: 30,
		MaxRunningChecks: 2, CheckTimeoutMinutes: 10, CheckAfterTurn: true, MaxSubagents: 50, ConflictForecast: true, LandMethod: "merge",
		AutopilotMaxRounds: 10, ForgePollSeconds: 30,
	}
}

// clone returns settings that share no list or map with s.
func (s Settings) clone() Settings {
	s.SandboxWritable, s.IDECommand, s.TerminalShell = slices.Clone(s.SandboxWritable), slices.Clone(s.IDECommand), slices.Clone(s.TerminalShell)
	s.Harnesses, s.Providers, s.ModelAliases = maps.Clone(s.Harnesses), maps.Clone(s.Providers), maps.Clone(s.ModelAliases)
	for name, h := range s.Harnesses {
		h.Command, h.Env = slices.Clone(h.Command), maps.Clone(h.Env)
		s.Harnesses[name] = h
	}
	for name, p := range s.Providers {
		p.Models = maps.Clone(p.Models)
		s.Providers[name] = p
	}
	s.Hosts, s.Forges = maps.Clone(s.Hosts), maps.Clone(s.Forges)
	for name, h := range s.Hosts {
		s.Hosts[name] = h.clone()
	}
	return s
}

// CleanupInterval is the time between cleanups.
func (s Settings) CleanupInterval() time.Duration {
	return max(hours(s.WorktreeCleanupIntervalHours), time.Second)
}

// TrashRetention is how long the trash keeps a worktree.
func (s Settings) TrashRetention() time.Duration { return hours(24 * s.TrashRetentionDays) }

// SnapshotRetention is how long checkpoints, and what operations saved, are kept.
func (s Settings) SnapshotRetention() time.Duration { return hours(24 * s.SnapshotRetentionDays) }

// StallAfter is how long an agent may be silent before it is flagged. With 0 it never is.
func (s Settings) StallAfter() time.Duration { return hours(s.StallMinutes / 60) }

// CheckTimeout is how long a check may run, given its own limit in minutes, or 0 if it has none.
func (s Settings) CheckTimeout(own float64) time.Duration {
	return hours(cmp.Or(own, s.CheckTimeoutMinutes) / 60)
}

// hours stops at a century, so that a huge number meant as "for ever" cannot overflow into the past.
func hours(n float64) time.Duration {
	const century = 100 * 365 * 24
	return time.Duration(min(n, century) * float64(time.Hour))
}

// Load reads the file at path. A missing file gives the defaults, and so does a broken one, with an error.
func Load(path string) (Settings, error) {
	text, err := jsonc.ReadText(path)
	return fromText(Defaults(), path, text, err)
}

// fromText takes the two results of reading the file, and lays what that sets over base.
func fromText(base Settings, path string, text []byte, err error) (Settings, error) {
	if errors.Is(err, fs.ErrNotExist) {
		return base.clone(), nil
	}
	var doc *jsonc.Document
	if err == nil {
		doc, err = jsonc.Parse(text)
	}
	var loaded Settings
	if err == nil {
		loaded, err = decode(base, doc)
	}
	if err != nil {
		return base.clone(), broken(path, err)
	}
	return loaded, nil
}

func broken(path string, cause error) error {
	return api.Errorf(api.CodeBadSettings, "%s: %v. Correct the file and save it.", path, cause)
}

func decode(base Settings, doc *jsonc.Document) (Settings, error) {
	loaded := base.clone()
	loaded.Forges = nil // the file may spell one of the base's in another way
	if err := doc.Decode(&loaded); err != nil {
		return loaded, errors.New(strings.Replace(err.Error(), "HostSpec.", "", 1)) // the decoder names an embedded type as if it were a key
	}
	if found := loaded.validate(); found != nil {
		return loaded, doc.ErrorAt(found.keys, found.text)
	}
	loaded.addForges(base.Forges)
	return loaded, nil
}
