package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) runCommand() *cobra.Command {
	var opts *runOptions
	cmd := inv.command("run [flags] PROMPT", "Start an agent and wait for its turn",
		func(cmd *cobra.Command, args []string) error { return opts.check(cmd, args) },
		func(ctx context.Context, c *client.Client, _ []string) error { return inv.run(ctx, c, opts) })
	cmd.Long = "Start an agent and wait for its turn. A PROMPT of \"-\" is read from stdin."
	cmd.Example = `  spinney run --worktree "Add rate limiting to POST /api/checkout"
  spinney run --from-issue 42 --open-pr`
	opts = inv.addRunFlags(cmd)
	return cmd
}

func (inv *invocation) run(ctx context.Context, c *client.Client, opts *runOptions) error {
	message, err := inv.readMessage(opts)
	if err != nil {
		return err
	}
	inv.terminal = inv.terminal && !opts.print
	var state api.AgentState
	var from turnStart
	if opts.resumes() {
		state, from, err = inv.resume(ctx, c, opts, message)
	} else {
		state, err = inv.start(ctx, c, opts, message)
	}
	switch {
	case err != nil:
		return err
	case !opts.resumes() && state.Agent.MoveError != nil:
		if !opts.print || inv.json {
			_ = inv.printAgent(state.Agent) // the failure matters more
		}
		return arrivalOutcome(state.Agent)
	case opts.print && !inv.json:
		return inv.printAnswer(ctx, c, state, from, opts.format)
	default:
		return inv.follow(ctx, c, state, opts.detach)
	}
}

func (inv *invocation) start(ctx context.Context, c *client.Client, opts *runOptions, message api.SendMessage) (api.AgentState, error) {
	request, err := inv.startRequest(ctx, c, opts, message)
	if err != nil {
		return api.AgentState{}, err
	}
	state, err := c.StartAgent(ctx, request)
	if err != nil {
		return state, err
	}
	return inv.awaitArrival(ctx, c, state)
}

// startRequest adds the workspace, settles its trust, and describes the agent that the flags ask for.
func (inv *invocation) startRequest(ctx context.Context, c *client.Client, opts *runOptions, message api.SendMessage) (request api.StartAgent, err error) {
	stopAnswering := inv.answerSSH(ctx, c) // for a workspace on a host
	workspace, err := addWorkspace(ctx, c, opts.workspaces, opts.trust)
	stopAnswering()
	if err != nil {
		return request, err
	}
	inv.notes(workspace.Warnings...)
	if opts.trust {
		err = inv.approveCommands(ctx, c, workspace)
	} else if !workspace.Trusted {
		err = inv.askForTrust(ctx, c, workspace)
	}
	if err != nil {
		return request, err
	}
	request = api.StartAgent{
		Workspace: workspace.ID, Prompt: message.Text, Attachments: message.Attachments, Title: opts.title, Harness: opts.harness, Model: opts.model,
		Mode: opts.mode, Permissions: api.Permissions(opts.permissions), Checkout: api.CheckoutMain, Host: opts.host, SubagentHosts: opts.subagentHosts,
	}
	if request.From = opts.from; opts.policy.given() {
		request.PullRequestPolicy = new(opts.policy.over(nil))
	}
	if opts.budget.given() {
		settings, err := c.Settings(ctx)
		if err != nil {
			return request, err
		}
		request.Budget = opts.budget.over(settings.AgentBudget)
	}
	if opts.worktree.given {
		request.Checkout, request.WorktreeName, request.WorktreeBase = api.CheckoutWorktree, opts.worktree.name, opts.base
		request.WithChanges, request.SkipSetup = opts.withChanges, opts.skipSetup
		// The workspace holds HEAD's commands even where its files differ, but not another branch's.
		request.TrustSetup = opts.trust && (opts.base == "" || opts.base == "HEAD") && (opts.from == nil || opts.from.Kind == api.OriginIssue)
	}
	return request, nil
}

// readMessage reads the prompt and its images.
func (inv *invocation) readMessage(opts *runOptions) (message api.SendMessage, err error) {
	if message.Text, err = inv.readPrompt(opts); err == nil {
		message.Attachments, err = readImages(opts.images)
	}
	return message, err
}

// readPrompt returns nothing only for an agent that is resumed, or started from a forge, without a prompt.
func (inv *invocation) readPrompt(opts *runOptions) (prompt string, err error) {
	if opts.prompt != nil {
		prompt, err = inv.readText(*opts.prompt)
	} else if opts.print && !isTerminal(os.Stdin) {
		prompt, err = inv.readText("-")
	}
	if err == nil && prompt == "" && opts.from == nil && (opts.prompt != nil || !opts.resumes()) {
		err = api.Errorf(api.CodeInvalid, "The prompt is empty. Say what the agent should do.")
	}
	return prompt, err
}

// readText takes "-" to mean stdin, which may be in UTF-16 or have a BOM, as from PowerShell.
func (inv *invocation) readText(arg string) (string, error) {
	if arg == "-" {
		text, err := io.ReadAll(io.LimitReader(transform.NewReader(inv.stdin, unicode.BOMOverride(transform.Nop)), api.MaxPromptBytes+1))
		if err != nil {
			return "", fmt.Errorf("cannot read stdin: %w", err)
		}
		arg = string(text)
	}
	if len(arg) <= api.MaxPromptBytes && !utf8.ValidString(arg) { // the daemon refuses a longer one
		return "", api.Errorf(api.CodeInvalid, "The text is not UTF-8, so the agent would get it garbled. Convert it first.")
	}
	return arg, nil
}

func addWorkspace(ctx context.Context, c *client.Client, folders []string, trust bool) (api.Workspace, error) {
	request, err := workspaceRequest(folders)
	if err != nil {
		return api.Workspace{}, err
	}
	request.Trust = trust
	return c.AddWorkspace(ctx, request)
}
