package review

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// reversal takes the files that were picked from one span back out of its checkout.
type reversal struct {
	*span
	names []string // of those files, both of a rename
	tree  string   // the span's new side without the chosen changes
}

// Revert takes chosen changes back out of an agent's files, and keeps what was edited since. It leaves HEAD and the index alone.
// Under the operation's lock, inPlace says whether the checkouts are still the agent's to write.
func Revert(ctx context.Context, log *oplog.Log, a api.Agent, turns []api.Turn, request api.Revert, inPlace func([]worktree.Opened) error) (*api.Operation, error) {
	if len(request.Files) == 0 {
		return nil, api.Errorf(api.CodeInvalid, "Name a file to revert.")
	}
	checkouts, err := worktree.OpenAll(ctx, a.Checkouts)
	if err != nil {
		return nil, err
	}
	picks, err := pickFrom(ctx, a, checkouts, request.Files, request.Ranges, api.ScopeAll)
	if err != nil {
		return nil, err
	}
	picks, warnings, err := spareOnceIgnored(ctx, turns, picks)
	if err != nil {
		return nil, err
	}
	var reversals []reversal
	for s, own := range bySpan(picks) {
		r, err := reverse(ctx, s, own)
		if err != nil {
			return nil, err
		}
		reversals = append(reversals, r)
	}
	checkouts = slices.DeleteFunc(checkouts, func(c worktree.Opened) bool {
		return !slices.ContainsFunc(reversals, func(r reversal) bool { return r.Repo == c.Repo })
	})
	what := describePicks(picks)
	spec := oplog.Spec{Kind: api.OperationRevert, Summary: fmt.Sprintf("Revert %s in %q", what, a.Title), Agent: a.ID}
	for _, c := range checkouts {
		spec.Writes = append(spec.Writes, c.Repo)
	}
	return log.Run(ctx, spec, func(d *oplog.Draft) error {
		if err := inPlace(checkouts); err != nil {
			return err
		}
		for i, target := range d.Checkouts {
			target.Root = checkouts[i].Root
			if err := planRevert(ctx, a, target, reversals); err != nil {
				return err
			}
		}
		for _, warning := range warnings {
			d.Warn("%s", warning)
		}
		tellOfRevert(d, a, what, reversals)
		return nil
	})
}

// spareOnceIgnored looks for files that are listed as added only because git has stopped ignoring them, as
// it does the user's .env when the agent rewrites .gitignore. Such a file is deleted only by name, and with a warning.
func spareOnceIgnored(ctx context.Context, turns []api.Turn, picks []pick) (rest []pick, warnings []string, err error) {
	wasIgnored := map[*span]func(string) bool{}
	for s := range bySpan(picks) {
		snapshots := strings.Fields(s.Base)
		for _, turn := range turns {
			if point, _ := CheckpointOf(turn, s.Root); point.Before != "" {
				snapshots = append(snapshots, point.Before)
			}
		}
		if wasIgnored[s], err = snapshot.OmittedByAny(ctx, s.Repo, snapshots); err != nil {
			return nil, nil, err
		}
	}
	var spared, named []string
	for _, p := range picks {
		switch {
		case p.Status != api.FileAdded || !wasIgnored[p.span](p.Path):
			rest = append(rest, p)
		case p.named:
			rest, named = append(rest, p), append(named, p.Path)
		default:
			spared = append(spared, p.Path)
		}
	}
	if len(rest) == 0 {
		return nil, nil, about(api.CodeRefused, spared, "Nothing was reverted, because git used to ignore %s, which may be yours and not the agent's. To delete one, revert it by name.")
	}
	if len(spared) > 0 {
		warnings = append(warnings, fmt.Sprintf("Left as they are, because git used to ignore them, so they may be yours: %s.", git.NamePaths(spared)))
	}
	if len(named) > 0 {
		warnings = append(warnings, fmt.Sprintf("Git used to ignore %s, which may have been yours and not the agent's. Undo takes this revert back.", git.NamePaths(named)))
	}
	return rest, warnings, nil
}

