package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/settings"
)

// anyName is what --worktree is set to when it is given no name.
const anyName = "<from the prompt>"

type runOptions struct {
	turnOptions
	workspaces, images            []string
	worktree                      worktreeFlag
	base, title, host             string
	subagentHosts                 []string
	withChanges, skipSetup, trust bool
	from                          *api.Origin
	policy                        policyFlags

	print, latest, plan bool
	format, resume      string
	// prompt is the argument. It is nil if there was none.
	prompt *string
}

// worktreeFlag is --worktree. It knows where it stood, since its name may follow as an argument.
type worktreeFlag struct {
	given     bool
	name      string
	nextArg   int
	argsSoFar func() int
}

func (f *worktreeFlag) String() string { return f.name }
func (f *worktreeFlag) Type() string   { return "string" }

// Set takes an empty name, as from an unset variable, to ask for isolation all the same.
func (f *worktreeFlag) Set(name string) error {
	f.given, f.name, f.nextArg = true, strings.TrimPrefix(name, anyName), f.argsSoFar()
	return nil
}

// addStartFlags adds the flags that describe a new agent.
func addStartFlags(cmd *cobra.Command) *runOptions {
	flags := cmd.Flags()
	opts := &runOptions{worktree: worktreeFlag{argsSoFar: flags.NArg}, format: formatText}
	flags.StringArrayVar(&opts.workspaces, "workspace", []string{"."}, "a `folder` or .code-workspace file to work on; repeat for several roots")
	flags.VarPF(&opts.worktree, "worktree", "w", "work in a new worktree with this `name`; without the flag, in the main checkout").NoOptDefVal = anyName
	flags.StringVar(&opts.base, "worktree-base", "", "start the worktree from this branch or `commit` (default: HEAD)")
	flags.BoolVar(&opts.withChanges, "with-changes", false, "copy your uncommitted changes into the worktree")
	flags.BoolVar(&opts.skipSetup, "skip-worktree-setup", false, "run none of the repository's setup commands")
	flags.StringVar(&opts.title, "title", "", "the agent's `title` (default: the start of the prompt)")
	flags.StringVar(&opts.harness, "harness", "", "the harness's `name` (default: the defaultHarness setting)")
	flags.StringVar(&opts.model, "model", "", "the model's `name` (default: the harness's own)")
	flags.StringVar(&opts.host, "host", "", "run on the host with this `name`, or on cloud, in a new worktree; a prompt that starts with & is for cloud")
	flags.StringSliceVar(&opts.subagentHosts, "subagent-hosts", nil, "the `hosts` that it may choose for its subagents and steps (default: only its own)")
	flags.StringVar(&opts.mode, "mode", "", "the `name` of the mode: agent, plan or ask (default: agent)")
	opts.budget.add(flags, "budget", "budget-")
	addImageFlag(cmd, &opts.images)
	flags.StringVar(&opts.permissions, "permissions", "", "the `mode`: read-only, ask, edits or auto (default: edits)")
	flags.BoolVar(&opts.trust, "trust", false, "trust this workspace, and approve the commands, hooks and MCP servers that it now holds")
	flags.BoolVar(&opts.detach, "detach", false, "return as soon as the agent exists, on its host if it has one")
	addForgeFlags(cmd, opts)
	return opts
}

// addWorktreeFlags is addStartFlags for a command whose agents always have worktrees. Its Args must call checkStart.
func addWorktreeFlags(cmd *cobra.Command) *runOptions {
	opts := addStartFlags(cmd)
	opts.worktree.given = true
	cmd.Flags().Lookup("worktree").Usage = "give the worktree this `name` (default: from the prompt)"
	return opts
}

func (inv *invocation) addRunFlags(cmd *cobra.Command) *runOptions {
	flags, opts := cmd.Flags(), addStartFlags(cmd)
	flags.BoolVar(&opts.plan, "plan", false, "the same as --mode plan")
	flags.BoolVarP(&opts.print, "print", "p", false, "print only the answer, and ask nothing")
	flags.StringVar(&opts.format, "output-format", formatText, "print the answer in this `format`: text, json or stream-json")
	flags.StringVar(&opts.resume, "resume", "", "give the prompt to the agent with this `ID`")
	flags.BoolVar(&opts.latest, "continue", false, "give the prompt to the agent that was last active in this workspace")
	return opts
}

