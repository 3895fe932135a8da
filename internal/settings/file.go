package settings

import (
	"bytes"
	"context"
	"log/slog"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/jsonc"
)

// An editor saves in several steps, and the file may be empty between them.
const settleTime = 100 * time.Millisecond

// File is the live settings.json.
type File struct {
	path    string
	changed func(api.Settings)

	editing        sync.Mutex
	forgeVariables atomic.Pointer[[]string]

	mu sync.Mutex
	// base holds where the file says nothing: the defaults, or what another daemon gave.
	base     Settings
	lastGood Settings
	err      error
	// text is what lastGood was read from, or nil while the file is missing or broken.
	text []byte
}

// Open reads the file, and from then on calls changed when it is found to differ.
func Open(path string, changed func(api.Settings)) *File {
	f := &File{path: path, changed: changed, base: Defaults()}
	f.lastGood, f.err = Load(path)
	f.forgeVariables.Store(new(f.lastGood.ForgeVariables()))
	return f
}

// Current reads the file afresh, so a command that follows a save never sees old values.
// While it is broken, the last good settings come back with the error.
func (f *File) Current() (Settings, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	text, err := jsonc.ReadText(f.path)
	if err == nil && f.text != nil && bytes.Equal(text, f.text) {
		return f.lastGood.clone(), nil
	}
	loaded, err := fromText(f.base, f.path, text, err)
	if f.text = text; err != nil {
		loaded, f.text = f.lastGood, nil
	}
	if !reflect.DeepEqual(loaded, f.lastGood) || !reflect.DeepEqual(err, f.err) {
		f.lastGood, f.err = loaded, err
		f.forgeVariables.Store(new(loaded.ForgeVariables()))
		f.changed(f.describe(loaded, err))
	}
	return loaded.clone(), err
}

// Public returns what clients may see.
func (f *File) Public() api.Settings { return f.describe(f.Current()) }

func (f *File) describe(s Settings, err error) api.Settings {
	public := api.Settings{
		Path: f.path, DefaultHarness: s.DefaultHarness, MaxWorkingAgents: s.MaxWorkingAgents,
		WorktreeMaxCount: s.WorktreeMaxCount, WorktreeCleanupIntervalHours: s.WorktreeCleanupIntervalHours,
		TrashRetentionDays: s.TrashRetentionDays, SnapshotRetentionDays: s.SnapshotRetentionDays,
		DefaultModel: s.DefaultModel, FallbackModel: s.FallbackModel, AgentBudget: s.AgentBudget, DailyBudget: s.DailyBudget,
		Unpriced: s.Unpriced, OnLimit: s.OnLimit, StallMinutes: s.StallMinutes, Sandbox: s.Sandbox,
		SandboxWritable: listed(s.SandboxWritable), MaxRestarts: s.MaxRestarts,
		IDE: s.IDE, IDECommand: listed(s.IDECommand), TerminalShell: listed(s.TerminalShell), Notifications: s.Notifications,
		MaxRunningChecks: s.MaxRunningChecks, CheckTimeoutMinutes: s.CheckTimeoutMinutes, CheckAfterTurn: s.CheckAfterTurn,
		MaxSubagents: s.MaxSubagents, ConflictForecast: s.ConflictForecast, LandMethod: s.LandMethod,
		AutopilotMaxRounds: s.AutopilotMaxRounds, ForgePollSeconds: s.ForgePollSeconds,
		ModelAliases: map[string]string{}, Harnesses: []api.HarnessSetting{},
	}
	maps.Copy(public.ModelAliases, s.ModelAliases)
	for _, name := range slices.Sorted(maps.Keys(s.Harnesses)) {
		h := s.Harnesses[name]
		public.Harnesses = append(public.Harnesses, api.HarnessSetting{
			Name: name, Command: listed(h.Command), Terminal: h.Terminal, Variables: listed(slices.Sorted(maps.Keys(h.Env))),
		})
	}
	if err != nil {
		public.Error = api.AsError(err)
	}
	return public
}

// listed makes an absent list an empty one in JSON.
func listed(words []string) []string { return append([]string{}, words...) }

// Watch reloads the file whenever it is saved, until ctx ends.
func (f *File) Watch(ctx context.Context) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer func() { _ = watcher.Close() }()
	// The folder, because many editors replace the file.
	if err := watcher.Add(filepath.Dir(f.path)); err != nil {
		return err
	}
	settled := time.After(0) // covers a save before the watch began
	for {
		select {
		case <-ctx.Done():
			return nil
		case event := <-watcher.Events:
			if event.Name == f.path {
				settled = time.After(settleTime)
			}
		case err := <-watcher.Errors:
			slog.Warn("may have missed a save of the settings", "error", err)
			settled = time.After(settleTime)
		case <-settled:
			_, _ = f.Current() // reports through changed
		}
	}
}
