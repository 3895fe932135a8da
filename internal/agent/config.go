package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// equipment is an agent's configuration as it is now, and what the user has made of it.
type equipment struct {
	preset     string
	found      repoconfig.Found
	memory     configMemory
	unapproved []repoconfig.Grant
}

// readEquipment takes an agent with no ID for one that has yet to be started.
func (m *Manager) readEquipment(ctx context.Context, agent api.Agent) (e *equipment, err error) {
	e = &equipment{preset: m.opts.Harnesses.Preset(agent.Harness)}
	if e.memory, err = recallConfig(ctx, m.opts.Store, agent.ID); err != nil {
		return nil, err
	}
	e.found = workspace.Config(agent.Checkouts, e.memory.Limits...).WithGivenServers(m.opts.Home).WithWithheld(m.opts.Home, agent.Harness)
	e.unapproved, err = e.memory.unapproved(ctx, m.opts.Store, e.found.Grants(e.preset))
	return e, err
}

// pending returns what the user has yet to answer. A skip does not hold under a harness that cannot go without.
func (e *equipment) pending() (grants []repoconfig.Grant, lifted []repoconfig.Limit) {
	grants = slices.DeleteFunc(slices.Clone(e.unapproved), func(grant repoconfig.Grant) bool {
		return e.memory.skipped(grant.Digest) && e.whyRequired([]repoconfig.Grant{grant}) == ""
	})
	return grants, slices.DeleteFunc(slices.Clone(e.found.Lifted), func(limit repoconfig.Limit) bool { return e.memory.skipped(limit) })
}

// whyRequired says why the agent cannot go on without some grants, or nothing if it can.
func (e *equipment) whyRequired(grants []repoconfig.Grant) string {
	if at := slices.IndexFunc(grants, e.memory.replacesHooks); at >= 0 {
		return fmt.Sprintf("The hooks of %s have changed, and going on without them would switch off those that you approved. "+
			"Approve the change, or stop the agent and put the files back.", grants[at].From.Name)
	}
	return repoconfig.Unskippable(e.preset, grants)
}

// equip gives a turn's spec the repository's configuration and hooks, and holds the agent until what is new in them is approved or skipped.
// The harness is started again whenever the version differs from the one it was started with.
func (d *drive) equip(ctx context.Context, spec *harness.Spec) (version string, err error) {
	e, err := d.settleEquipment(ctx)
	if err != nil {
		return "", err
	}
	selection := e.found.Select(e.preset, e.unapproved)
	warnings, caveats := e.memory.news(e.found, e.unapproved, selection)
	if err := e.memory.save(ctx, d.r.m.opts.Store, d.agent.ID); err != nil {
		return "", err
	}
	r := d.r
	r.post(func() {
		r.config = selection.Config
		if r.transcript.warn(strings.Join(warnings, "\n")); len(caveats) > 0 {
			r.transcript.notice(api.LevelInfo, strings.Join(caveats, "\n"))
		}
	})
	spec.Config, spec.Hooks = selection.Config, r.hooksFor(selection.Config, *spec)
	own, err := d.addOwnServer(ctx, &spec.Config) // after the hooks, which are not shown its token
	r.post(func() { r.ownServer = own })
	return spec.Config.Version(), err
}

// withoutKeys parts the environment that children inherit from the providers' keys in it.
func (m *Manager) withoutKeys() (env, keys []string) {
	names := m.lastGoodSettings().KeyVariables()
	for _, variable := range proc.Inherited() {
		if name, _, _ := strings.Cut(variable, "="); slices.ContainsFunc(names, func(key string) bool { return strings.EqualFold(key, name) }) {
			keys = append(keys, variable)
		} else {
			env = append(env, variable)
		}
	}
	return env, keys
}

// settleEquipment reads the files again after each answer, because some harnesses read them for themselves, and they may have changed meanwhile.
func (d *drive) settleEquipment(ctx context.Context) (*equipment, error) {
	for {
		e, err := d.r.m.readEquipment(ctx, d.agent)
		if err != nil {
			return nil, err
		}
		if grants, lifted := e.pending(); len(grants)+len(lifted) == 0 {
			return e, nil
		}
		if err := d.askAbout(ctx, e); err != nil {
			return nil, err
		}
	}
}

