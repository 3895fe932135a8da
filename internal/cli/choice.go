package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

// scopeFlags choose which of an agent's changes a command is about.
type scopeFlags struct {
	scope            string
	turn             int
	ignoreWhitespace bool
}

func (f *scopeFlags) addScope(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.scope, "scope", string(api.ScopeAll), "which `changes`: all, turn or uncommitted")
	cmd.Flags().IntVar(&f.turn, "turn", 0, "only the changes of the turn with this `number`")
}

func (f *scopeFlags) checkScope(cmd *cobra.Command, _ []string) error {
	switch oneTurn := cmd.Flags().Changed("turn"); {
	case !slices.Contains([]api.Scope{api.ScopeAll, api.ScopeTurn, api.ScopeUncommitted}, api.Scope(f.scope)):
		return fmt.Errorf("--scope must be all, turn or uncommitted, not %q", f.scope)
	case oneTurn && f.turn < 1:
		return fmt.Errorf("--turn counts from 1, and cannot be %d", f.turn)
	case oneTurn && cmd.Flags().Changed("scope") && api.Scope(f.scope) != api.ScopeTurn:
		return fmt.Errorf("--turn cannot go with --scope %s", f.scope)
	}
	return nil
}

func (f *scopeFlags) changes(ctx context.Context, c *client.Client, id string) (api.Changes, error) {
	query := client.ChangesQuery{Scope: api.Scope(f.scope), Turn: f.turn, IgnoreWhitespace: f.ignoreWhitespace}
	if f.turn > 0 {
		query.Scope = api.ScopeTurn
	}
	return c.QueryChanges(ctx, id, query)
}

// choiceFlags narrow the paths of a command line to some hunks.
type choiceFlags struct {
	scopeFlags
	hunks []int
}

func (f *choiceFlags) add(cmd *cobra.Command) {
	cmd.Flags().IntSliceVar(&f.hunks, "hunk", nil, "only the hunk with this `number` in the file's diff, from 1; repeat for several")
	cmd.Flags().BoolVar(&f.ignoreWhitespace, "ignore-whitespace", false, "count and take the hunks of a diff that ignores whitespace")
}

// check takes the agent's ID and then the paths.
func (f *choiceFlags) check(cmd *cobra.Command, args []string) error {
	switch {
	case len(f.hunks) > 0 && len(args) != 2:
		return errors.New("--hunk goes with exactly one PATH")
	case len(f.hunks) == 0 && f.ignoreWhitespace:
		return errors.New("--ignore-whitespace goes only with --hunk")
	}
	return f.checkScope(cmd, args)
}

func (f *choiceFlags) resolve(ctx context.Context, c *client.Client, id string, paths []string) (files []api.FileChoice, ranges []api.Range, err error) {
	if len(paths) == 0 {
		return nil, nil, nil
	}
	changes, err := f.changes(ctx, c, id)
	if err != nil {
		return nil, nil, err
	}
	for _, path := range paths {
		files = append(files, api.FileChoice{Path: pathForDaemon(path)})
	}
	if len(f.hunks) > 0 {
		files[0], err = f.chooseHunks(ctx, c, id, changes, files[0].Path)
	}
	return files, changes.Ranges, err
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

func (f *choiceFlags) chooseHunks(ctx context.Context, c *client.Client, id string, changes api.Changes, path string) (choice api.FileChoice, err error) {
	state, err := c.Agent(ctx, id)
	if err != nil {
		return choice, err
	}
	named := slices.DeleteFunc(slices.Clone(changes.Files), func(file api.FileChange) bool { return !names(path, file, changes.Parent, state.Agent) })
	if len(named) != 1 {
		return choice, api.Errorf(api.CodeInvalid, "%q is not one changed file. Give its path as `spinney diff` has it.", path)
	}
	file, patch := named[0], &strings.Builder{}
	within := changes.Ranges[slices.IndexFunc(changes.Ranges, func(r api.Range) bool { return r.Root == file.Root })]
	if err := c.Patch(ctx, id, within, patch, cmp.Or(file.OldPath, file.Path), file.Path); err != nil {
		return choice, err
	}
	headers := hunkHeader.FindAllStringSubmatch(patch.String(), -1)
	choice = api.FileChoice{Root: file.Root, Path: file.Path}
	for _, number := range f.hunks {
		if number < 1 || number > len(headers) {
			return choice, api.Errorf(api.CodeInvalid, "The diff of %q has %s, so there is no hunk %d.", file.Path, lexical.Count(len(headers), "hunk"), number)
		}
		field := func(i int) int {
			value, _ := strconv.Atoi(cmp.Or(headers[number-1][i], "1")) // git leaves out a length of 1
			return value
		}
		choice.Hunks = append(choice.Hunks, api.Hunk{OldStart: field(1), OldLines: field(2), NewStart: field(3), NewLines: field(4)})
	}
	return choice, nil
}

// names reports whether a path means a file: as listed, from the parent of several repositories, or as an absolute one in either checkout.
func names(path string, file api.FileChange, parent string, agent api.Agent) bool {
	if path == file.Path {
		return true
	}
	if !filepath.IsAbs(path) && parent != "" {
		path = filepath.Join(parent, path)
	}
	top, ends := strings.CutSuffix(filepath.ToSlash(path), "/"+file.Path)
	holds := func(folder string) bool { return strings.HasPrefix(filepath.ToSlash(folder)+"/", top+"/") }
	return ends && slices.ContainsFunc(agent.Checkouts, func(c api.Checkout) bool { return c.Root == file.Root && (holds(c.Root) || holds(c.Path)) })
}
