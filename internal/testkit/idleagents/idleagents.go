// Package idleagents gives a test the real agent manager and operation log, with agents that never start a harness.
// The test edits their files itself.
package idleagents

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/terminal"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/workspace"
)

// patience only keeps a test that has failed from hanging.
const patience = 2 * time.Minute

// Home holds the agents of one trusted workspace.
type Home struct {
	Dir        string
	Store      *store.Store
	Agents     *agent.Manager
	Operations *oplog.Log
	Workspace  api.Workspace

	t testing.TB
}

// noHarness accepts every choice. An agent that is sent a message would call a method that it lacks.
type noHarness struct{ agent.Harnesses }

func (noHarness) Check(context.Context, string) error                         { return nil }
func (noHarness) CheckChoices(context.Context, string, harness.Choices) error { return nil }
func (noHarness) InTerminal(string) bool                                      { return false }
func (noHarness) Preset(string) string                                        { return "" }

// New returns a home that trusts these roots.
func New(t testing.TB, roots ...string) *Home {
	t.Helper()
	h := &Home{Dir: gitrepo.TempDir(t), t: t}
	var err error
	h.Store, err = store.Open(t.Context(), filepath.Join(h.Dir, "spinney.db"))
	require.NoError(t, err)
	tracker := proc.NewTracker(filepath.Join(h.Dir, "processes"))
	terminals := terminal.NewPool(terminal.Options{Tracker: tracker, Dir: filepath.Join(h.Dir, "terminals"), Changed: func(string) {}})
	h.Agents = agent.NewManager(agent.Options{
		Store: h.Store, Harnesses: noHarness{}, Tracker: tracker, Terminals: terminals,
		Settings: func() (settings.Settings, error) { return settings.Defaults(), nil },
		Home:     h.Dir, WorktreeDir: filepath.Join(h.Dir, "worktrees"), OutputDir: filepath.Join(h.Dir, "outputs"),
	})
	t.Cleanup(func() {
		h.Agents.Close()
		terminals.Close()
		assert.NoError(t, h.Store.Close())
	})
	h.Operations = oplog.New(h.Store, filepath.Join(h.Dir, "operations"), h.Agents)
	h.Workspace, err = workspace.Add(t.Context(), h.Store, api.AddWorkspace{Roots: roots, Trust: true})
	require.NoError(t, err)
	return h
}

// Agent is an idle agent. Its Repo is the checkout of its first root.
type Agent struct {
	*gitrepo.Repo
	ID    string
	Roots []*gitrepo.Repo
}

// Start makes an agent in worktrees.
func (h *Home) Start(title string) Agent {
	return h.StartAs(api.StartAgent{Title: title}, agent.Birth{})
}

// Child makes a subagent in worktrees.
func (h *Home) Child(parent Agent, title string) Agent {
	return h.StartAs(api.StartAgent{Title: title}, agent.Birth{Parent: parent.ID})
}

// StartAs makes an agent, and waits until its checkouts are set up.
func (h *Home) StartAs(request api.StartAgent, birth agent.Birth) Agent {
	h.t.Helper()
	request.Workspace, request.Prompt, birth.NoTurn = h.Workspace.ID, "Wait", true
	state, err := h.Agents.StartAs(h.t.Context(), request, birth)
	require.NoError(h.t, err)
	made := Agent{ID: state.Agent.ID}
	ready := h.Until(made, func(a api.Agent) bool { return !a.InTurn() })
	require.Nil(h.t, ready.Error)
	for _, c := range ready.Checkouts {
		made.Roots = append(made.Roots, gitrepo.At(h.t, c.Path))
	}
	made.Repo = made.Roots[0]
	return made
}

// Get returns an agent as it is stored.
func (h *Home) Get(a Agent) api.Agent { return h.Until(a, func(api.Agent) bool { return true }) }

// Until waits for an agent to meet a condition.
func (h *Home) Until(a Agent, met func(api.Agent) bool) api.Agent {
	h.t.Helper()
	for timeout := time.After(patience); ; {
		changed := h.Store.Changed()
		state, err := h.Agents.Get(h.t.Context(), a.ID)
		require.NoError(h.t, err)
		if met(state.Agent) {
			return state.Agent
		}
		select {
		case <-changed:
		case <-timeout:
			require.FailNow(h.t, "the agent never met the condition", "%+v", state.Agent)
		}
	}
}

// Lines is a file of 30 numbered lines that start with name, with some replaced: pass each one's number, then its text.
func Lines(name string, edits ...any) string {
	lines := make([]string, 30)
	for i := range lines {
		lines[i] = fmt.Sprintf("%s %d", name, i+1)
	}
	for i := 0; i < len(edits); i += 2 {
		lines[edits[i].(int)-1] = edits[i+1].(string)
	}
	return strings.Join(lines, "\n") + "\n"
}

// Repo returns a repository whose one commit has these files, each made by Lines.
func Repo(t testing.TB, dir string, files ...string) *gitrepo.Repo {
	t.Helper()
	repo := gitrepo.InitAt(t, dir)
	for _, name := range files {
		repo.Write(name, Lines(name))
	}
	repo.Commit("Start")
	return repo
}
