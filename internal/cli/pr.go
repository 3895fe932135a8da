package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

const prHelp = `Commit what an agent has left, push its branch, and open a pull request for each repository that it changed.
What is not given is drafted from its commits, its last reply and the project's checks.

If one is open already, this pushes to it and shows how it stands, so it is always safe to run again.
On a forge that Spinney does not know, it only pushes, and prints the link that git printed.`

func (inv *invocation) prCommand() *cobra.Command {
	var request api.OpenPullRequests
	var proposal api.Proposal
	var ask bool
	cmd := inv.onRoot(&request.Root, "pr ID", "Push an agent's branch and open its pull request", cobra.ExactArgs(1), func(ctx context.Context, c *client.Client, args []string) (err error) {
		if proposal.Body == "-" {
			if proposal.Body, err = inv.readText(proposal.Body); err != nil {
				return err
			}
		}
		if ask {
			written, err := c.DraftPullRequests(ctx, args[0], api.DraftProposals{Root: request.Root, AskAgent: true})
			if err != nil {
				return err
			}
			for _, one := range written.Proposals {
				request.Proposals = append(request.Proposals, api.Proposal{Root: one.Root, Title: one.Title, Body: one.Body})
			}
		}
		request.Proposals = append(request.Proposals, proposal)
		return inv.publications(args[0])(c.OpenPullRequests(ctx, args[0], request))
	})
	cmd.Long = prHelp
	cmd.Flags().BoolVar(&request.Draft, "draft", false, "open it as a draft")
	cmd.Flags().StringVar(&proposal.Title, "title", "", "its title")
	cmd.Flags().StringVar(&proposal.Body, "body", "", `its description, in Markdown; "-" reads it from stdin`)
	cmd.Flags().StringVar(&proposal.Base, "base", "", "the `branch` to merge into; by default, the one that the agent started from")
	cmd.Flags().BoolVar(&ask, "ask-agent", false, "have the agent write the title and the description")
	cmd.MarkFlagsMutuallyExclusive("ask-agent", "title")
	cmd.MarkFlagsMutuallyExclusive("ask-agent", "body")
	addPushFlags(cmd, &request.Push)
	cmd.AddCommand(inv.prStatusCommand(), inv.prPreviewCommand(), inv.prLogCommand(), inv.prReplyCommand(), inv.prReadyCommand(), inv.prMergeCommand(), inv.prPolicyCommand(),
		inv.prBringCommand("pull ID", "Merge into an agent's branch the commits that others pushed to it", "head"),
		inv.prBringCommand("update ID", "Merge the remote's latest base branch into an agent's branch", "base"))
	return cmd
}

func (inv *invocation) pushCommand() *cobra.Command {
	var request api.Push
	cmd := inv.onRoot(&request.Root, "push ID", "Commit what an agent has left, and push its branch; never by force", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			return inv.publications(args[0])(c.Push(ctx, args[0], request))
		})
	addPushFlags(cmd, &request)
	return cmd
}

func addPushFlags(cmd *cobra.Command, request *api.Push) {
	cmd.Flags().StringVarP(&request.Message, "message", "m", "", "for the commit of uncommitted work; by default, the title")
	cmd.Flags().BoolVar(&request.OnlyCommitted, "only-committed", false, "leave uncommitted work out")
	cmd.Flags().BoolVar(&request.SkipHooks, "no-verify", false, "run no commit or push hooks")
	cmd.Flags().BoolVar(&request.Fork, "fork", false, "push to your fork, which is made if you have none")
}

// onRoot is a command about the agent in its first argument, with --root. By the time that it runs, root is the root's whole path.
func (inv *invocation) onRoot(root *string, use, short string, args cobra.PositionalArgs, run func(context.Context, *client.Client, []string) error) *cobra.Command {
	cmd := inv.command(use, short, args, func(ctx context.Context, c *client.Client, args []string) error {
		if *root == "" {
			return run(ctx, c, args)
		}
		state, err := c.Agent(ctx, args[0])
		if err != nil {
			return err
		}
		var all, named []string
		for _, checkout := range state.Agent.Checkouts {
			if all = append(all, checkout.Root); checkout.Root == *root || checkout.Root == realPath(*root) || filepath.Base(checkout.Root) == *root {
				named = append(named, checkout.Root)
			}
		}
		if len(named) != 1 {
			return api.Errorf(api.CodeInvalid, "--root %q does not name one of the agent's roots: %s.", *root, strings.Join(all, ", "))
		}
		*root = named[0]
		return run(ctx, c, args)
	})
	cmd.Flags().StringVar(root, "root", "", "only this `root`, given by its path or its folder's name")
	return cmd
}

func (inv *invocation) prStatusCommand() *cobra.Command {
	return inv.command("status ID", "Show an agent's pull requests, with their CI, reviews, threads and next step", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			all, err := c.PullRequests(ctx, args[0], true)
			if err := inv.publications(args[0])(all, err); err != nil {
				return err
			}
			if i := slices.IndexFunc(all.Roots, func(p api.Publication) bool { return p.Error != nil }); i >= 0 {
				return exitError{status: exitStatusOf(all.Roots[i].Error.Code)}
			}
			return nil
		})
}

