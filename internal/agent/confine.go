package agent

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/permit"
	"github.com/spinney-app/spinney/internal/sandbox"
	"github.com/spinney-app/spinney/internal/worktree"
)

// guardState is what a runner knows of its harness's sandbox.
type guardState struct {
	confinement confinement
	// interrupt cancels the prompt that is running, and not its turn. The cause says how the turn carries on.
	interrupt context.CancelCauseFunc

	// The built-in harness reads these from its own goroutines. Each is brought up to date when a call is judged.
	readOnly   atomic.Bool
	unreadable pathFilter
}

// confinement is how a harness is run.
type confinement struct {
	shown    api.Sandbox
	readOnly bool
	// eachCommand is set when the sandbox is around each command, and not around the harness.
	eachCommand bool
}

func (c confinement) confined() bool { return c.shown.Kind != "" && c.shown.Kind != api.SandboxNone }

// Sandbox says what confines agents on this machine.
func (m *Manager) Sandbox() api.Sandbox {
	if m.lastGoodSettings().Sandbox == "off" {
		return api.Sandbox{Kind: api.SandboxNone, Missing: true, Detail: "The sandbox is switched off.", Fix: `Set "sandbox" to "auto" in settings.`}
	}
	return sandbox.Available()
}

// SandboxFinding is Sandbox for a diagnosis. Agents work without one, so its absence is only a warning.
func (m *Manager) SandboxFinding() api.Finding {
	box := m.Sandbox()
	if box.Missing {
		return api.Finding{Name: "Sandbox", Level: api.LevelWarning, Detail: "None. " + box.Detail, Fix: box.Fix}
	}
	return api.Finding{Name: "Sandbox", Level: api.LevelInfo, Detail: string(box.Kind) + ". " + box.Detail, Fix: box.Fix}
}

// confinementFor ignores the mode for a harness's own process, which must be able to write as soon as its plan is accepted.
func (m *Manager) confinementFor(agent api.Agent) confinement {
	preset := m.opts.Harnesses.Preset(agent.Harness)
	if preset == "builtin" {
		box := m.Sandbox()
		return confinement{shown: box, readOnly: permit.ChangesNothing(agent.Permissions, agent.Mode), eachCommand: !box.Missing}
	}
	if agent.Permissions != api.PermissionsAuto && agent.Permissions != api.PermissionsReadOnly {
		if agent.Terminal {
			return confinement{shown: api.Sandbox{Kind: api.SandboxNone, Detail: "It runs with all your rights, and Spinney cannot approve its actions.", Fix: "For a sandbox, give it auto or read-only permissions."}}
		}
		return confinement{shown: api.Sandbox{Kind: api.SandboxNone, Detail: "With these permissions it asks before a command, which then runs with all your rights."}}
	}
	box := m.Sandbox()
	if preset == "codex" && !box.Missing && box.Kind != api.SandboxBubblewrap {
		box.Kind, box.Missing, box.Detail = api.SandboxNone, true, fmt.Sprintf("Codex needs a sandbox of its own, which cannot start inside %s. "+
			"That one does not hide Spinney's files, and a command that Codex asks for runs outside it.", box.Kind)
	}
	return confinement{shown: box, readOnly: agent.Permissions == api.PermissionsReadOnly}
}

// confine gives a spec its sandbox, if the agent is to have one. The harness is started again whenever the version
// differs from the one it was started with.
func (m *Manager) confine(ctx context.Context, agent api.Agent, spec *harness.Spec) (shown api.Sandbox, version string, err error) {
	c := m.confinementFor(agent)
	readOnly := func() bool { return c.readOnly }
	if own, ok := spec.Sink.(sink); ok {
		guard := &own.r.guard
		own.r.post(func() { guard.confinement = c })
		if guard.readOnly.Store(c.readOnly); c.eachCommand {
			readOnly = guard.readOnly.Load
		}
	}
	if !c.confined() {
		return c.shown, "", nil
	}
	policy, err := m.policyFor(ctx, agent.Checkouts)
	if err != nil {
		return c.shown, "", err
	}
	policy.Readable = append(policy.Readable, m.adapterDir())
	if spec.Artifacts != "" {
		policy.Writable = append(slices.Clip(policy.Writable), spec.Artifacts)
	}
	policy.Kind, policy.ReadOnly, policy.Keyring = c.shown.Kind, readOnly, !c.eachCommand
	spec.Sandbox = policy
	return c.shown, fmt.Sprint(policy.Kind, c.readOnly, policy.Checkouts, policy.Writable), policy.Try(ctx)
}

// setupPolicy confines a subagent's setup and teardown, which run on files that its parent may have edited, without the user's asking.
func (m *Manager) setupPolicy(ctx context.Context, agent api.Agent) (*sandbox.Policy, error) {
	if agent.Parent == nil {
		return nil, nil
	}
	return m.CommandPolicy(ctx, agent.Checkouts)
}

// CommandPolicy confines a project's commands to some checkouts, as an agent with auto permissions is. It is nil where there is no sandbox.
func (m *Manager) CommandPolicy(ctx context.Context, checkouts []api.Checkout) (*sandbox.Policy, error) {
	box := m.Sandbox()
	if box.Missing {
		return nil, nil
	}
	policy, err := m.policyFor(ctx, checkouts)
	if err == nil {
		policy.Kind = box.Kind
	}
	return policy, err
}

func (m *Manager) policyFor(ctx context.Context, checkouts []api.Checkout) (*sandbox.Policy, error) {
	opened, err := worktree.OpenAll(ctx, checkouts)
	if err != nil {
		return nil, err
	}
	policy := &sandbox.Policy{Home: m.opts.Home, Writable: m.lastGoodSettings().SandboxWritable}
	for _, o := range opened {
		checkout := sandbox.Checkout{Top: o.Repo.Top, GitDir: o.Repo.GitDir, CommonDir: o.Repo.CommonDir}
		if o.Kind == api.CheckoutWorktree {
			checkout.Main = o.Main.Top
		}
		if folder, ok := worktree.Folder(m.opts.WorktreeDir, o.Checkout); ok { // it holds the links to roots that are not isolated
			policy.Readable = append(policy.Readable, folder)
		}
		policy.Checkouts = append(policy.Checkouts, checkout)
	}
	for _, c := range checkouts {
		if top, err := filepath.EvalSymlinks(c.Path); err == nil && c.NotIsolated { // the harness warns of one that is missing
			policy.Checkouts = append(policy.Checkouts, sandbox.Checkout{Top: top})
		}
	}
	return policy, nil
}

func (m *Manager) adapterDir() string { return filepath.Join(m.opts.Home, "harnesses") }

// privateFrom returns a test for the files in Spinney's home that are not adapters, in a checkout or in the agent's folder of artifacts.
func (m *Manager) privateFrom(agent api.Agent) func(path string) bool {
	under := func(dir, path string) bool {
		return lexical.Within(strings.ToLower(dir), strings.ToLower(path)) // some file systems ignore case
	}
	open := []string{m.opts.WorktreeDir, m.adapterDir(), m.ArtifactDir(agent.ID)}
	for _, c := range agent.Checkouts {
		if !under(c.Root, m.opts.Home) {
			open = append(open, c.Root)
		}
	}
	return func(path string) bool {
		return under(m.opts.Home, path) && !slices.ContainsFunc(open, func(dir string) bool { return under(dir, path) })
	}
}