func reverse(ctx context.Context, s *span, picks []pick) (r reversal, err error) {
	entries := map[string]git.Entry{}
	for _, p := range picks {
		switch {
		case p.OldMode == git.ModeSubmodule || p.NewMode == git.ModeSubmodule:
			return r, about(api.CodeRefused, []string{p.Path}, "%s is a submodule, so nothing was reverted. Check out its earlier commit with git.")
		case len(p.hunks) > 0:
			if entries[p.Path], err = p.withHunks(ctx, true); err != nil {
				return r, err
			}
		default:
			entries[p.Path] = git.Entry{}
			entries[oldName(p.FileChange)] = oldEntry(p.FileChange)
		}
	}
	r = reversal{span: s, names: slices.Sorted(maps.Keys(entries))}
	if r.tree, err = s.Repo.EditTree(ctx, s.to, entries); err != nil {
		return r, err
	}
	// To make room for a file, git drops a folder of the same name, and the other way round.
	changes, err := s.Repo.Changes(ctx, s.to, r.tree)
	var dropped []string
	for _, change := range changes {
		if _, chosen := entries[change.Path]; !chosen {
			dropped = append(dropped, change.Path)
		}
	}
	if len(dropped) > 0 {
		return r, about(api.CodeRefused, dropped, "Nothing was reverted, because %s took the place of a file that would come back. Revert that too.")
	}
	return r, err
}

func planRevert(ctx context.Context, a api.Agent, target *oplog.Checkout, reversals []reversal) error {
	tree := target.Snapshot.Tree
	for _, r := range reversals {
		if r.Repo != target.Repo {
			continue
		}
		merge, err := r.Repo.MergeTrees(ctx, r.to, tree, r.tree)
		switch {
		case err != nil:
			return err
		case len(merge.Conflicts) > 0:
			return about(api.CodeChangedMeanwhile, merge.Conflicts, "Nothing was reverted, because those lines of %s have changed since. Look at all changes as they are now, and revert from there.")
		case merge.Tree == tree:
			return about(api.CodeChangedMeanwhile, r.names, "Nothing was reverted, because that change is no longer in %s. Look at all changes as they are now.")
		}
		tree = merge.Tree
	}
	for _, c := range a.Checkouts {
		target.KeepFolder(c.Here().Path)
	}
	return target.WriteTree(ctx, target.Snapshot.Tree, tree)
}

// tellOfRevert briefs the agent, which would otherwise take its edits for granted, or for lost.
func tellOfRevert(d *oplog.Draft, a api.Agent, what string, reversals []reversal) {
	var files []string
	for _, r := range reversals {
		for _, name := range r.names {
			files = append(files, AgentsName(a, r.Repo.Abs(name)))
		}
	}
	slices.Sort(files)
	d.ChangeAgent(
		oplog.AgentChange{Agent: a.ID, Notice: fmt.Sprintf("You reverted %s.", what), Briefing: oplog.Briefing("The user reviewed your changes, and reverted some on purpose.", files)},
		oplog.AgentChange{Notice: fmt.Sprintf("The revert of %s was undone.", what), Briefing: oplog.Briefing("The user undid a revert, so those changes of yours are back.", files)},
	)
}

func describePicks(picks []pick) string {
	switch first := picks[0]; {
	case len(picks) > 1 && slices.ContainsFunc(picks, func(p pick) bool { return len(p.hunks) > 0 }):
		return fmt.Sprintf("changes to %d files", len(picks))
	case len(picks) > 1:
		return fmt.Sprintf("%d files", len(picks))
	case len(first.hunks) > 1:
		return fmt.Sprintf("%d hunks of %s", len(first.hunks), lexical.PlainName(first.Path))
	case len(first.hunks) == 1:
		return "a hunk of " + lexical.PlainName(first.Path)
	default:
		return lexical.PlainName(first.Path)
	}
}