// askAbout holds the agent, and records the answer. It also ends when the same text is approved elsewhere, so a dozen agents need one answer.
func (d *drive) askAbout(ctx context.Context, e *equipment) error {
	st := d.r.m.opts.Store
	grants, lifted := e.pending()
	all := slices.Concat(grants, e.found.Lifting(lifted))
	for i := range all {
		all[i] = e.memory.showRemovals(all[i])
	}
	s := &settingUp{drive: d, shown: api.Setup{
		State: api.SetupUnapproved, Root: all[0].From.Main, Steps: []api.SetupStep{}, Lists: repoconfig.Lists(all), Required: e.whyRequired(grants),
	}}
	if caution := e.memory.caution(); caution != "" {
		s.shown.Warnings = []string{strings.TrimSpace(caution)}
	}
	asking := api.Errorf(api.CodeUntrusted, "%s", strings.TrimSpace(s.shown.Root+" has hooks, MCP servers or permissions that you have not approved."+e.memory.caution()+" "+s.shown.Required))
	for _, list := range s.shown.Lists {
		asking.Output += list.Text() + "\n"
	}
	if len(asking.Output) > api.MaxInlineBytes {
		asking.Output = api.Clip(asking.Output, api.MaxInlineBytes) + "\nThere is more. `spinney setup " + d.agent.ID + "` prints it all.\n"
	}
	answer := s.hold("Wants to use the repository's configuration", asking)
	for {
		changed := st.Changed()
		if left, err := e.memory.unapproved(ctx, st, grants); err != nil {
			return err
		} else if len(left)+len(lifted) == 0 {
			return s.finish(api.SetupDone)
		}
		select {
		case action := <-answer:
			state, err := e.record(ctx, st, d.agent, action)
			if err != nil {
				return err
			}
			return s.finish(state)
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (e *equipment) record(ctx context.Context, st *store.Store, agent api.Agent, action api.SetupAction) (api.SetupState, error) {
	grants, lifted := e.pending()
	if action == api.SetupApprove {
		if err := workspace.ApproveGrants(ctx, st, agent.Workspace, grants); err != nil {
			return "", err
		}
		for _, grant := range grants { // what it drops has been shown
			delete(e.memory.Hooks, hookFile(grant))
			e.memory.vouch(grant.Digest)
		}
		e.memory.Limits = slices.DeleteFunc(e.memory.Limits, func(limit repoconfig.Limit) bool { return slices.Contains(lifted, limit) })
		return api.SetupDone, e.memory.save(ctx, st, agent.ID)
	}
	for _, grant := range grants {
		e.memory.skip(grant.Digest)
	}
	for _, limit := range lifted {
		e.memory.skip(limit)
	}
	return api.SetupSkipped, e.memory.save(ctx, st, agent.ID)
}

// equipAside gives a side question's spec what it needs of the configuration. It runs nothing, and asks nothing.
func (m *Manager) equipAside(ctx context.Context, agent api.Agent, spec *harness.Spec) error {
	e, err := m.readEquipment(ctx, agent)
	if err != nil {
		return err
	}
	if repoconfig.Unskippable(e.preset, e.unapproved) != "" {
		return api.Errorf(api.CodeUntrusted, "The repository has hooks or MCP servers that you have not approved, and this harness would start them. Send the agent a message to be asked about them.")
	}
	spec.Config = e.found.Aside(e.preset, e.unapproved)
	return nil
}

// Config lists what an agent's checkouts tell it, and what becomes of each piece.
func (m *Manager) Config(ctx context.Context, id string) (api.Config, error) {
	state, err := m.Get(ctx, id)
	if err != nil {
		return api.Config{}, err
	}
	agent := state.Agent
	agent.Checkouts = slices.Clone(agent.Checkouts)
	for i, checkout := range agent.Checkouts {
		if agent.Checkouts[i] = checkout.Here(); agent.Remote != nil && checkout.Copy == "" && !checkout.NotIsolated {
			return api.Config{}, api.Errorf(api.CodeRefused, "The agent's files are only on %s, so its configuration cannot be read here.", agent.Host)
		} else if agent.Remote != nil && checkout.Copy == "" {
			agent.Checkouts[i].Path = checkout.Root
		}
	}
	return m.describeConfig(ctx, agent)
}

// WorkspaceConfig is Config for an agent that has yet to be started. It only reads files, so it needs no trust.
func (m *Manager) WorkspaceConfig(ctx context.Context, id, harness string) (api.Config, error) {
	found, err := store.Get(ctx, m.opts.Store, func(tx *store.Tx) (api.Workspace, error) { return tx.Workspace(id) })
	if err != nil {
		return api.Config{}, err
	}
	settings := m.lastGoodSettings()
	harness = cmp.Or(harness, settings.DefaultHarness)
	if _, custom := settings.Harnesses[harness]; !custom && m.opts.Harnesses.Preset(harness) == "" {
		if err := m.opts.Harnesses.Check(ctx, harness); err != nil {
			return api.Config{}, err
		}
	}
	return m.describeConfig(ctx, api.Agent{Harness: harness, Checkouts: workspace.MainCheckouts(found)})
}

func (m *Manager) describeConfig(ctx context.Context, agent api.Agent) (api.Config, error) {
	e, err := m.readEquipment(ctx, agent)
	if err != nil {
		return api.Config{}, err
	}
	report := e.found.Select(e.preset, e.unapproved).Report
	report.Harness = agent.Harness
	return report, nil
}
