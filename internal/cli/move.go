package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

type moveOptions struct {
	request                  api.Move
	permissions              string
	include                  []string
	dryRun, cancel, takeOver bool
}

func (inv *invocation) moveCommand() *cobra.Command {
	var opts moveOptions
	cmd := inv.command("move ID --to worktree|local|cloud|HOST", "Move an agent into a worktree, to another host, or back", opts.check,
		func(ctx context.Context, c *client.Client, args []string) error {
			defer inv.answerSSH(ctx, c)()
			state, err := c.Agent(ctx, args[0])
			switch {
			case err != nil:
				return err
			case opts.cancel:
				state, err = c.CancelMove(ctx, state.Agent.ID)
			case opts.takeOver:
				state, err = c.TakeOver(ctx, state.Agent.ID)
			case opts.dryRun:
				return inv.previewMove(ctx, c, state.Agent.ID, opts)
			default:
				return inv.move(ctx, c, state, opts)
			}
			if err != nil {
				return inv.printUnmoved(ctx, c, args[0], err)
			}
			return inv.printAgent(state.Agent)
		})
	cmd.Example = `  spinney move a7k2 --to cloud --permissions auto
  spinney move a7k2 --to box --include .env
  spinney move a7k2 --to local`
	flags := cmd.Flags()
	flags.StringVar(&opts.request.To, "to", "", "the `place`: worktree, local, cloud or a host's name")
	flags.StringVar(&opts.request.WorktreeName, "name", "", "for an agent in the main checkout, the `name` of its worktree and branch (default: from the title)")
	flags.BoolVar(&opts.request.SkipSetup, "skip-worktree-setup", false, "run none of the repository's setup commands")
	flags.StringVar(&opts.permissions, "permissions", "", "the `mode` that it has on the other host: read-only, ask, edits or auto")
	flags.StringArrayVar(&opts.include, "include", nil, "carry this ignored file or folder too: a `path` from the first root, or a full one; repeat for several")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "show what would go and what would stay, and move nothing")
	flags.BoolVar(&opts.cancel, "cancel", false, "call off the move that is under way")
	flags.BoolVar(&opts.takeOver, "take-over", false, "its host cannot be reached: carry on here, in a new agent, from what was last heard of it")
	return cmd
}

func (opts *moveOptions) check(cmd *cobra.Command, args []string) error {
	switch to := opts.request.To; {
	case opts.cancel && (to != "" || opts.takeOver || opts.dryRun):
		return errors.New("--cancel goes alone")
	case opts.takeOver && (opts.dryRun || to != "" && to != api.HostLocal):
		return errors.New("--take-over carries on here, so it takes no other place and no --dry-run")
	case to == "" && !opts.cancel && !opts.takeOver:
		return errors.New(`required flag(s) "to" not set`)
	case to == api.MoveToWorktree && (opts.dryRun || opts.permissions != "" || opts.include != nil):
		return errors.New("--dry-run, --permissions and --include are for a move between hosts")
	case opts.dryRun && opts.include != nil:
		return errors.New("--dry-run shows what could be included, so it takes no --include")
	case cmd.Flags().Changed("permissions"):
		if err := checkPermissions(opts.permissions); err != nil {
			return err
		}
	}
	return cobra.ExactArgs(1)(cmd, args)
}

func (inv *invocation) move(ctx context.Context, c *client.Client, state api.AgentState, opts moveOptions) error {
	id, request := state.Agent.ID, opts.request
	request.Permissions = api.Permissions(opts.permissions)
	for _, path := range opts.include {
		request.Include = append(request.Include, fileOf(state.Agent, path))
	}
	stopShowing := inv.showMove(ctx, c, state)
	done, err := c.Move(ctx, id, request)
	stopShowing()
	if errors.Is(err, context.Canceled) && request.To != api.MoveToWorktree {
		return exitError{exitFailed, fmt.Sprintf("The move goes on. Call it off with `spinney move %s --cancel`.", id)}
	} else if err != nil {
		if request.To == api.HostLocal && api.HasCode(err, api.CodeHostUnreachable) {
			failure := *api.AsError(err)
			failure.Message += fmt.Sprintf(" To carry on here without it, in a new agent, run `spinney move %s --take-over`.", id)
			err = &failure
		}
		return inv.printUnmoved(ctx, c, id, err)
	}
	if done.Operation == nil {
		inv.note("The agent is already on %s.", done.Agent.Host)
	} else if inv.notes(done.Operation.Warnings...); !inv.json {
		inv.printOperation(*done.Operation)
	}
	return inv.printAgent(done.Agent)
}

// printUnmoved returns failure.
func (inv *invocation) printUnmoved(ctx context.Context, c *client.Client, id string, failure error) error {
	if state, err := c.Agent(ctx, id); err == nil && inv.json {
		_ = inv.printAgent(state.Agent) // the failure matters more
	}
	return failure
}

// fileOf finds the root that a path is in. The daemon refuses one that is in none.
func fileOf(agent api.Agent, path string) api.FileRef {
	file, deepest := api.FileRef{Root: agent.Checkouts[0].Root, Path: filepath.ToSlash(filepath.Clean(path))}, ""
	for _, c := range agent.Checkouts {
		for _, dir := range []string{c.Root, c.Path, c.Copy} {
			if inside, err := filepath.Rel(dir, path); filepath.IsAbs(path) && err == nil && filepath.IsLocal(inside) && len(dir) > len(deepest) {
				file, deepest = api.FileRef{Root: c.Root, Path: filepath.ToSlash(inside)}, dir
			}
		}
	}
	return file
}

