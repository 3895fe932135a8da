package agent

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/terminal"
	"github.com/spinney-app/spinney/internal/worktree"
)

// OpenShell starts the user's shell in a new terminal, in one of an agent's checkouts.
func (m *Manager) OpenShell(ctx context.Context, agent api.Agent, request api.OpenTerminal) (*terminal.Terminal, error) {
	checkout, err := checkoutAt(agent, request.Root)
	if err != nil {
		return nil, err
	}
	shell, err := terminal.Shell(m.lastGoodSettings().TerminalShell)
	if err != nil {
		return nil, err
	}
	title := strings.TrimSuffix(filepath.Base(shell[0]), ".exe")
	t, err := m.opts.Terminals.Open(terminal.Spec{AgentID: agent.ID, Purpose: api.TerminalShell, Title: title, Root: checkout.Root, Size: request.Size})
	if err != nil {
		return nil, err
	}
	if err := m.StartShell(ctx, agent, t); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// StartShell starts the user's shell in a terminal where nothing runs, wherever the agent's checkout now is.
func (m *Manager) StartShell(ctx context.Context, agent api.Agent, t *terminal.Terminal) error {
	shell, err := terminal.Shell(m.lastGoodSettings().TerminalShell)
	if err != nil {
		return err
	}
	if err := requireRunsHere(agent); err != nil {
		return err
	}
	before := t.Describe()
	checkout, err := checkoutAt(agent, before.Root)
	if err != nil {
		return err
	}
	if _, err := worktree.OpenAll(ctx, []api.Checkout{checkout}); err != nil {
		return err
	}
	return m.WhileIn(ctx, agent.ID, checkout, func() error {
		if before.Path != "" && !before.Running {
			t.Say("A new shell, in " + checkout.Path)
		}
		variables := append(m.DisplayVariables(agent.ID), setup.Variables(checkout)...)
		_, err := t.Run(terminal.Command{Args: shell, Dir: checkout.Path, Env: terminal.Environment(checkout.Path, variables...)})
		return err
	})
}

func checkoutAt(agent api.Agent, root string) (api.Checkout, error) {
	var roots []string
	for _, checkout := range agent.Checkouts {
		if root == "" || root == checkout.Root || root == checkout.Path {
			return checkout, nil
		}
		roots = append(roots, checkout.Root)
	}
	return api.Checkout{}, api.Errorf(api.CodeInvalid, "%q is not one of the agent's roots: %s.", root, strings.Join(roots, ", "))
}

// TerminalInUse reports whether anything but an idle shell runs in an agent's terminals.
func (m *Manager) TerminalInUse(id string) bool {
	return slices.ContainsFunc(m.opts.Terminals.Of(id), func(t *terminal.Terminal) bool {
		now := t.Describe()
		return now.Running && (now.Purpose != api.TerminalShell || now.Busy != "")
	})
}

// PruneTerminals lets go of the terminals and saved output of agents that are gone for good: those whose trash was emptied,
// and archived ones whose last turn ended before a time.
func (m *Manager) PruneTerminals(ctx context.Context, before time.Time) (err error) {
	isGone := func(a api.Agent) bool {
		return !a.Pinned && (a.Discarded != nil && a.Discarded.TrashEmptied || a.Archived && a.StatusAt.Before(before))
	}
	for _, id := range m.opts.Terminals.Holders() {
		state, failure := m.Get(ctx, id)
		switch {
		case api.HasCode(failure, api.CodeNotFound):
			failure = m.opts.Terminals.Forget(id)
		case failure == nil && isGone(state.Agent):
			_, failure = m.call(ctx, id, func(r *runner) error { // where its programs start
				if !isGone(r.agent) || r.turn != nil || r.session != nil {
					return nil
				}
				return m.opts.Terminals.Forget(id)
			})
		}
		err = errors.Join(err, failure)
	}
	return err
}

// endTerminals ends what runs in the agent's terminals, which keep their output.
func (r *runner) endTerminals(ending *sync.WaitGroup, reason string) {
	for _, program := range r.m.opts.Terminals.Programs(r.id) {
		ending.Go(func() { program.End(reason) })
	}
}

const endedByDiscard = "It was ended to discard the agent's worktree."

func (r *runner) whyTerminalsEnd() string {
	switch {
	case r.closing:
		return "The daemon was stopped."
	case !isLocal(r.agent):
		return "It was ended because the agent moved to another host."
	case r.agent.Discarded != nil:
		return endedByDiscard
	case r.agent.Archived:
		return "It was ended when the agent was archived."
	}
	return "It was ended because the agent moved to another folder."
}
