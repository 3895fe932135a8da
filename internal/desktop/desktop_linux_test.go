package desktop

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/artifact"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/idleagents"
)

func TestAHarnessKeepsTheUsersScreenUntilItsDesktopRuns(t *testing.T) {
	programs := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(programs, "Xtigervnc"), nil, 0o700))
	t.Setenv("PATH", programs)
	t.Setenv("WAYLAND_DISPLAY", "")
	t.Setenv("DISPLAY", "the-users")
	s := New(Options{Dir: t.TempDir()})
	list, readable, off := s.Variables("a1")
	assert.Empty(t, list)
	assert.DirExists(t, readable, "its sandbox must let the cookie through later")

	s.seats["a1"].display = &display{}
	running, _, version := s.Variables("a1")
	assert.Len(t, running, 2)
	assert.NotEqual(t, off, version, "nothing else tells it of a desktop that the user started")
	s.noteAsked("a1")
	list, _, version = s.Variables("a1")
	assert.Equal(t, running, list)
	assert.Equal(t, off, version, "what it has started there must outlast the turn")

	t.Setenv("DISPLAY", "")
	s.seats["a1"].display = nil
	list, _, _ = s.Variables("a1")
	assert.Equal(t, running, list, "with no screen to keep, it has the way from the start")
}

func TestARecordingThatCannotBeSavedYetIsLeftForTheNextDaemon(t *testing.T) {
	home := idleagents.New(t, gitrepo.New(t).Dir)
	id, dir, inTheWay := home.Start("Shown").ID, t.TempDir(), filepath.Join(home.Dir, "in-the-way")
	video := filepath.Join(dir, "recordings", id+".cut")
	require.NoError(t, os.Mkdir(filepath.Dir(video), 0o700))
	require.NoError(t, os.WriteFile(video, []byte("frames"), 0o600))
	require.NoError(t, os.WriteFile(inTheWay, nil, 0o600))
	artifacts := artifact.New(artifact.Options{Store: home.Store, Agents: home.Agents, Home: home.Dir, DraftDir: filepath.Join(inTheWay, "drafts")})
	New(Options{Dir: dir, Artifacts: artifacts}).salvage(t.Context())
	assert.FileExists(t, video)

	require.NoError(t, os.Remove(inTheWay))
	New(Options{Dir: dir, Artifacts: artifacts}).salvage(t.Context())
	assert.NoFileExists(t, video)
	saved, err := artifacts.List(t.Context(), id)
	require.NoError(t, err)
	assert.Len(t, saved.Artifacts, 1)
}
