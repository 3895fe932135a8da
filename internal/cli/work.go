package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

type diffOptions struct {
	scopeFlags
	root string
}

func (inv *invocation) diffCommand() *cobra.Command {
	var opts diffOptions
	args := cobra.MatchAll(cobra.ExactArgs(1), opts.checkScope)
	cmd := inv.command("diff ID", "Print an agent's changes as a patch that git apply accepts", args,
		func(ctx context.Context, c *client.Client, args []string) error {
			return inv.diff(ctx, c, args[0], opts)
		})
	opts.addScope(cmd)
	cmd.Flags().BoolVar(&opts.ignoreWhitespace, "ignore-whitespace", false, "leave out changes to whitespace alone; git apply may refuse such a patch")
	cmd.Flags().StringVar(&opts.root, "root", "", "only the changes in this `root`, given by its path or its folder's name")
	return cmd
}

func (inv *invocation) diff(ctx context.Context, c *client.Client, id string, opts diffOptions) error {
	changes, err := opts.changes(ctx, c, id)
	if err == nil && opts.root != "" {
		changes, err = onlyRoot(changes, opts.root)
	}
	if err != nil {
		return err
	}
	if inv.json {
		return inv.result(changes, nil)
	}
	for _, skipped := range changes.Skipped {
		if skipped.Path == "." { // the reason names what is missing from the whole root
			inv.note("%s", skipped.Reason)
			continue
		}
		inv.note("Left out %s: %s", nameInRoot(skipped.Root, skipped.Path, len(changes.Ranges) > 1), skipped.Reason)
	}
	patch := c.Patch
	if changes.Parent != "" {
		patch = c.PatchFromParent
		inv.note("This patch spans several repositories, so its paths start at %s. Use --root for one of them.", oneLine(changes.Parent))
	}
	// A pipe or a file gets the exact bytes. A terminal must not be driven by them.
	var shown strings.Builder
	to := inv.stdout
	if inv.stdoutIsTerminal {
		to = &shown
	}
	for _, compared := range changes.Ranges {
		if err := patch(ctx, id, compared, to); err != nil {
			return err
		}
	}
	inv.printf("%s", shown.String())
	return nil
}

func onlyRoot(changes api.Changes, given string) (api.Changes, error) {
	var roots []string
	for _, compared := range changes.Ranges {
		roots = append(roots, compared.Root)
	}
	path := realPath(given)
	named := slices.DeleteFunc(slices.Clone(roots), func(root string) bool { return root != path && filepath.Base(root) != given })
	if len(named) != 1 {
		return changes, api.Errorf(api.CodeInvalid, "--root %q does not name one of the agent's roots that are in a repository: %s.", given, strings.Join(roots, ", "))
	}
	return api.Changes{
		Files:   slices.DeleteFunc(changes.Files, func(file api.FileChange) bool { return file.Root != named[0] }),
		Skipped: slices.DeleteFunc(changes.Skipped, func(skip api.Skipped) bool { return skip.Root != named[0] }),
		Ranges:  slices.DeleteFunc(changes.Ranges, func(compared api.Range) bool { return compared.Root != named[0] }),
	}, nil
}

// realPath makes a path absolute, and resolves links in as much of it as exists, as the daemon's roots have them.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

func nameInRoot(root, path string, severalRoots bool) string {
	if severalRoots {
		return oneLine(path + " in " + root)
	}
	return oneLine(path)
}

// printChanges lists files, under their roots if there are several. remark may add to a file's line.
func (inv *invocation) printChanges(files []api.FileChange, severalRoots bool, remark func(api.FileChange) string) {
	for i, file := range files {
		if severalRoots && (i == 0 || files[i-1].Root != file.Root) {
			inv.printf("%s\n", oneLine(file.Root))
		}
		name := file.Path
		if file.OldPath != "" {
			name = file.OldPath + " -> " + name
		}
		inv.printf("  %-8s %s%s\n", file.Status, oneLine(name), remark(file))
	}
}

type commitOptions struct {
	choiceFlags
	message       string
	draft, dryRun bool
}

func (inv *invocation) commitCommand() *cobra.Command {
	var opts commitOptions
	opts.scope = string(api.ScopeUncommitted)
	args := cobra.MatchAll(cobra.MinimumNArgs(1), opts.check, func(*cobra.Command, []string) error {
		if opts.dryRun && !opts.draft {
			return errors.New("--dry-run goes only with --draft")
		}
		return nil
	})
	cmd := inv.command("commit ID [PATH...] -m MESSAGE", "Commit an agent's changes, or only those files, on its branch", args,
		func(ctx context.Context, c *client.Client, args []string) error {
			return inv.commit(ctx, c, args[0], args[1:], opts)
		})
	cmd.Flags().StringVarP(&opts.message, "message", "m", "", "the commit `message`")
	cmd.Flags().BoolVar(&opts.draft, "draft", false, "have the agent write the message")
	cmd.Flags().BoolVar(&opts.dryRun, "dry-run", false, "print the drafted message, and commit nothing")
	opts.add(cmd)
	cmd.MarkFlagsOneRequired("message", "draft")
	cmd.MarkFlagsMutuallyExclusive("message", "draft")
	return cmd
}

func (inv *invocation) commit(ctx context.Context, c *client.Client, id string, paths []string, opts commitOptions) (err error) {
	request := api.Commit{Message: opts.message}
	if request.Files, request.Ranges, err = opts.resolve(ctx, c, id, paths); err != nil {
		return err
	}
	if opts.draft {
		draft, err := c.DraftCommit(ctx, id, api.DraftCommit{Files: request.Files, Ranges: request.Ranges})
		if err != nil {
			return err
		}
		if opts.dryRun {
			return inv.result(draft, func() { inv.printf("%s\n", draft.Message) })
		}
		request.Message = draft.Message
		inv.note("%s", indent(draft.Message, "  ")) // before the commit, so that it outlives one that fails
	}
	result, err := c.CommitChosen(ctx, id, request)
	if err != nil {
		return err
	}
	for _, commit := range result.Commits {
		inv.notes(commit.Output, commit.Warning)
	}
	if result.Remaining > 0 {
		inv.note("Still uncommitted: changes to %s.", lexical.Count(result.Remaining, "file"))
	}
	return inv.result(result, func() {
		for _, commit := range result.Commits {
			where := nameInRoot(commit.Root, describeBranch(commit.Branch), len(result.Commits) > 1)
			inv.printf("Committed %s as %.10s on %s\n", lexical.Count(commit.Files, "file"), commit.Commit, where)
		}
	})
}