// moveProgress notes each step of a move once.
func (inv *invocation) moveProgress() func(api.Agent) {
	last := ""
	return func(agent api.Agent) {
		if agent.Moving != nil && agent.Moving.Activity != last {
			last = agent.Moving.Activity
			inv.notes(oneLine(last))
		}
	}
}

func (inv *invocation) showMove(ctx context.Context, c *client.Client, from api.AgentState) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopped, show := make(chan struct{}), inv.moveProgress()
	go func() {
		defer close(stopped)
		for event, err := range c.Events(ctx, client.EventQuery{After: from.Cursor, Agent: from.Agent.ID, Follow: true}) {
			if err != nil {
				return
			}
			if event.Agent != nil {
				show(*event.Agent)
			}
		}
	}()
	return func() { cancel(); <-stopped }
}

// awaitArrival returns once a new agent is on its host, and no longer needs this machine, or has failed to get there.
func (inv *invocation) awaitArrival(ctx context.Context, c *client.Client, state api.AgentState) (api.AgentState, error) {
	if state.Agent.Moving == nil {
		return state, nil
	}
	defer inv.answerSSH(ctx, c)()
	show := inv.moveProgress()
	show(state.Agent)
	for event, err := range c.Events(ctx, client.EventQuery{After: state.Cursor, Agent: state.Agent.ID, Follow: true}) {
		if err != nil {
			return state, err
		}
		if state.Cursor = event.Cursor; event.Agent == nil {
			continue
		}
		if state.Agent = *event.Agent; state.Agent.Moving == nil || state.Agent.MoveError != nil {
			break
		}
		show(state.Agent)
	}
	return state, nil
}

// arrivalOutcome is nil unless the agent failed to get to its host.
func arrivalOutcome(agent api.Agent) error {
	if agent.MoveError == nil {
		return nil
	}
	return exitError{exitFailed, "spinney: " + describeError(agent.MoveError)}
}

func (inv *invocation) previewMove(ctx context.Context, c *client.Client, id string, opts moveOptions) error {
	preview, err := c.PreviewMove(ctx, id, opts.request.To, api.Permissions(opts.permissions))
	if err != nil {
		return err
	}
	if err := inv.result(preview, func() { inv.printMovePreview(preview) }); err != nil || preview.Refusal == nil {
		return err
	}
	return preview.Refusal
}

func (inv *invocation) printMovePreview(preview api.MovePreview) {
	goes := []string{lexical.Count(preview.Turns, "turn")}
	if preview.Queued > 0 {
		goes = append(goes, lexical.Count(preview.Queued, "queued message"))
	}
	if preview.Subagents > 0 {
		goes = append(goes, lexical.Count(preview.Subagents, "subagent"))
	}
	if preview.Plan {
		goes = append(goes, "its plan")
	}
	if preview.OwnHistory {
		goes = append(goes, "the harness's own history")
	}
	rows := [][]string{{"Move", fmt.Sprintf("From %s to %s", preview.From, preview.To)}, {"Goes", strings.Join(goes, ", ")}}
	for _, root := range preview.Roots {
		rows = append(rows, []string{"Root", fmt.Sprintf("%s (%s): %s, %s staged, %d unstaged or untracked",
			root.Root, describeBranch(root.Branch), lexical.Count(root.Commits, "commit"), lexical.Count(root.Staged, "file"), root.Changed)})
		for _, file := range root.Ignored {
			if file.Carried {
				rows = append(rows, []string{"  Goes", file.Path + " (ignored, but listed)"})
			} else {
				rows = append(rows, []string{"  Stays", file.Path + " (ignored)"})
			}
		}
		for _, skipped := range root.Skipped {
			rows = append(rows, []string{"  Stays", skipped.Path + ". " + skipped.Reason})
		}
	}
	rows = append(rows, []string{"Permissions", string(preview.Permissions)})
	for _, sentence := range preview.Unattended {
		rows = append(rows, []string{"", sentence})
	}
	for _, warning := range preview.Warnings {
		rows = append(rows, []string{"Note", warning})
	}
	inv.table(rows)
}

// hostRows is empty for a local agent that is not moving.
func hostRows(agent api.Agent) (rows [][]string) {
	if remote := agent.Remote; remote != nil {
		host := fmt.Sprintf("%s, %s", agent.Host, remote.Link)
		if remote.Pod != "" {
			host += ", pod " + remote.Pod
		}
		if remote.HeardAt != nil && remote.Link == api.LinkUnreachable {
			host += ", last heard at " + remote.HeardAt.Local().Format("15:04 on Mon 2 Jan")
		}
		if rows = append(rows, []string{"Host", host}); remote.Error != nil {
			rows = append(rows, []string{"", remote.Error.Message})
		}
	}
	if agent.Moving != nil {
		rows = append(rows, []string{"Moving", fmt.Sprintf("To %s: %s", agent.Moving.To, agent.Moving.Activity)})
	}
	if agent.MoveError != nil {
		rows = append(rows, []string{"Last move", agent.MoveError.Message})
	}
	return rows
}

func describeHost(agent api.Agent) string {
	switch {
	case agent.Moving != nil && agent.Moving.To != agent.Host:
		return fmt.Sprintf("%s, moving to %s", agent.Host, agent.Moving.To)
	case agent.Remote != nil && (agent.Remote.Link == api.LinkAsleep || agent.Remote.Link == api.LinkUnreachable):
		return fmt.Sprintf("%s, %s", agent.Host, agent.Remote.Link)
	default:
		return agent.Host
	}
}
