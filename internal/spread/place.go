package spread

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/store"
)

const maxHostNameRunes = 64

// Resolve returns the host that a name stands for.
func (s *Spreader) Resolve(ctx context.Context, name string) (string, error) {
	if name == "" || name == api.HostLocal {
		return api.HostLocal, nil
	}
	return s.Mover.Resolve(ctx, name)
}

// Start starts an agent on the request's host.
func (s *Spreader) Start(ctx context.Context, request api.StartAgent, birth agent.Birth) (api.AgentState, error) {
	return s.Mover.Start(ctx, request, birth)
}

// Hold is Start for agents that are started together.
func (s *Spreader) Hold(ctx context.Context, request api.StartAgent, birth agent.Birth) (api.StartAgent, agent.Birth, error) {
	return s.Mover.Hold(ctx, request, birth)
}

// topOf takes an agent that need not exist yet.
func (s *Spreader) topOf(ctx context.Context, a api.Agent) (api.Agent, error) {
	above, err := store.Get(ctx, s.Store, func(tx *store.Tx) ([]api.Agent, error) { return tx.Ancestors(a) })
	return append([]api.Agent{a}, above...)[len(above)], err
}

// Place returns the host that a name stands for, or "" for the parent's own. An agent may choose only what the user has allowed it.
// Another host knows too little to judge the user's choice, which the user's daemon has done.
func (s *Spreader) Place(ctx context.Context, parent api.Agent, name string, byAgent bool) (string, error) {
	if name == "" {
		return "", nil
	}
	top, err := s.topOf(ctx, parent)
	if err != nil {
		return "", err
	}
	terms := agent.TermsOf(top)
	if terms == nil {
		terms = new(s.namesFor(ctx, top, parent.Host))
		if resolved, err := s.Resolve(ctx, name); err == nil {
			name = resolved
		} else if !byAgent {
			return "", err
		}
	}
	switch {
	case slices.Contains(terms.Here, name):
		return "", nil
	case byAgent && !slices.Contains(terms.Hosts, name):
		return "", errNotAllowed(top, name, terms.Hosts)
	}
	return name, nil
}

func errNotAllowed(top api.Agent, name string, allowed []string) error {
	choices := "Leave the host out"
	if len(allowed) > 0 {
		choices = "Choose one of: " + strings.Join(allowed, ", ") + ". Or leave the host out"
	}
	return api.Errorf(api.CodeForbidden, "The user has not allowed this agent to use the host %q. %s. The user can allow it in the Plan tab, or with `spinney subagent hosts %s HOST`.",
		api.OneLine(name, maxHostNameRunes), choices, top.ID)
}

// Allowed lists the other hosts that an agent may choose.
func (s *Spreader) Allowed(ctx context.Context, a api.Agent) ([]string, error) {
	top, err := s.topOf(ctx, a)
	return cmp.Or(agent.TermsOf(top), new(s.namesFor(ctx, top, a.Host))).Hosts, err
}

// namesFor lists the names of one host, and of the others that a tree may use. A host that has left the settings is not among those.
func (s *Spreader) namesFor(ctx context.Context, top api.Agent, here string) api.Terms {
	cloud, _ := s.Resolve(ctx, api.HostCloud) // there may be none
	names := func(host string) []string {
		if host == cloud && host != api.HostCloud {
			return []string{host, api.HostCloud}
		}
		return []string{host}
	}
	terms := api.Terms{Here: names(here)}
	for _, name := range top.SubagentHosts {
		if host, err := s.Resolve(ctx, name); err == nil && host != here && !slices.Contains(terms.Hosts, host) {
			terms.Hosts = append(terms.Hosts, names(host)...)
		}
	}
	return terms
}

// Hosts lists those that the user has allowed an agent's tree.
func (s *Spreader) Hosts(ctx context.Context, id string) (api.SubagentHosts, error) {
	t, _, err := s.readTree(ctx, id)
	if err != nil {
		return api.SubagentHosts{}, err
	}
	return api.SubagentHosts{Hosts: append([]string{}, t.top().SubagentHosts...)}, nil
}

// Allow replaces the hosts that the agents of a tree may choose, and returns its top agent. Subagents that are at work stay where they are.
func (s *Spreader) Allow(ctx context.Context, id string, names []string) (api.AgentState, error) {
	t, _, err := s.readTree(ctx, id)
	if err != nil {
		return api.AgentState{}, err
	}
	hosts, err := s.resolveAll(ctx, t.top(), names)
	if err != nil {
		return api.AgentState{}, err
	}
	return s.changeAllowed(ctx, t.top(), func([]string) []string { return hosts })
}

// grant allows a tree the hosts that the user has just named for it. Its host may later ask for them, and is not taken at its word.
func (s *Spreader) grant(ctx context.Context, a api.Agent, names []string) error {
	top, err := s.topOf(ctx, a)
	if err != nil || len(names) == 0 || agent.TermsOf(top) != nil {
		return err
	}
	hosts, err := s.resolveAll(ctx, top, names)
	if err == nil {
		_, err = s.changeAllowed(ctx, top, func(before []string) []string { return slices.Concat(before, hosts) })
	}
	return err
}

func (s *Spreader) changeAllowed(ctx context.Context, top api.Agent, change func(before []string) []string) (api.AgentState, error) {
	state, err := s.Agents.Amend(ctx, top.ID, func(a *api.Agent) error {
		a.SubagentHosts = slices.Compact(slices.Sorted(slices.Values(change(a.SubagentHosts))))
		return nil
	})
	if err == nil && agent.IsRemote(state.Agent) {
		_ = s.tend(ctx, top.ID) // so that its next turn knows. The change has made that due in any case.
	}
	return state, err
}

func (s *Spreader) resolveAll(ctx context.Context, top api.Agent, names []string) (hosts []string, err error) {
	bound, err := s.boundTo(ctx, top)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		host, err := s.Resolve(ctx, name)
		if err != nil {
			return nil, err
		}
		if bound != "" {
			return nil, errHostWorkspace(bound)
		}
		hosts = append(hosts, host)
	}
	return hosts, nil
}

// boundTo returns the host that an agent's workspace is on, or "" for this machine.
func (s *Spreader) boundTo(ctx context.Context, a api.Agent) (string, error) {
	place, err := store.Get(ctx, s.Store, func(tx *store.Tx) (api.Workspace, error) { return tx.Workspace(a.Workspace) })
	return place.Host, err
}

func errHostWorkspace(host string) error {
	return api.Errorf(api.CodeInvalid, "The workspace is on %s, so all its subagents run there. Leave the host out.", host)
}
