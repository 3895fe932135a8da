package preview

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/terminal"
	"github.com/spinney-app/spinney/internal/workspace"
)

// Start runs a script of an agent whose workspace is trusted, and returns without waiting for its page.
// The file is read once, so the text that is checked for approval is the text that runs.
func (r *Runs) Start(ctx context.Context, agent api.Agent, request api.StartScript) (api.RunScript, error) {
	if agent.Remote != nil {
		return r.startRemote(ctx, agent, request)
	}
	own, _ := r.of(agent.ID)
	own.changing.Lock()
	defer own.changing.Unlock()
	scripts, warnings := findScripts(agent)
	listed, err := r.describe(ctx, agent.ID, scripts)
	if err != nil {
		return api.RunScript{}, err
	}
	chosen, err := api.RunScripts{Scripts: listed, Warnings: warnings}.Find(request.ScriptRef)
	if err != nil {
		return chosen, err
	}
	_, runs := r.of(agent.ID)
	previous := runOf(runs, chosen.Root, chosen.Name)
	if chosen.Running() && !request.Restart && previous.isIn(agent) { // one in a folder that the agent has left is being ended
		return chosen, nil
	}
	if chosen.Removed {
		return chosen, api.Errorf(api.CodeRefused, "%s no longer has the script %q, so it could not be started again. It was left running.", chosen.Source, chosen.Name)
	}
	script := scripts[slices.IndexFunc(scripts, func(s setup.Script) bool { return s.Checkout.Root == chosen.Root && s.Name == chosen.Name })]
	if !chosen.Approved {
		if err := r.approve(ctx, agent, script, request.Approve); err != nil {
			return chosen, err
		}
	}
	if _, err := os.Stat(script.Dir); err != nil {
		return chosen, api.Errorf(api.CodeNeedsRepair, "The agent's folder cannot be opened (%v), so nothing was run. Put it back, or discard the agent.", err)
	}

	if previous != nil {
		previous.stop("The script was restarted.")
	}
	ports, err := r.choosePorts(ctx, agent, scripts, script, runs)
	if err != nil {
		return chosen, err
	}
	started, err := r.launch(ctx, agent.ID, script, ports)
	if err != nil {
		return chosen, err
	}
	if err := r.keep(own, started, previous); err != nil {
		started.terminal.Close()
		return chosen, err
	}
	r.opts.Changed(agent.ID)
	if previous != nil {
		previous.terminal.Close()
	}
	chosen.Approved, chosen.Run = true, new(started.describe())
	return chosen, nil
}

func (r *Runs) approve(ctx context.Context, agent api.Agent, script setup.Script, shown string) error {
	grant := script.Grant()
	if shown != grant.Digest {
		refusal := api.Errorf(api.CodeUntrusted, "The script %q has not been approved as it now reads, so it was not run. "+
			"Approve it in the Preview tab, or add --approve to `spinney script start`.", script.Name)
		if shown != "" {
			refusal = api.Errorf(api.CodeChangedMeanwhile, "The script %q changed after it was shown, so it was not run. Read it again.", script.Name)
		}
		refusal.Output = grant.List.Text()
		return refusal
	}
	defer r.opts.Changed("")
	return workspace.ApproveGrants(ctx, r.opts.Store, agent.Workspace, []repoconfig.Grant{grant})
}

func (r *Runs) launch(ctx context.Context, agentID string, script setup.Script, ports portChoice) (*run, error) {
	screen, err := r.opts.Terminals.Open(terminal.Spec{AgentID: agentID, Purpose: api.TerminalRun, Title: script.Name, Root: script.Checkout.Root})
	if err != nil {
		return nil, err
	}
	started := &run{
		script: script, terminal: screen, printed: newPrinted(), settled: make(chan struct{}),
		changed: func() { r.opts.Changed(agentID) },
		about: api.ScriptRun{
			State: api.RunStarting, Command: script.Command, Terminal: screen.ID(),
			Port: ports.own, Warnings: ports.warnings, StartedAt: time.Now().UTC(),
		},
	}
	screen.Say("$ " + script.Command)
	command := terminal.Command{
		Args: script.Args(), Dir: script.Dir,
		Env:     terminal.Environment(script.Dir, slices.Concat(ports.variables, script.Variables(ports.own))...),
		Observe: func(activity terminal.Activity) { started.printed.add(activity.Text) },
	}
	err = r.opts.WhileIn(ctx, agentID, script.Checkout, func() (err error) {
		if r.opts.Display != nil {
			command.Env = append(command.Env, r.opts.Display(agentID)...)
		}
		started.program, err = screen.Run(command)
		return err
	})
	if err != nil {
		screen.Close()
		return nil, err
	}
	return started, nil
}

// keep puts a run in the place of the one before it, and starts looking for its page.
func (r *Runs) keep(own *agentRuns, started, previous *run) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return api.Errorf(api.CodeUnavailable, "The daemon is stopping. Try again.")
	}
	own.latest = append(slices.DeleteFunc(own.latest, func(each *run) bool { return each == previous }), started)
	r.watchers.Go(func() { started.watch(r.opts.Patience, r.opts.DaemonPort()) })
	return nil
}
