package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

// acceptShorthand lets the root command take what run does, spelled as for Cursor's agent command.
func (inv *invocation) acceptShorthand(root *cobra.Command) {
	opts := inv.addRunFlags(root)
	root.Use = "spinney [flags] \"PROMPT\""
	root.SuggestionsMinimumDistance = 2
	root.Args = func(cmd *cobra.Command, args []string) error {
		// A word after --worktree is its name only if a prompt comes with it.
		if at := opts.worktree.nextArg; len(args) == 2 && opts.worktree.given && opts.worktree.name == "" && at < 2 && isWord(args[at]) {
			opts.worktree.name = args[at]
			return opts.check(cmd, []string{args[1-at]})
		}
		meantAsPrompt := len(args) == 1 && (opts.print || opts.resumes() || opts.worktree.name != "" || args[0] == "-" || strings.HasPrefix(args[0], "&"))
		if len(args) > 0 && isWord(args[0]) && !meantAsPrompt {
			return unknownCommand(cmd, args[0])
		}
		if cmd.Flags().NFlag() == 0 && len(args) == 0 {
			return nil
		}
		return opts.check(cmd, args)
	}
	start := inv.command("", "", nil, func(ctx context.Context, c *client.Client, _ []string) error { return inv.run(ctx, c, opts) }).RunE
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().NFlag() == 0 && len(args) == 0 {
			return cmd.Help()
		}
		return start(cmd, args)
	}
}

// bindWorktreeName keeps the name in `spinney --worktree demo "a task"` from being taken for the command of that name.
func bindWorktreeName(root *cobra.Command, args []string) []string {
	at := slices.IndexFunc(args, func(arg string) bool { return arg == "--worktree" || arg == "-w" })
	cmd, _, _ := root.Find(args)
	if at < 0 || cmd == root || cmd.Flags().Lookup("worktree") != nil || slices.Index(args, cmd.Name()) != at+1 {
		return args
	}
	return slices.Concat(args[:at], []string{"--worktree=" + args[at+1]}, args[at+2:])
}

func isWord(arg string) bool { return arg != "" && !strings.ContainsFunc(arg, unicode.IsSpace) }

func unknownCommand(root *cobra.Command, word string) error {
	text := fmt.Sprintf("unknown command %q.", word)
	if like := root.SuggestionsFor(word); len(like) > 0 {
		text += fmt.Sprintf(" Did you mean %s?", strings.Join(like, " or "))
	}
	return errors.New(text + " A prompt goes in quotes, and one of a single word after `spinney run`.")
}

// resume gives an existing agent the prompt. Without one it finishes what the agent was doing.
// It also returns the point from which the turn that was asked for can be followed.
func (inv *invocation) resume(ctx context.Context, c *client.Client, opts *runOptions, message api.SendMessage) (state api.AgentState, from turnStart, err error) {
	id := opts.resume
	if opts.latest {
		if id, err = latestAgent(ctx, c, opts.workspaces); err != nil {
			return state, from, err
		}
	}
	if err := opts.adjust(ctx, c, id); err != nil {
		return state, from, err
	}
	if err := inv.takeTo(ctx, c, id, opts.host); err != nil {
		return state, from, err
	}
	if err := opts.policy.widen(ctx, c, id); err != nil {
		return state, from, err
	}
	before, err := c.Agent(ctx, id)
	if err == nil && opts.trust {
		var workspace api.Workspace
		if workspace, err = c.TrustWorkspace(ctx, before.Agent.Workspace); err == nil {
			err = inv.approveCommands(ctx, c, workspace)
		}
	}
	switch status := before.Agent.Status; {
	case err != nil:
	case message.Text != "":
		state, err = c.Send(ctx, id, message)
	case before.Agent.InTurn() || (status == api.StatusDone && len(before.Agent.Queue) == 0):
		return before, turnStart{turn: before.Agent.Turns}, nil
	default:
		state, err = c.Continue(ctx, id)
	}
	from = turnStart{cursor: before.Cursor, turn: state.Agent.Turns}
	if state.Agent.Turns == before.Agent.Turns { // it was queued
		from.turn += len(state.Agent.Queue)
	}
	return state, from, err
}

// takeTo moves an agent to the host that was named for its next turn, unless it is there.
func (inv *invocation) takeTo(ctx context.Context, c *client.Client, id, host string) error {
	if host == "" {
		return nil
	}
	defer inv.answerSSH(ctx, c)()
	state, err := c.Agent(ctx, id)
	if err != nil {
		return err
	}
	defer inv.showMove(ctx, c, state)()
	_, err = c.Move(ctx, id, api.Move{To: host})
	return err
}

// latestAgent finds the agent that was last active in these folders, or in the workspace that this file describes.
func latestAgent(ctx context.Context, c *client.Client, paths []string) (string, error) {
	agents, err := c.Agents(ctx, false)
	if err != nil {
		return "", err
	}
	list, err := c.Workspaces(ctx)
	if err != nil {
		return "", err
	}
	for _, path := range paths {
		if path, err = filepath.Abs(path); err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if errors.Is(err, os.ErrNotExist) {
			return "", api.Errorf(api.CodeInvalid, "%v. Check --workspace.", err)
		} else if err != nil {
			return "", err
		}
		agents = slices.DeleteFunc(agents, func(agent api.Agent) bool {
			return !slices.ContainsFunc(list.Workspaces, func(w api.Workspace) bool { return w.ID == agent.Workspace && w.File == path }) &&
				!slices.ContainsFunc(agent.Checkouts, func(c api.Checkout) bool { return lexical.Within(c.Root, path) || lexical.Within(c.Path, path) })
		})
	}
	if len(agents) == 0 {
		return "", api.Errorf(api.CodeNotFound, "No agent has worked here, so there is none to continue. Leave out --continue, or name one with --resume ID.")
	}
	return slices.MaxFunc(agents, func(a, b api.Agent) int { return a.StatusAt.Compare(b.StatusAt) }).ID, nil
}
