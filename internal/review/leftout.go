package review

import (
	"context"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// onlySinceBase leaves out the files that the user had edited before the agent started, and it has not.
func (s *selection) onlySinceBase(ctx context.Context, named map[string]bool) error {
	if s.Base == "" {
		s.changes = nil
		return nil
	}
	since, err := s.Repo.Changes(ctx, s.Base, s.now.Tree)
	touched := results(since)
	s.changes = slices.DeleteFunc(s.changes, func(change git.Change) bool {
		_, ok := touched[change.Path]
		return !ok && !named[change.Path]
	})
	return err
}

// leaveOut takes changes out of the commit, with a warning whose format takes their names.
func (s *selection) leaveOut(match func(git.Change) bool, format string) {
	if paths := s.pathsWhere(match); len(paths) > 0 {
		s.warn(format, git.NamePaths(paths))
		s.changes = slices.DeleteFunc(s.changes, match)
	}
}

// withoutUsersIgnored leaves out the files that git ignored until the agent's rules took over, unless someone has staged them.
func (s *selection) withoutUsersIgnored(ctx context.Context) (err error) {
	usersOwn := s.Base
	if promotion := s.agent.Promotion; promotion != nil {
		usersOwn, err = s.Repo.Command("for-each-ref", "--format=%(objectname)", snapshot.RefPrefix+"operations/"+promotion.Operation+"/parked-*").Line(ctx)
	}
	if err != nil {
		return err
	}
	wasIgnored, err := snapshot.OmittedByAny(ctx, s.Repo, strings.Fields(usersOwn))
	if err != nil {
		return err
	}
	staged, err := stagedEntries(ctx, s.Repo)
	s.leaveOut(func(change git.Change) bool {
		return !change.From.Exists() && !staged[change.Path].Exists() && wasIgnored(change.Path)
	}, "Left out, because your own branch ignores them: %s. To commit one, \"git add\" it.")
	return err
}

// withoutHidden leaves out the files that the user told git to overlook, which is how local secrets are kept out of commits.
func (s *selection) withoutHidden(ctx context.Context) error {
	// Under core.ignoreStat, git itself marks every file assume-unchanged.
	allMarked, _ := s.Repo.Command("config", "--type=bool", "core.ignoreStat").AsUser().Line(ctx)
	records, err := s.Repo.Command("ls-files", "-z", "-v").Records(ctx)
	hidden := map[string]bool{}
	for _, record := range records {
		if tag := record[0]; tag == 'S' || tag == 's' || tag == 'h' && allMarked != "true" {
			hidden[record[2:]] = true
		}
	}
	s.leaveOut(func(change git.Change) bool { return hidden[change.Path] }, "Left out, because you marked them assume-unchanged or skip-worktree: %s.")
	return err
}

func (s *selection) withoutLaggingSubmodules(ctx context.Context) error {
	lagging, err := LaggingSubmodules(ctx, s.Repo, s.now.Head, s.changes)
	s.leaveOut(func(change git.Change) bool { return lagging[change.Path].Exists() },
		"Left out, because the commit would take these submodules back to an earlier commit: %s. Run \"git submodule update\", or \"git add\" one to go back on purpose.")
	return err
}

// LaggingSubmodules returns head's entry for each submodule, among the changes from head, that is still at a commit which the
// branch has moved on from. A merge leaves them so, and that is nobody's change unless it is staged.
func LaggingSubmodules(ctx context.Context, repo *git.Repo, head string, changes []git.Change) (map[string]git.Entry, error) {
	lagging := map[string]git.Entry{}
	for _, change := range changes {
		if change.From.Mode != git.ModeSubmodule || change.To.Mode != git.ModeSubmodule {
			continue
		}
		staged, err := stagedEntries(ctx, repo, change.Path)
		if err != nil {
			return nil, err
		} else if staged[change.Path] != change.From {
			continue
		}
		recorded, err := repo.Command("log", "-1", "--format=%H", "--no-patch", "--no-show-signature", "--no-follow", "--full-history",
			"--ignore-submodules=none", "--find-object="+change.To.ID, head, "--", change.Path).Line(ctx)
		if err != nil {
			return nil, err
		} else if recorded != "" {
			lagging[change.Path] = change.From
		}
	}
	return lagging, nil
}
