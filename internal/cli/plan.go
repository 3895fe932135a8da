package cli

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/jsonc"
)

func (inv *invocation) planCommands() []*cobra.Command {
	plan := inv.planCommand("plan", "Show, edit and steer an agent's plan", (*client.Client).Plan)
	plan.AddCommand(
		inv.planCommand("show", "Show each step, and what it waits for", (*client.Client).Plan),
		inv.planCommand("start", "Start a draft, carry on a stopped plan, or retry all that failed", (*client.Client).StartPlan),
		inv.planCommand("stop", "Stop a plan and its steps", (*client.Client).StopPlan),
		inv.retryStepCommand(),
		inv.stepCommand("skip ID STEP", "Leave a step out, and let those after it start", cobra.ExactArgs(2), &api.AnswerStep{Action: api.StepSkip}),
		inv.stepCommand("approve ID STEP", "Merge a step that waits for approval, or whose checks failed", cobra.ExactArgs(2), &api.AnswerStep{Action: api.StepApprove}),
		inv.stepCommand("allow ID STEP [PATH...]", "Let a step change paths that it does not own; by default, all that it did", cobra.MinimumNArgs(2), &api.AnswerStep{Action: api.StepAllow}),
		inv.command("export ID", "Print a plan as a plan file", cobra.ExactArgs(1), inv.exportPlan),
		inv.editPlanCommand(),
		inv.buildPlanCommand(),
		inv.command("delete ID", "Remove a plan that is not running; what was merged stays", cobra.ExactArgs(1),
			func(ctx context.Context, c *client.Client, args []string) error {
				state, err := c.DeletePlan(ctx, args[0])
				if err != nil {
					return err
				}
				return inv.printAgent(state.Agent)
			}))
	return []*cobra.Command{inv.multitaskCommand(), plan}
}

func (inv *invocation) planCommand(name, short string, call func(*client.Client, context.Context, string) (api.Plan, error)) *cobra.Command {
	return inv.command(name+" ID", short, cobra.ExactArgs(1), func(ctx context.Context, c *client.Client, args []string) error {
		return inv.printPlan(call(c, ctx, args[0]))
	})
}

func (inv *invocation) stepCommand(use, short string, arguments cobra.PositionalArgs, answer *api.AnswerStep) *cobra.Command {
	return inv.command(use, short, arguments, func(ctx context.Context, c *client.Client, args []string) error {
		answer.Paths = args[2:]
		return inv.printPlan(c.AnswerStep(ctx, args[0], args[1], *answer))
	})
}

func (inv *invocation) retryStepCommand() *cobra.Command {
	answer := &api.AnswerStep{Action: api.StepRetry}
	cmd := inv.stepCommand("retry ID STEP", "Try a step again that failed, is held or was skipped", cobra.ExactArgs(2), answer)
	cmd.Flags().StringVarP(&answer.Message, "message", "m", "", "tell its subagent this `text`")
	cmd.Flags().BoolVar(&answer.Fresh, "fresh", false, "start a new subagent from the parent's present files")
	return cmd
}

func (inv *invocation) exportPlan(ctx context.Context, c *client.Client, args []string) error {
	plan, err := c.Plan(ctx, args[0])
	if err != nil {
		return err
	}
	inv.json = true // a plan file is JSON for people too
	return inv.result(plan.Spec(), nil)
}

func (inv *invocation) editPlanCommand() *cobra.Command {
	var dryRun bool
	cmd := inv.command("edit ID FILE", "Make a plan match a plan file, or give the agent a draft", cobra.ExactArgs(2),
		func(ctx context.Context, c *client.Client, args []string) error {
			spec, err := inv.readPlan(args[1])
			if err != nil {
				return err
			}
			before, err := c.Plan(ctx, args[0])
			if err != nil && !api.HasCode(err, api.CodeNotFound) {
				return err
			}
			request := api.SavePlan{Plan: *spec, Revision: before.Revision}
			if dryRun {
				return inv.printProblems(c.ValidatePlan(ctx, args[0], request))
			}
			return inv.printPlan(c.SavePlan(ctx, args[0], request))
		})
	cmd.Long = cmd.Short + ".\nSteps that are under way or merged must stay as they are. A FILE of \"-\" is read from stdin."
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "list the plan's problems, and save nothing")
	return cmd
}

func (inv *invocation) buildPlanCommand() *cobra.Command {
	var detach bool
	cmd := inv.command("build ID", "Build in parallel: have an agent turn its written plan into a draft, and wait", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			state, err := c.BuildInParallel(ctx, args[0], api.BuildInParallel{})
			if err != nil {
				return err
			}
			return inv.followPlan(ctx, c, state, detach)
		})
	cmd.Flags().BoolVar(&detach, "detach", false, "return as soon as the agent has been asked")
	return cmd
}

// readPlan takes comments and trailing commas, but no unknown field, since a misspelt one would silently lift a limit.
func (inv *invocation) readPlan(name string) (*api.PlanSpec, error) {
	var from io.Reader = inv.stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, api.Errorf(api.CodeInvalid, "%v. Check the plan file's name.", err)
		}
		defer func() { _ = file.Close() }()
		from = file
	}
	spec := &api.PlanSpec{}
	doc, err := jsonc.ReadFrom(from)
	if err == nil {
		err = doc.DecodeStrictly(spec)
	}
	if err != nil {
		return nil, api.Errorf(api.CodeInvalid, `%s is not a plan file (%v). Write it like {"steps": [{"id": "api", "prompt": "...", "owns": ["api/**"]}]}.`, name, err)
	}
	if spec.Steps == nil {
		spec.Steps = []api.StepSpec{}
	}
	return spec, nil
}
