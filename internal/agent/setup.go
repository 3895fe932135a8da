package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/workspace"
)

// setUp gets each new worktree ready before the harness starts. One that is cut short starts again at the next turn.
func (d *drive) setUp(ctx context.Context) error {
	for i, checkout := range d.agent.Checkouts {
		if checkout.Setup == "" {
			continue
		}
		s := &settingUp{drive: d, checkout: checkout}
		if err := s.run(ctx); err != nil {
			return err
		}
		err := d.r.call(func() error {
			d.r.agent.Checkouts[i].Setup = ""
			d.r.agent.Status, d.r.agent.Activity, d.r.agent.Error = api.StatusStarting, "Starting", nil
			return d.r.save()
		})
		if err != nil {
			return err
		}
	}
	return nil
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

func (s *settingUp) attempt(ctx context.Context) (err error) {
	s.shown = api.Setup{State: api.SetupRunning, Steps: []api.SetupStep{}}
	s.show(api.StatusStarting, "Setting up the worktree")
	if s.shown.Copied, s.shown.Warnings, err = setup.CopyIncluded(ctx, s.checkout); err != nil {
		return err
	}
	if s.checkout.Setup == api.SetupDueFiles {
		return s.finish(api.SetupDone)
	}
	plan, err := setup.Find(s.checkout)
	s.shown.Source, s.shown.Warnings = plan.Source, append(s.shown.Warnings, plan.Warnings...)
	if err != nil {
		return err
	}
	if len(plan.Commands) == 0 {
		return s.finish(api.SetupDone)
	}
	for _, command := range plan.Commands {
		s.shown.Steps = append(s.shown.Steps, api.SetupStep{Command: command, Status: "pending"})
	}
	if plan.Script != nil {
		s.shown.Script = plan.Script.Text
	}
	if approved, err := s.awaitApproval(ctx, plan); err != nil {
		return err
	} else if !approved {
		return s.finish(api.SetupSkipped)
	}
	return s.execute(ctx, plan)
}

// awaitApproval also ends when the same commands are approved elsewhere, so a dozen new agents need one answer.
func (s *settingUp) awaitApproval(ctx context.Context, plan setup.Plan) (bool, error) {
	st := s.r.m.opts.Store
	var answer <-chan api.SetupAction
	for {
		changed := st.Changed()
		if approved, err := workspace.Approved(ctx, st, s.agent.Workspace, plan); approved || err != nil {
			return approved, err
		}
		if answer == nil {
			asking := api.Errorf(api.CodeUntrusted, "The worktree's setup, from %s, has commands that you have not approved.", plan.Source)
			asking.Output = strings.Join(append(slices.Clone(plan.Commands), s.shown.Script), "\n")
			s.shown.State = api.SetupUnapproved
			answer = s.hold("Wants to run setup commands", asking)
		}
		select {
		case action := <-answer:
			if action != api.SetupApprove {
				return false, nil
			}
			return true, workspace.Approve(ctx, st, s.agent.Workspace, plan)
		case <-changed:
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

func (s *settingUp) execute(ctx context.Context, plan setup.Plan) error {
	s.shown.State = api.SetupRunning
	if err := s.r.call(s.publisher(s.advance(setup.Progress{Step: 1}, "running"))); err != nil {
		return err
	}
	log, err := createOutput(outputPath(s.r.m.opts.OutputDir, s.agent.ID, s.item.Number))
	if err != nil {
		return err
	}
	last, end, err := setup.Runner{Tracker: s.r.m.opts.Tracker, Log: log, Report: func(now setup.Progress) {
		_ = s.r.call(s.publisher(s.advance(now, "running"))) // fails only in a shutdown, which ends the turn too
	}}.Run(ctx, plan)
	if err != nil {
		s.advance(last, "failed")
		return err
	}
	s.r.post(func() { s.r.setup.leftovers = append(s.r.setup.leftovers, end) })
	if s.advance(last, "done"); last.Step < len(plan.Commands) {
		s.shown.Warnings = append(s.shown.Warnings, fmt.Sprintf("Step %d ended the shell, so the steps after it did not run.", last.Step))
	}
	return s.finish(api.SetupDone)
}

// advance marks the steps, and returns a line on the current one.
func (s *settingUp) advance(to setup.Progress, status string) (activity string) {
	current := max(to.Step, 1) - 1
	for i := range current {
		s.shown.Steps[i].Status = "done"
	}
	s.shown.Steps[current].Status, s.shown.Output = status, to.Output
	return oneLine("Setting up: "+s.shown.Steps[current].Command, maxActivityRunes)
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