func (inv *invocation) prPreviewCommand() *cobra.Command {
	var request api.DraftProposals
	cmd := inv.onRoot(&request.Root, "preview ID", "Print the title and the description that a pull request would get", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			drafts, err := c.DraftPullRequests(ctx, args[0], request)
			if err != nil {
				return err
			}
			return inv.result(drafts, func() {
				if len(drafts.Proposals) == 0 {
					inv.note("The agent has no changes to propose.")
				}
				for _, one := range drafts.Proposals {
					if len(drafts.Proposals) > 1 {
						inv.printf("== %s\n", oneLine(one.Root))
					}
					inv.printf("%s\n\n%s\n", oneLine(one.Title), one.Body)
				}
			})
		})
	cmd.Flags().BoolVar(&request.AskAgent, "ask-agent", false, "have the agent write them")
	return cmd
}

func (inv *invocation) prLogCommand() *cobra.Command {
	var root string
	return inv.onRoot(&root, "log ID [CHECK]", "Print a CI check's log, by its name; by default, the first that failed", cobra.RangeArgs(1, 2),
		func(ctx context.Context, c *client.Client, args []string) error {
			all, err := c.PullRequests(ctx, args[0], true)
			if err != nil {
				return err
			}
			for _, p := range all.Roots {
				if p.PullRequest == nil || root != "" && p.Root != root {
					continue
				}
				for _, check := range p.PullRequest.CI {
					if len(args) == 1 && check.State == api.CIFailed || len(args) == 2 && (check.Name == args[1] || check.ID == args[1]) {
						var log strings.Builder
						if err := c.CILog(ctx, args[0], p.Root, check.ID, &log); err != nil {
							return err
						}
						return inv.result(map[string]any{"root": p.Root, "check": check, "log": log.String()}, func() { inv.printf("%s\n", strings.TrimRight(log.String(), "\n")) })
					}
				}
			}
			if len(args) == 1 {
				return api.Errorf(api.CodeNotFound, "No CI check has failed. Name one of those that `spinney pr status %s` lists.", args[0])
			}
			return api.Errorf(api.CodeNotFound, "There is no CI check %q. `spinney pr status %s` lists them.", args[1], args[0])
		})
}

func (inv *invocation) prReplyCommand() *cobra.Command {
	var request api.Reply
	cmd := inv.onRoot(&request.Root, "reply ID TEXT", `Comment on an agent's pull request; "-" reads the text from stdin`, cobra.ExactArgs(2),
		func(ctx context.Context, c *client.Client, args []string) (err error) {
			if request.Body, err = inv.readText(args[1]); err != nil {
				return err
			}
			return inv.publications(args[0])(c.ReplyOnPullRequest(ctx, args[0], request))
		})
	cmd.Flags().StringVar(&request.Thread, "thread", "", "answer in the thread with this `ID`, as status lists it")
	return cmd
}

func (inv *invocation) prReadyCommand() *cobra.Command {
	var request api.RootRef
	return inv.onRoot(&request.Root, "ready ID", "Mark an agent's draft as ready for review", cobra.ExactArgs(1), func(ctx context.Context, c *client.Client, args []string) error {
		return inv.publications(args[0])(c.MarkPullRequestReady(ctx, args[0], request))
	})
}

func (inv *invocation) prMergeCommand() *cobra.Command {
	var request api.MergePullRequest
	args := cobra.MatchAll(cobra.ExactArgs(1), func(*cobra.Command, []string) error {
		if !slices.Contains([]api.LandMethod{"", api.LandMerge, api.LandSquash, api.LandRebase}, request.Method) {
			return fmt.Errorf("--method is merge, squash or rebase, not %q", request.Method)
		}
		return nil
	})
	cmd := inv.onRoot(&request.Root, "merge ID", "Merge an agent's pull request on its forge", args, func(ctx context.Context, c *client.Client, args []string) error {
		return inv.publications(args[0])(c.MergePullRequest(ctx, args[0], request))
	})
	cmd.Flags().StringVar((*string)(&request.Method), "method", "", "merge, squash or rebase; by default, the repository's")
	cmd.Flags().StringVar(&request.Head, "head", "", "refuse unless the branch is at this `commit`")
	cmd.Flags().BoolVar(&request.LeaveUnpushed, "leave-unpushed", false, "merge even if the agent is working, or has work that is not pushed")
	return cmd
}

func (inv *invocation) prBringCommand(use, short, from string) *cobra.Command {
	request := api.BringCommits{From: from}
	return inv.onRoot(&request.Root, use, short, cobra.ExactArgs(1), func(ctx context.Context, c *client.Client, args []string) error {
		return inv.publications(args[0])(c.BringCommits(ctx, args[0], request))
	})
}
