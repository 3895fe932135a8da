package carry

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// maxListed bounds each list of files that is shown.
const maxListed = 200

// previewed is a checkout's part in a move, before home has named its root.
type previewed struct {
	api.MovedRoot
	Checkout int `json:"checkout"`
}

// Preview says what a move from this machine would carry and leave. If the agent's files cannot go, the error says why.
func (c *Carrier) Preview(ctx context.Context, agent api.Agent, include []api.FileRef) ([]api.MovedRoot, error) {
	checkouts := slices.Clone(agent.Checkouts)
	for i := range checkouts {
		if agent.Remote != nil && checkouts[i].Copy == "" && !checkouts[i].NotIsolated {
			return nil, errNoCopy(agent)
		}
		checkouts[i] = checkouts[i].Here()
	}
	q, err := Request{Agent: agent, Include: include}.query(checkouts)
	if err != nil {
		return nil, err
	}
	roots, err := c.preview(ctx, checkouts, q, true)
	if err != nil {
		return nil, explain(err, atHome)
	}
	return nameRoots(checkouts, roots, "It is not in a git repository, so it stays on this machine. The agent has an empty folder in its place.")
}

// PreviewThere is Preview for an agent at a site.
func (c *Carrier) PreviewThere(ctx context.Context, peer Peer, agent api.Agent, include []api.FileRef) ([]api.MovedRoot, error) {
	q, err := Request{Agent: agent, Include: include}.query(agent.Checkouts)
	if err != nil {
		return nil, err
	}
	roots, err := call[[]previewed](ctx, peer, stepPreview, q, nil)
	if err != nil {
		return nil, err
	}
	for i := range roots {
		root := &roots[i]
		root.Branch, root.Ignored, root.Skipped = plain(root.Branch), root.Ignored[:min(len(root.Ignored), maxListed)], root.Skipped[:min(len(root.Skipped), maxListed)]
		for i := range root.Ignored {
			root.Ignored[i].Path = plain(root.Ignored[i].Path)
		}
		for i, skip := range root.Skipped {
			root.Skipped[i] = api.Skipped{Path: plain(skip.Path), Reason: plain(skip.Reason)}
		}
	}
	return nameRoots(agent.Checkouts, roots, "It is not in a git repository, so what the agent put in it stays on the host.")
}

func (c *Carrier) answerPreview(ctx context.Context, q query) (roots []previewed, err error) {
	err = c.atSite(ctx, q.Agent, func(_ *ledger, checkouts []api.Checkout) (err error) {
		if len(checkouts) != len(q.Bases) {
			return errNotHere()
		}
		roots, err = c.preview(ctx, checkouts, q, false)
		return err
	})
	return roots, err
}

func nameRoots(checkouts []api.Checkout, roots []previewed, notIsolated string) (named []api.MovedRoot, err error) {
	for i, c := range checkouts {
		var root api.MovedRoot
		switch at := slices.IndexFunc(roots, func(p previewed) bool { return p.Checkout == i }); {
		case c.NotIsolated:
			root.Skipped = []api.Skipped{{Path: ".", Reason: notIsolated}}
		case !slices.Contains(firsts(checkouts), i):
			continue
		case at < 0:
			return nil, errBadSite("only some of the agent's repositories")
		default:
			root = roots[at].MovedRoot
		}
		root.Root, root.Ignored, root.Skipped = c.Root, append([]api.IgnoredFile{}, root.Ignored...), append([]api.Skipped{}, root.Skipped...)
		for i := range root.Skipped {
			root.Skipped[i].Root = c.Root
		}
		named = append(named, root)
	}
	return named, nil
}

