// Package settings reads settings.json. It accepts the file as people save it, and
// reports a broken one with its line and column.
package settings

import (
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

	WorktreeMaxCount             int     `json:"worktreeMaxCount"`
	WorktreeCleanupIntervalHours float64 `json:"worktreeCleanupIntervalHours"`
	TrashRetentionDays           float64 `json:"trashRetentionDays"`
	SnapshotRetentionDays        float64 `json:"snapshotRetentionDays"`
}

// Harness is any ACP command. Under a preset's name, it adjusts that preset.
type Harness struct {
	Command []string          `json:"command"`
	Env     map[string]string `json:"env"`
}

// Provider serves models to the built-in harness. Under a known provider's name, it adjusts that one.
type Provider struct {
	API       api.ProviderAPI `json:"api"`
	BaseURL   string          `json:"baseUrl"`
	APIKeyEnv string          `json:"apiKeyEnv"`
}

// Defaults returns the settings in force without a file.
func Defaults() Settings {
	return Settings{
		DefaultHarness: "claude", MaxWorkingAgents: 16,
		Unpriced: api.Unpriced{TokensPerUSD: 1_000_000, MinutesPerUSD: 5}, OnLimit: api.OnLimit{Action: "ask"},
		StallMinutes: 5, MaxRestarts: 2, Sandbox: "auto",
		WorktreeMaxCount: 25, WorktreeCleanupIntervalHours: 6, TrashRetentionDays: 7, SnapshotRetentionDays: 30,
	}
}

// CleanupInterval is the time between cleanups.
func (s Settings) CleanupInterval() time.Duration {
	return max(hours(s.WorktreeCleanupIntervalHours), time.Second)
}

// TrashRetention is how long the trash keeps a worktree.
func (s Settings) TrashRetention() time.Duration { return hours(24 * s.TrashRetentionDays) }

// SnapshotRetention is how long checkpoints, and what operations saved, are kept.
func (s Settings) SnapshotRetention() time.Duration { return hours(24 * s.SnapshotRetentionDays) }

// hours stops at a century, so that a huge number meant as "for ever" cannot overflow into the past.
func hours(n float64) time.Duration {
	const century = 100 * 365 * 24
	return time.Duration(min(n, century) * float64(time.Hour))
}

// Load reads the file at path. A missing file gives the defaults, and so does a broken one, with an error.
func Load(path string) (Settings, error) {
	loaded := Defaults()
	doc, err := jsonc.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return loaded, nil
	}
	if err == nil {
		err = doc.Decode(&loaded)
	}
	if err == nil {
		err = loaded.validate(doc)
	}
	if err != nil {
		return Defaults(), api.Errorf(api.CodeBadSettings, "%s: %v. Correct the file and save it.", path, err)
	}
	return loaded, nil
}

func (s Settings) validate(doc *jsonc.Document) error {
	for _, rule := range []struct {
		key, must string
		met       bool
	}{
		{"maxWorkingAgents", "be at least 1", s.MaxWorkingAgents >= 1},
		{"defaultHarness", "name a harness", s.DefaultHarness != ""},
		{"worktreeMaxCount", "be at least 1", s.WorktreeMaxCount >= 1},
		{"worktreeCleanupIntervalHours", "be more than 0", s.WorktreeCleanupIntervalHours > 0},
		{"trashRetentionDays", "be 0 or more", s.TrashRetentionDays >= 0},
		{"snapshotRetentionDays", "be 0 or more", s.SnapshotRetentionDays >= 0},
	} {
		if !rule.met {
			return doc.ErrorAt([]string{rule.key}, rule.key+" must "+rule.must)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Harnesses)) {
		at := []string{"harnesses", name}
		if name == "" || strings.ContainsAny(name, "/:,") {
			return doc.ErrorAt(at, `a harness's name must not be empty or hold "/", ":" or ","`)
		}
		if command := s.Harnesses[name].Command; len(command) > 0 && command[0] == "" {
			return doc.ErrorAt(append(at, "command"), "the command must start with a program")
		}
		for variable := range s.Harnesses[name].Env {
			if variable == "" || strings.ContainsAny(variable, "=\x00") {
				return doc.ErrorAt(append(at, "env", variable), `a variable's name must not be empty or hold "="`)
			}
		}
	}
	return nil
}
