package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

var originFlags = []struct {
	name  string
	kind  api.OriginKind
	usage string
}{
	{"from-pr", api.OriginPullRequest, "work on the pull request with this `number` or link, and push back to it"},
	{"from-branch", api.OriginBranch, "work on the remote's branch with this `name`, and push back to it"},
	{"from-issue", api.OriginIssue, "give the agent the issue with this `number` or link"},
}

// policyFlags say when pull requests are opened without a click.
type policyFlags struct {
	open string
	tool bool
}

func (p *policyFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&p.open, "open-pr", "", "commit, push and open a pull request each time it finishes with changes; its `state` is ready or draft")
	flags.Lookup("open-pr").NoOptDefVal = "ready"
	flags.BoolVar(&p.tool, "pr-tool", false, "give the agent a tool that opens pull requests")
}

func (p *policyFlags) check(cmd *cobra.Command) error {
	if cmd.Flags().Changed("open-pr") && p.open != "ready" && p.open != "draft" {
		return fmt.Errorf("--open-pr must be ready or draft, not %q", p.open)
	}
	return nil
}

func (p *policyFlags) given() bool { return p.open != "" || p.tool }

// over adds what was asked for to a policy, which may be nil.
func (p *policyFlags) over(was *api.PullRequestPolicy) (policy api.PullRequestPolicy) {
	if was != nil {
		policy = *was
	}
	if p.open != "" {
		policy.WhenFinished, policy.Draft = true, p.open == "draft"
	}
	policy.Tool = policy.Tool || p.tool
	return policy
}

func addForgeFlags(cmd *cobra.Command, opts *runOptions) {
	for _, flag := range originFlags {
		cmd.Flags().String(flag.name, "", flag.usage)
	}
	opts.policy.add(cmd)
}

// checkForge reads what addForgeFlags added. Each of those asks for a worktree.
func (opts *runOptions) checkForge(cmd *cobra.Command) error {
	for _, flag := range originFlags {
		given := cmd.Flags().Lookup(flag.name)
		switch {
		case !given.Changed:
			continue
		case opts.resumes():
			return fmt.Errorf("--%s is for a new agent, so it cannot go with --resume or --continue", flag.name)
		case opts.from != nil && opts.from.Kind != flag.kind:
			return errors.New("give only one of --from-pr, --from-branch and --from-issue")
		}
		opts.from = &api.Origin{Kind: flag.kind, Ref: given.Value.String()}
	}
	opts.worktree.given = opts.worktree.given || !opts.resumes() && (opts.from != nil || opts.policy.given())
	return opts.policy.check(cmd)
}

// widen gives an existing agent what the flags ask for, beside what it has.
func (p *policyFlags) widen(ctx context.Context, c *client.Client, id string) error {
	if !p.given() {
		return nil
	}
	state, err := c.Agent(ctx, id)
	if err == nil {
		_, err = c.SetPullRequestPolicy(ctx, id, p.over(state.Agent.PullRequestPolicy))
	}
	return err
}

func (inv *invocation) prPolicyCommand() *cobra.Command {
	var flags policyFlags
	var off bool
	cmd := inv.command("policy ID", "Show or set when an agent's pull requests are opened without you",
		func(cmd *cobra.Command, args []string) error {
			return errors.Join(cobra.ExactArgs(1)(cmd, args), flags.check(cmd))
		},
		func(ctx context.Context, c *client.Client, args []string) error {
			state, err := c.Agent(ctx, args[0])
			if was := state.Agent.PullRequestPolicy; err == nil && (off || flags.given()) {
				if off {
					was = nil
				}
				state, err = c.SetPullRequestPolicy(ctx, args[0], flags.over(was))
			}
			if err != nil {
				return err
			}
			policy := new(policyFlags).over(state.Agent.PullRequestPolicy)
			return inv.result(policy, func() { inv.printf("%s\n", describePolicy(policy)) })
		})
	flags.add(cmd)
	cmd.Flags().BoolVar(&off, "off", false, "turn off whatever the other flags do not ask for")
	cmd.Example = "  spinney pr policy a7k2m9 --open-pr=draft"
	return cmd
}

func describePolicy(policy api.PullRequestPolicy) string {
	what := "a pull request"
	if policy.Draft {
		what = "a draft pull request"
	}
	switch {
	case policy.WhenFinished && policy.Tool:
		return "From its next finish on, it opens " + what + " or pushes to it. It has a tool for that too."
	case policy.WhenFinished:
		return "From its next finish on, it opens " + what + " or pushes to it."
	case policy.Tool:
		return "It has a tool that opens " + what + "."
	default:
		return "It opens no pull request by itself."
	}
}
