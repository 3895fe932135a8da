package carry

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

const maxTags = 500

// source is a part, with the repository on this machine that it was read from.
type source struct {
	*part
	repo   *git.Repo
	config git.Config
	// checkout is the one that it is, or is a submodule of.
	checkout worktree.Opened
	// base is the commit that the agent's work starts from, if this machine has it.
	base string
	// limits has the content of the furniture that stands in for ignored configuration.
	limits map[name][]byte
}

type sources []*source

func (all sources) find(k key) *source {
	if i := slices.IndexFunc(all, func(s *source) bool { return s.key() == k }); i >= 0 {
		return all[i]
	}
	return nil
}

func (all sources) parts() []*part {
	parts := make([]*part, len(all))
	for i, s := range all {
		parts[i] = s.part
	}
	return parts
}

// firsts returns the indexes of the checkouts that stand for their repositories.
func firsts(checkouts []api.Checkout) (indexes []int) {
	for i, c := range checkouts {
		if !c.NotIsolated && worktree.First(checkouts, i) == i {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// openCheckouts returns, by index, those that stand for their repositories. Their bases need not have arrived yet.
func openCheckouts(ctx context.Context, checkouts []api.Checkout) (map[int]worktree.Opened, error) {
	baseless := slices.Clone(checkouts)
	for i := range baseless {
		baseless[i].Base = ""
	}
	opened, err := worktree.OpenAll(ctx, baseless)
	byIndex := map[int]worktree.Opened{}
	for _, o := range opened {
		i := slices.IndexFunc(checkouts, func(c api.Checkout) bool { return c.Root == o.Root })
		o.Base = checkouts[i].Base
		byIndex[i] = o
	}
	return byIndex, err
}

// read captures checkouts, and the submodules that are checked out in them.
func read(ctx context.Context, checkouts []api.Checkout) (all sources, err error) {
	opened, err := openCheckouts(ctx, checkouts)
	if err != nil {
		return nil, err
	}
	for _, i := range slices.Sorted(maps.Keys(opened)) {
		if err := all.add(ctx, &source{part: &part{Checkout: i}, repo: opened[i].Repo, checkout: opened[i]}); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (all *sources) add(ctx context.Context, s *source) (err error) {
	if s.State, err = capture(ctx, s.repo); err != nil {
		return err
	}
	if s.State.Head.Commit == "" {
		return api.Errorf(api.CodeNoCommits, "The branch %s in %s has no commits, so it cannot be carried. Make a first commit, and try again.", s.State.Head.Branch, s.repo.Top)
	}
	s.config, s.SHA256 = s.State.config, s.repo.SHA256()
	s.State.Skipped = slices.DeleteFunc(s.State.Skipped, func(skip api.Skipped) bool { return s.isAnotherRoot(skip.Path) })
	*all = append(*all, s)
	for _, inner := range submodules(s.State.entries) {
		if s.isAnotherRoot(inner) {
			continue
		}
		repo, err := openSubmodule(ctx, s.repo, inner)
		if err != nil {
			return err
		}
		if repo == nil {
			if strays, _ := os.ReadDir(s.repo.Abs(inner)); len(strays) > 0 {
				s.State.Skipped = append(s.State.Skipped, api.Skipped{Path: inner, Reason: "It is a submodule that is not checked out, so git does not see the files in it."})
			}
			continue
		}
		if err := all.add(ctx, s.submodule(ctx, s.State.entries, inner, repo)); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) isAnotherRoot(inner string) bool {
	return slices.Contains(s.checkout.Nested, path.Join(string(s.Module), inner))
}

// openSubmodule returns nil for one that is not checked out, or that a link leads to.
func openSubmodule(ctx context.Context, outer *git.Repo, inner string) (*git.Repo, error) {
	dir := outer.Abs(inner)
	if resolved, err := filepath.EvalSymlinks(dir); err != nil || resolved != dir || !isCheckout(dir) {
		return nil, nil
	}
	return git.Open(ctx, dir)
}

// submodule starts the source for one at a path among these entries of s.
func (s *source) submodule(ctx context.Context, entries map[string]git.Entry, inner string, repo *git.Repo) *source {
	p := &part{Checkout: s.Checkout, Module: name(path.Join(string(s.Module), inner)), Parent: s.Module, Name: name(inner), SHA256: repo.SHA256()}
	if list := entries[".gitmodules"]; list.IsFile() {
		declared, _ := s.repo.Config(ctx, "--blob", list.ID) // one that it does not name goes by its path
		for _, key := range slices.Sorted(maps.Keys(declared)) {
			if own, ok := strings.CutSuffix(strings.TrimPrefix(key, "submodule."), ".path"); ok && declared[key] == inner && validPath(own) {
				p.Name = name(own)
			}
		}
	}
	return &source{part: p, repo: repo, checkout: s.checkout}
}

// offer adds to the sources all else that a target needs.
func (c *Carrier) offer(ctx context.Context, all sources, checkouts []api.Checkout, q query) error {
	agents := append([]string{q.Agent}, q.With...)
	for _, s := range all {
		if q.Moving && s.State.InProgress != "" {
			return s.repo.RequireSettled()
		}
		if q.Moving {
			s.findStashes(ctx)
		}
		if s.Module == "" {
			if err := s.findBases(ctx, q.Bases[s.Checkout]); err != nil {
				return err
			}
			if err := c.findRefs(ctx, s, agents, checkouts, q.Moving); err != nil {
				return err
			}
		}
		if err := s.findExtras(ctx); err != nil {
			return err
		}
	}
	return nil
}

// findStashes names the agent's own, which it may expect to find. The stash is shared by all of a repository's worktrees.
func (s *source) findStashes(ctx context.Context) {
	if !exists(filepath.Join(s.repo.CommonDir, "logs", "refs", "stash")) {
		return
	}
	listed, _ := s.repo.Command("log", "--walk-reflogs", "--no-show-signature", "--format=%gd %gs", "refs/stash", "--").Line(ctx) // it may be empty by now
	for line := range strings.Lines(listed) {
		entry, subject, _ := strings.Cut(line, " ")
		if on, _, _ := strings.Cut(subject, ":"); s.Module != "" || strings.HasSuffix(on, " "+s.State.Head.Branch) {
			s.State.Skipped = append(s.State.Skipped, api.Skipped{Path: entry, Reason: "It is in git's stash. To take it along, run \"git stash pop\" first."})
		}
	}
}

func (s *source) findBases(ctx context.Context, bases []string) error {
	bases = slices.DeleteFunc(slices.Clone(bases), func(id string) bool { return !git.IsObjectID(id) })
	held, err := s.repo.Objects(ctx, bases)
	s.Tips = slices.DeleteFunc(bases, func(id string) bool { return held[id].Type != "commit" })
	if len(s.Tips) > 0 {
		s.base = s.Tips[0]
	}
	return err
}

func (c *Carrier) findRefs(ctx context.Context, s *source, agents []string, checkouts []api.Checkout, moving bool) (err error) {
	for _, id := range agents {
		// A subagent's merges with its parent are measured from this tree, which only an operation's ref keeps.
		if base, found, err := c.opts.Operations.Base(ctx, id, "parent:"+s.checkout.Root, s.repo); err != nil {
			return err
		} else if found && moving {
			commit, err := s.repo.CommitTreeOnce(ctx, base.Tree, "Spinney: the base of merges with a parent", base.Fork)
			if err == nil {
				err = s.repo.SetRef(ctx, agentRef(id, s.Checkout, "merges/"+base.Tree), commit)
			}
			if err != nil {
				return err
			}
		}
	}
	s.Refs, err = s.repo.Refs(ctx, refPrefixes(agents, checkouts, s.Checkout)...)
	return err
}

func agentRef(agentID string, checkout int, end string) string {
	return fmt.Sprintf("%sagents/%s/%d/%s", snapshot.RefPrefix, agentID, checkout, end)
}

func (s *source) findExtras(ctx context.Context) (err error) {
	if s.Shallow, err = s.repo.Shallow(); err != nil {
		return err
	}
	s.Partial = s.repo.Partial()
	if s.State != nil {
		s.Blobs = s.State.looseBlobs()
		for _, f := range s.State.files {
			if s.Partial && f.blob != "" {
				s.Blobs = append(s.Blobs, f.blob)
			}
		}
		s.Blobs = slices.Compact(slices.Sorted(slices.Values(s.Blobs)))
	}
	return s.findLarge(ctx)
}

// looseBlobs returns those that neither of its trees holds.
func (s *state) looseBlobs() []string {
	blobs := slices.Collect(maps.Values(s.Raw))
	for _, sides := range s.Conflicts {
		for _, side := range sides {
			if side.Exists() && side.Mode != git.ModeSubmodule {
				blobs = append(blobs, side.ID)
			}
		}
	}
	return blobs
}

// findShared adds the refs that an agent's own git commands expect: its base branch and, for a move, the tags in its history.
func (s *source) findShared(ctx context.Context, branch string, moving bool) (err error) {
	s.Shared = map[string]string{}
	if branch != "" && s.Module == "" {
		found, err := s.repo.Refs(ctx, git.BranchPrefix+branch, "refs/remotes/*/"+branch)
		if err != nil {
			return err
		}
		maps.Copy(s.Shared, found)
	}
	if !moving || s.State == nil {
		return nil
	}
	tags, err := s.repo.Refs(ctx, "--merged="+s.State.Head.Commit, "--sort=-creatordate", fmt.Sprint("--count=", maxTags), "refs/tags/")
	maps.Copy(s.Shared, tags)
	return err
}

// findKnown names commits that home may have too. Home names none of the user's, since a site could then have them sent.
func (s *source) findKnown(ctx context.Context) error {
	recent, err := s.repo.Command("rev-list", fmt.Sprint("--max-count=", maxHaves), s.State.Head.Commit).Line(ctx)
	if err != nil {
		return err
	}
	tips, err := newestTips(ctx, s.repo)
	s.Known = slices.Concat(strings.Fields(recent), tips, s.Tips)
	if head, _ := s.checkout.Main.Head(ctx); head.Commit != "" && s.Module == "" {
		s.Known = append(s.Known, head.Commit)
	}
	return err
}

// withDormant adds the submodules that only the user's main checkout has, so that "git submodule update" needs no server there.
func (all sources) withDormant(ctx context.Context) (_ sources, err error) {
	for i := 0; i < len(all); i++ {
		s := all[i]
		var entries map[string]git.Entry
		if s.State != nil {
			entries = s.State.entries
		} else if entries, err = s.repo.Entries(ctx, s.Tips[0]); err != nil {
			return nil, err
		}
		for _, inner := range submodules(entries) {
			module := path.Join(string(s.Module), inner)
			if s.isAnotherRoot(inner) || all.find(keyOf(s.Checkout, name(module))) != nil {
				continue
			}
			repo, _ := openSubmodule(ctx, s.checkout.Main, module) // a broken one is not the agent's concern
			if repo == nil {
				continue
			}
			if held, err := repo.Objects(ctx, []string{entries[inner].ID}); err != nil || len(held) == 0 {
				continue
			}
			dormant := s.submodule(ctx, entries, inner, repo)
			dormant.Tips = []string{entries[inner].ID}
			if dormant.config, err = repo.Config(ctx); err != nil {
				return nil, err
			}
			if err := dormant.findExtras(ctx); err != nil {
				return nil, err
			}
			all = append(all, dormant)
		}
	}
	return all, nil
}

func basesOf(checkouts []api.Checkout) (bases [][]string) {
	for _, c := range checkouts {
		bases = append(bases, slices.Compact([]string{cmp.Or(c.Start, c.Base), c.Base}))
	}
	return bases
}