func (opts *runOptions) resumes() bool { return opts.resume != "" || opts.latest }

// check refuses a command line that makes no sense, before the daemon is started.
func (opts *runOptions) check(cmd *cobra.Command, args []string) error {
	changed := cmd.Flags().Changed
	opts.print = opts.print || changed("output-format")
	if opts.plan {
		opts.mode = api.ModePlan
	}
	if err := opts.checkForge(cmd); err != nil {
		return err
	}
	switch {
	case changed("resume") && opts.resume == "":
		return errors.New("--resume needs an agent's ID")
	case len(args) == 0 && !opts.print && !opts.resumes() && opts.from == nil:
		return errOnePrompt(0)
	case !slices.Contains([]string{formatText, formatJSON, formatStream}, opts.format):
		return fmt.Errorf("--output-format must be text, json or stream-json, not %q", opts.format)
	}
	if err := opts.checkStart(cmd, args); err != nil {
		return err
	}
	for _, flag := range []string{"worktree-base", "with-changes"} {
		if changed(flag) && !opts.worktree.given && !opts.resumes() {
			return fmt.Errorf("--%s is for a new worktree; add --worktree", flag)
		}
	}
	for _, flag := range []string{"worktree", "worktree-base", "with-changes", "title", "subagent-hosts"} {
		if changed(flag) && opts.resumes() {
			return fmt.Errorf("--%s is for a new agent, so it cannot go with --resume or --continue", flag)
		}
	}
	for _, pair := range [][2]string{{"resume", "continue"}, {"mode", "plan"}, {"print", "detach"}, {"output-format", "detach"}, {"output-format", "json"}} {
		if changed(pair[0]) && changed(pair[1]) {
			return fmt.Errorf("give --%s or --%s, not both", pair[0], pair[1])
		}
	}
	return nil
}

// checkStart checks what addStartFlags added, and takes the prompt from args if there is one.
func (opts *runOptions) checkStart(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) > 1:
		return errOnePrompt(len(args))
	case len(args) == 1 && strings.HasPrefix(args[0], "&"):
		if opts.host == api.HostLocal {
			return errors.New("a prompt that starts with & is for the cloud, so it cannot go with --host local")
		}
		opts.prompt, opts.host = new(strings.TrimSpace(args[0][1:])), cmp.Or(opts.host, api.HostCloud)
	case len(args) == 1:
		opts.prompt = &args[0]
	}
	if err := opts.checkForge(cmd); err != nil {
		return err
	}
	if opts.host == api.HostCloud {
		if err := requireCloud(); err != nil {
			return err
		}
	}
	if opts.host != "" && opts.host != api.HostLocal && !opts.resumes() {
		opts.worktree.given = true
	}
	if !cmd.Flags().Changed("permissions") {
		return nil
	}
	return checkPermissions(opts.permissions)
}

// requireCloud refuses before the user is asked to trust anything. Settings that cannot be read are the daemon's to report.
func requireCloud() error {
	home, err := client.Home()
	if err != nil {
		return err
	}
	if current, broken := settings.Open(filepath.Join(home, "settings.json"), func(api.Settings) {}).Current(); broken == nil {
		if _, _, err := current.Host(api.HostCloud); err != nil {
			return fmt.Errorf("there is no cloud host for this prompt. %w", err)
		}
	}
	return nil
}

func errOnePrompt(given int) error {
	return fmt.Errorf("give one prompt, in quotes, not %d; a worktree is named with --worktree=NAME", given)
}

func checkPermissions(mode string) error {
	if !slices.Contains([]api.Permissions{api.PermissionsReadOnly, api.PermissionsAsk, api.PermissionsEdits, api.PermissionsAuto}, api.Permissions(mode)) {
		return fmt.Errorf("--permissions must be read-only, ask, edits or auto, not %q", mode)
	}
	return nil
}