func (c *Carrier) preview(ctx context.Context, checkouts []api.Checkout, q query, outwards bool) (roots []previewed, err error) {
	all, err := read(ctx, checkouts)
	if err != nil {
		return nil, err
	}
	l := newListing(q.Include, outwards)
	for _, s := range all {
		if err := s.repo.RequireSettled(); err != nil {
			return nil, err
		}
		if s.findStashes(ctx); s.Module == "" {
			roots = append(roots, previewed{Checkout: s.Checkout, MovedRoot: api.MovedRoot{Branch: s.State.Head.Branch}})
			if err := s.findBases(ctx, q.Bases[s.Checkout]); err != nil {
				return nil, err
			}
		}
		root := &roots[len(roots)-1].MovedRoot
		if err := s.count(ctx, root); err != nil {
			return nil, err
		}
		ignored, err := s.ignoredFiles(ctx, l, checkouts)
		if err != nil {
			return nil, err
		}
		root.Ignored, root.Skipped = append(root.Ignored, ignored...), append(root.Skipped, s.skipped("")...)
	}
	for i := range roots {
		root := &roots[i]
		root.Ignored, root.Skipped = shortList(root.Ignored), root.Skipped[:min(len(root.Skipped), maxListed)]
	}
	return roots, l.requireFound()
}

func (s *source) count(ctx context.Context, root *api.MovedRoot) error {
	if s.base != "" {
		commits, err := s.repo.Command("rev-list", "--count", s.State.Head.Commit, "^"+s.base).Line(ctx)
		if err != nil {
			return err
		}
		root.Commits, _ = strconv.Atoi(commits)
	}
	staged, err := s.repo.Changes(ctx, s.State.Head.Commit, s.State.Staged)
	if err != nil {
		return err
	}
	changed, err := s.repo.Changes(ctx, s.State.Staged, s.State.Tree)
	root.Staged, root.Changed = root.Staged+len(staged), root.Changed+len(changed)
	return err
}

// ignoredFiles lists what goes and what stays. From the user's own machine, that includes what the agent reads in their main checkout.
func (s *source) ignoredFiles(ctx context.Context, l *listing, checkouts []api.Checkout) (files []api.IgnoredFile, err error) {
	carried, err := l.in(ctx, s, s.repo)
	if err == nil {
		err = requireFew(s.repo, carried)
	}
	if err != nil {
		return nil, err
	}
	listed := make([]key, len(carried))
	for i, file := range carried {
		listed[i] = s.key() + "/" + name(file)
	}
	add := func(file string, goes bool) {
		files = append(files, api.IgnoredFile{Path: strings.TrimPrefix(string(s.Module)+"/"+file, "/"), Carried: goes})
	}
	whole := &state{}
	for _, ignored := range s.State.Ignored {
		if !s.isAnotherRoot(path.Clean(string(ignored))) {
			goes := s.wasListed(ignored, listed)
			if add(string(ignored), goes); goes {
				whole.Ignored = append(whole.Ignored, ignored)
			}
		}
	}
	if l.outwards && s.Module == "" {
		goes, stays, err := s.ignoredInMain(ctx, l, checkouts)
		if err != nil {
			return nil, err
		}
		carried = append(carried, goes...)
		for _, file := range stays {
			add(file, false)
		}
	}
	for _, file := range carried {
		if whole.ignoredAs(file) == "" {
			add(file, true)
		}
	}
	return files, nil
}

func (s *source) ignoredInMain(ctx context.Context, l *listing, checkouts []api.Checkout) (goes, stays []string, err error) {
	main := s.checkout.Main
	if goes, err = l.in(ctx, s, main); err == nil {
		err = requireFew(main, goes)
	}
	if places := configurationOf(main, checkouts); err == nil && len(places) > 0 {
		stays, err = ignoredAt(ctx, main, places...)
	}
	return goes, slices.DeleteFunc(stays, func(file string) bool { return !validPath(file) || slices.Contains(goes, file) }), err
}

// shortList sorts the files, and keeps those that are nearest the top.
func shortList(files []api.IgnoredFile) []api.IgnoredFile {
	depth := func(file api.IgnoredFile) int {
		return len(slices.Collect(git.Folders(strings.TrimSuffix(file.Path, "/"))))
	}
	byPath := func(a, b api.IgnoredFile) int { return strings.Compare(a.Path, b.Path) }
	slices.SortStableFunc(files, func(a, b api.IgnoredFile) int { return cmp.Or(cmp.Compare(depth(a), depth(b)), byPath(a, b)) })
	files = slices.CompactFunc(files, func(a, b api.IgnoredFile) bool { return a.Path == b.Path })
	return slices.SortedFunc(slices.Values(files[:min(len(files), maxListed)]), byPath)
}
