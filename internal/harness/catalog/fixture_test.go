package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/testkit/scriptedagent"
)

func TestMain(m *testing.M) {
	scriptedagent.RunIfAsked()
	claudeManagedSettings, qwenSystemDefaults = nil, nil // this machine's own
	os.Exit(m.Run())
}

// fixture is a machine with an empty home and nothing on its PATH.
type fixture struct {
	*testing.T
	*Catalog
	home    string
	custom  map[string]settings.Harness
	changes chan api.Harness
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, home: t.TempDir(), custom: map[string]settings.Harness{}, changes: make(chan api.Harness, 1000)}
	temp := t.TempDir()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "") // restores it afterwards
		require.NoError(t, os.Unsetenv(name))
	}
	t.Setenv("HOME", f.home)
	t.Setenv("TMPDIR", temp)
	t.Setenv("PATH", f.path("bin"))
	f.Catalog = New(Options{
		Dir:     f.path("harnesses"),
		Tracker: proc.NewTracker(f.path("children")),
		Custom:  func() map[string]settings.Harness { return f.custom },
		Demo:    scriptedagent.Command(),
		Changed: func(h api.Harness) { f.changes <- h },
	})
	t.Cleanup(f.Close)
	return f
}

func (f *fixture) path(name string) string { return filepath.Join(f.home, name) }

func (f *fixture) write(name, text string) {
	require.NoError(f, os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
	require.NoError(f, os.WriteFile(f.path(name), []byte(text), 0o700))
}

func (f *fixture) program(name, script string) { f.write("bin/"+name, "#!/bin/sh\n"+script+"\n") }

func (f *fixture) get(name string) api.Harness {
	list := f.List(f.Context())
	return list[slices.IndexFunc(list, func(h api.Harness) bool { return h.Name == name })]
}
