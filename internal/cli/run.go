package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

// anyName is what --worktree holds when it is given no name.
const anyName = "<from the prompt>"

func checkPermissions(mode string) error {
	if !slices.Contains([]api.Permissions{api.PermissionsReadOnly, api.PermissionsAsk, api.PermissionsEdits, api.PermissionsAuto}, api.Permissions(mode)) {
		return fmt.Errorf("--permissions must be read-only, ask, edits or auto, not %q", mode)
	}
	return nil
}

type runOptions struct {
	workspaces                         []string
	worktree                           string
	title, harness, model, permissions string
	trust, detach                      bool
}

func (inv *invocation) runCommand() *cobra.Command {
	var opts runOptions
	cmd := inv.command("run [flags] PROMPT", "Start an agent and wait for its turn", nil,
		func(ctx context.Context, c *client.Client, args []string) error {
			return inv.run(ctx, c, opts, args[0])
		})
	cmd.Long = "Start an agent and wait for its turn. A PROMPT of \"-\" is read from stdin."
	cmd.Example = `  spinney run --worktree "Add rate limiting to POST /api/checkout"`
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) != 1:
			return fmt.Errorf("run takes one prompt, in quotes, and got %d; a worktree is named with --worktree=NAME", len(args))
		case cmd.Flags().Changed("worktree") && opts.worktree == "": // as from an unset variable; it still asks for isolation
			opts.worktree = anyName
		}
		return checkPermissions(opts.permissions)
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&opts.workspaces, "workspace", []string{"."}, "the `folder` to work on")
	flags.StringVarP(&opts.worktree, "worktree", "w", "", "work in a new worktree with this `name`; without the flag, in the main checkout")
	flags.Lookup("worktree").NoOptDefVal = anyName
	flags.StringVar(&opts.title, "title", "", "the agent's `title` (default: the start of the prompt)")
	flags.StringVar(&opts.harness, "harness", "", "the harness's `name` (default: the defaultHarness setting)")
	flags.StringVar(&opts.model, "model", "", "the model's `name` (default: the harness's own)")
	flags.StringVar(&opts.permissions, "permissions", string(api.PermissionsEdits), "the `mode`: read-only, ask, edits or auto")
	flags.BoolVar(&opts.trust, "trust", false, "trust this workspace")
	flags.BoolVar(&opts.detach, "detach", false, "return as soon as the agent exists")
	return cmd
}

func (inv *invocation) run(ctx context.Context, c *client.Client, opts runOptions, promptArg string) error {
	prompt, err := inv.readText(promptArg)
	if err != nil {
		return err
	}
	workspace, err := addWorkspace(ctx, c, opts.workspaces, opts.trust)
	if err != nil {
		return err
	}
	if !workspace.Trusted {
		if err := inv.askForTrust(ctx, c, workspace); err != nil {
			return err
		}
	}
	request := api.StartAgent{
		Workspace: workspace.ID, Prompt: prompt, Title: opts.title, Harness: opts.harness, Model: opts.model,
		Permissions: api.Permissions(opts.permissions), Checkout: api.CheckoutWorktree,
	}
	switch opts.worktree {
	case "":
		request.Checkout = api.CheckoutMain
	case anyName:
	default:
		request.WorktreeName = opts.worktree
	}
	state, err := c.StartAgent(ctx, request)
	if err != nil {
		return err
	}
	return inv.follow(ctx, c, state, opts.detach)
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
	request := api.AddWorkspace{Trust: trust}
	for _, folder := range folders {
		root, err := filepath.Abs(folder)
		if err != nil {
			return api.Workspace{}, err
		}
		request.Roots = append(request.Roots, root)
	}
	return c.AddWorkspace(ctx, request)
}
