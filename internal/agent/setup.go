package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// setUp gets each new worktree ready before the harness starts. One that is cut short starts again at the next turn.
func (d *drive) setUp(ctx context.Context) error {
	if d.agent.Shares() { // its parent sees to that
		return nil
	}
	if err := d.keepPorts(ctx); err != nil {
		return err
	}
	// A promoted agent's setup stays due, since it must not run in the user's own folder.
	due := func(c api.Checkout) bool { return c.Kind == api.CheckoutWorktree && c.Setup != "" }
	for _, project := range setupGroups(d.agent.Checkouts, due) {
		s := &settingUp{drive: d, checkout: d.agent.Checkouts[project[0]]}
		if err := s.run(ctx); err != nil {
			return err
		}
		err := d.r.call(func() error {
			for _, i := range project {
				d.r.agent.Checkouts[i].Setup = ""
			}
			d.r.agent.Status, d.r.agent.Activity, d.r.agent.Error = api.StatusStarting, "Starting", nil
			return d.r.save()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// setupGroups groups the wanted checkouts, by index, so that those with the same commands in the same folder are together.
func setupGroups(checkouts []api.Checkout, wanted func(api.Checkout) bool) (projects [][]int) {
	var dirs []string
	for i, checkout := range checkouts {
		if !wanted(checkout) {
			continue
		}
		plan, _ := setup.Find(checkout) // a broken file is reported when it is to be run
		if at := slices.Index(dirs, plan.Dir); at >= 0 {
			projects[at] = append(projects[at], i)
		} else {
			dirs, projects = append(dirs, plan.Dir), append(projects, []int{i})
		}
	}
	return projects
}

// keepPorts gives ports to a worktree that has none, or whose ports went to another while it was discarded.
func (d *drive) keepPorts(ctx context.Context) error {
	st := d.r.m.opts.Store
	own, err := store.Get(ctx, st, func(tx *store.Tx) ([]int64, error) { return tx.AgentPorts(ctx, d.agent.ID) })
	if err != nil || !slices.ContainsFunc(d.agent.Checkouts, func(c api.Checkout) bool { return setup.LacksPorts(c, own) }) {
		return err
	}
	if err := st.Write(ctx, func(tx *store.Tx) error { return setup.AssignPorts(ctx, tx, d.agent.ID, d.agent.Checkouts) }); err != nil {
		return err
	}
	return d.r.call(func() error {
		for i, checkout := range d.agent.Checkouts {
			d.r.agent.Checkouts[i].Port = checkout.Port
		}
		return d.r.save()
	})
}

// settingUp is one worktree's setup, on its turn's goroutine. All its attempts share one item.
type settingUp struct {
	*drive
	checkout api.Checkout
	shown    api.Setup
	item     *api.Item // the runner's
}

func (s *settingUp) run(ctx context.Context) error {
	for {
		err := s.attempt(ctx)
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		failure := *api.AsError(err)
		failure.Code = api.CodeSetupFailed
		s.shown.State, s.shown.Error = api.SetupFailed, &api.Error{Code: failure.Code, Message: failure.Message}
		select {
		case action := <-s.hold("Worktree setup failed", &failure):
			if action == api.SetupSkip {
				return s.finish(api.SetupSkipped)
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *settingUp) attempt(ctx context.Context) error {
	s.shown = api.Setup{State: api.SetupRunning, Root: s.checkout.Root, Steps: []api.SetupStep{}, Copied: s.shown.Copied}
	if s.item == nil {
		s.show(api.StatusStarting, "Setting up the worktree")
	} else if err := s.r.call(s.publisher("Setting up the worktree")); err != nil {
		return err
	}
	copied, warnings, err := setup.CopyIncluded(ctx, s.checkout)
	if s.shown.Copied, s.shown.Warnings = s.shown.Copied+copied, warnings; err != nil {
		return err
	}
	if s.checkout.Setup == api.SetupDueFiles {
		return s.finish(api.SetupDone)
	}
	plan, err := setup.Find(s.checkout)
	if s.shown.Root, s.shown.Source = plan.MainDir, plan.Source; err != nil {
		return err
	}
	s.shown.Warnings = slices.Concat(warnings, plan.Warnings, plan.Teardown.Warnings)
	s.shown.Script, s.shown.Teardown, s.shown.TeardownSource = plan.List().Script, plan.Teardown.Commands, plan.Teardown.Source
	for _, command := range plan.Commands {
		s.shown.Steps = append(s.shown.Steps, api.SetupStep{Command: command, Status: api.StepPending})
	}
	switch approved, err := s.awaitApproval(ctx, plan); {
	case err != nil:
		return err
	case !approved:
		return s.finish(api.SetupSkipped)
	case len(plan.Commands) == 0:
		return s.finish(api.SetupDone)
	}
	return s.execute(ctx, plan)
}

// awaitApproval also ends when the same commands are approved elsewhere, so a dozen new agents need one answer.
func (s *settingUp) awaitApproval(ctx context.Context, plan setup.Plan) (bool, error) {
	st := s.r.m.opts.Store
	memory, err := recallConfig(ctx, st, s.agent.ID)
	if err != nil {
		return false, err
	}
	var answer <-chan api.SetupAction
	for {
		changed := st.Changed()
		if approved, err := memory.approved(ctx, st, plan, plan.Recipes()...); approved || err != nil {
			return approved, err
		}
		if answer == nil {
			asking := api.Errorf(api.CodeUntrusted, "%s has commands for its worktrees that you have not approved.%s", plan.MainDir, memory.caution())
			if memory.Stranger != "" {
				s.shown.Warnings = append(s.shown.Warnings, strings.TrimSpace(memory.caution()))
			}
			for _, recipe := range plan.Recipes() {
				asking.Output += recipe.List().Text() + "\n"
			}
			s.shown.State = api.SetupUnapproved
			answer = s.hold("Wants to run setup commands", asking)
		}
		select {
		case action := <-answer:
			if action != api.SetupApprove {
				return false, nil
			}
			for _, recipe := range plan.Recipes() {
				memory.vouch(recipe.List().Text())
			}
			if err := workspace.Approve(ctx, st, s.agent.Workspace, plan); err != nil || memory.Stranger == "" {
				return true, err
			}
			return true, memory.save(ctx, st, s.agent.ID)
		case <-changed:
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

func (s *settingUp) execute(ctx context.Context, plan setup.Plan) error {
	s.shown.State = api.SetupRunning
	if err := s.r.call(s.publisher(s.advance(setup.Progress{Step: 1}, api.StepRunning))); err != nil {
		return err
	}
	policy, err := s.r.m.setupPolicy(ctx, s.agent)
	if err != nil {
		return err
	}
	log, err := createOutput(outputPath(s.r.m.opts.OutputDir, s.agent.ID, s.item.Number))
	if err != nil {
		return err
	}
	last, end, err := setup.Runner{Tracker: s.r.m.opts.Tracker, Log: log, Sandbox: policy, Report: func(now setup.Progress) {
		_ = s.r.call(s.publisher(s.advance(now, api.StepRunning))) // fails only in a shutdown, which ends the turn too
	}}.Run(ctx, plan, plan.Recipe)
	if err != nil && ctx.Err() != nil {
		_ = s.r.call(s.publisher(s.advance(last, api.StepPending))) // for the last of its output
		return err
	} else if err != nil {
		s.advance(last, api.StepFailed)
		return err
	}
	s.r.post(func() { s.r.setup.leftovers = append(s.r.setup.leftovers, end) })
	if s.advance(last, api.StepDone); last.Step < len(plan.Commands) {
		s.shown.Warnings = append(s.shown.Warnings, fmt.Sprintf("Step %d ended the shell, so the steps after it did not run.", last.Step))
	}
	return s.finish(api.SetupDone)
}

// advance marks the steps, and returns a line on the current one.
func (s *settingUp) advance(to setup.Progress, status api.StepStatus) (activity string) {
	current := max(to.Step, 1) - 1
	for i := range current {
		s.shown.Steps[i].Status = api.StepDone
	}
	s.shown.Steps[current].Status, s.shown.Output, s.shown.OutputBytes = status, to.Output, to.OutputBytes
	return api.OneLine("Setting up: "+s.shown.Steps[current].Command, maxActivityRunes)
}

// finish shows nothing for a worktree that needed nothing.
func (s *settingUp) finish(state api.SetupState) error {
	if s.shown.State = state; s.item == nil && s.shown.Copied+len(s.shown.Warnings) == 0 {
		return nil
	}
	return s.r.call(s.publisher("Starting"))
}

// publisher returns the function that shows the setup as it is now, for the runner's goroutine to call.
func (s *settingUp) publisher(activity string) func() error {
	shown := s.shown
	shown.Steps = slices.Clone(shown.Steps)
	return func() error {
		if s.item == nil {
			s.item = s.r.transcript.add(api.Item{Kind: api.ItemSetup})
		}
		s.item.Setup = &shown
		s.r.transcript.edited(s.item)
		s.r.setup.item, s.r.setup.answer = s.item, nil
		s.r.agent.Status, s.r.agent.Activity, s.r.agent.Error = api.StatusStarting, activity, nil
		return nil
	}
}

// hold shows the agent as needing the user, and returns where their answer will come.
func (s *settingUp) hold(activity string, why *api.Error) <-chan api.SetupAction {
	answer, publish := make(chan api.SetupAction, 1), s.publisher(activity)
	_ = s.r.call(func() error { // fails only in a shutdown, which ends the turn too
		err := publish()
		s.r.agent.Status, s.r.agent.Error, s.r.setup.answer = api.StatusNeedsYou, why, answer
		return err
	})
	return answer
}
