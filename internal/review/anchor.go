package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/worktree"
)

// note is a comment as it was written. Where it belongs now is worked out afresh each time, so no edit can lose it.
type note struct {
	api.Comment
	// The version of the file that its lines were counted in, and that file's real name there.
	Tree string     `json:"tree"`
	Blob string     `json:"blob"`
	Name oplog.Name `json:"name"`
	// Removed means that it is about lines, or a file, that the changes took out.
	Removed bool `json:"removed,omitempty"`
	// Message is the queued message that it was sent in, if that had to wait.
	Message string `json:"message,omitempty"`
}

// position is where a note's lines are in one tree.
type position struct {
	path          string // empty if the file is gone
	line, endLine int
	found         bool
}

// follower finds notes' lines in the trees of one checkout, and asks git each thing once.
type follower struct {
	repo    *git.Repo
	names   []string                        // of all the notes
	entries map[string]map[string]git.Entry // by tree, at those names
	renames map[[2]string][]api.FileChange  // by the two trees
	maps    map[[2]string]*lineMap          // by the two blobs
}

func newFollower(repo *git.Repo, notes []note) *follower {
	f := &follower{repo: repo, entries: map[string]map[string]git.Entry{}, renames: map[[2]string][]api.FileChange{}, maps: map[[2]string]*lineMap{}}
	for _, n := range notes {
		f.names = append(f.names, string(n.Name))
	}
	f.names = slices.Compact(slices.Sorted(slices.Values(f.names)))
	return f
}

func (f *follower) follow(ctx context.Context, n note, tree string) (position, error) {
	path, entry, err := f.fileOf(ctx, n, tree)
	if err != nil || !entry.Exists() {
		return position{}, err
	}
	if n.Line == 0 || entry.ID == n.Blob {
		return position{path: path, line: n.Line, endLine: n.EndLine, found: true}, nil
	}
	at, pair := position{path: path}, [2]string{n.Blob, entry.ID}
	if entry.Mode == git.ModeSubmodule {
		return at, nil
	}
	if f.maps[pair] == nil {
		if sizes, err := f.repo.BlobSizes(ctx, []string{entry.ID}); err != nil || sizes[0] > api.MaxContentBytes {
			return at, err
		}
		contents, err := f.repo.Blobs(ctx, n.Blob, entry.ID)
		if err != nil {
			return at, err
		}
		old, stored := contents[n.Blob]
		if !stored { // git has collected it, so the quote is all that is left
			at.line, at.endLine, at.found = newLineMap(n.Quote, asUTF8(contents[entry.ID])).follow(1, max(1, len(trimmedLines(n.Quote))))
			return at, nil
		}
		f.maps[pair] = newLineMap(old, contents[entry.ID])
	}
	at.line, at.endLine, at.found = f.maps[pair].follow(n.Line, n.EndLine)
	return at, nil
}

// fileOf finds a note's file in a tree, under its own name or the one it was renamed to.
func (f *follower) fileOf(ctx context.Context, n note, tree string) (path string, entry git.Entry, err error) {
	if f.entries[tree] == nil {
		if f.entries[tree], err = f.repo.EntriesAt(ctx, tree, f.names...); err != nil {
			return "", entry, err
		}
	}
	if path = string(n.Name); f.entries[tree][path].Exists() {
		return path, f.entries[tree][path], nil
	}
	pair := [2]string{n.Tree, tree}
	if _, known := f.renames[pair]; !known {
		stored, err := f.repo.Resolve(ctx, n.Tree+"^{tree}")
		if f.renames[pair] = nil; err == nil && stored != "" {
			f.renames[pair], err = f.repo.DiffNames(ctx, n.Tree, tree)
		}
		if err != nil {
			return "", entry, err
		}
	}
	for _, file := range f.renames[pair] {
		if file.OldPath == path {
			return file.Path, newEntry(file), nil
		}
	}
	return "", entry, nil
}

// followed is a note, and where its lines are in the agent's files now.
type followed struct {
	note
	checkout worktree.Opened
	follower *follower
	now      position
}

// followAll keeps the notes' order. One whose root is no longer the agent's is outdated, and has no follower.
func followAll(ctx context.Context, a api.Agent, checkouts []worktree.Opened, notes []note) ([]followed, error) {
	all := make([]followed, len(notes))
	for i, n := range notes {
		all[i].note, all[i].Outdated = n, true
	}
	for _, c := range checkouts {
		roots := GroupingOf(a, c)
		own := slices.DeleteFunc(slices.Clone(notes), func(n note) bool { return !roots.Has(n.Root) })
		if len(own) == 0 {
			continue
		}
		now, err := snapshot.Take(ctx, c.Repo)
		if err != nil {
			return nil, err
		}
		f := newFollower(c.Repo, own)
		for i, n := range notes {
			if !roots.Has(n.Root) {
				continue
			}
			at, err := f.follow(ctx, n, now.Tree)
			if err != nil {
				return nil, err
			}
			n.Outdated, n.Path = at.found == n.Removed, cmp.Or(at.path, n.Path)
			all[i] = followed{note: n, checkout: c, follower: f, now: at}
		}
	}
	return all, nil
}

// placeIn returns the comment with its lines in the span that lists its file, if there is one.
func (n followed) placeIn(ctx context.Context, spans []*span) (api.Comment, error) {
	comment := n.Comment
	for _, s := range spans {
		if s.Repo != n.checkout.Repo {
			continue
		}
		tree, nameOf := s.to, func(file api.FileChange) string { return file.Path }
		if n.Side == api.DiffOld {
			tree, nameOf = s.from, oldName
		}
		at, err := n.follower.follow(ctx, n.note, tree)
		if err != nil {
			return comment, err
		}
		i := slices.IndexFunc(s.files, func(file api.FileChange) bool { return nameOf(file) == at.path })
		if i < 0 {
			continue
		}
		if comment.Root, comment.Path = s.files[i].Root, s.files[i].Path; at.found {
			comment.Line, comment.EndLine, comment.Placed = at.line, at.endLine, true
		}
		break
	}
	return comment, nil
}

// maxQuoteBytes keeps a comment on a minified line, or on a whole file's lines, from filling the harness's context.
const maxQuoteBytes = 4 << 10

// newNote ties a comment to the version of the file that the request's lines were counted in.
func newNote(ctx context.Context, a api.Agent, spans []*span, request api.AddComment) (n note, err error) {
	n.Comment = api.Comment{Side: cmp.Or(request.Side, api.DiffNew), Line: request.Line, EndLine: cmp.Or(request.EndLine, request.Line), Text: request.Text}
	if n.Line < 0 || n.EndLine < n.Line || n.Line == 0 && n.EndLine > 0 {
		return n, api.Errorf(api.CodeInvalid, "%d to %d is not a range of lines. They count from 1, and the first comes first.", n.Line, n.EndLine)
	}
	s, file, err := commentedFile(ctx, a, spans, request)
	if err != nil {
		return n, err
	}
	if n.Line == 0 { // the whole file has no side of its own
		if n.Side = api.DiffNew; file.Status == api.FileDeleted {
			n.Side = api.DiffOld
		}
	}
	entry := newEntry(file)
	n.Root, n.Path, n.Tree, n.Name = s.roots.RootOf(file.Path), file.Path, s.to, oplog.Name(file.Path)
	if n.Side == api.DiffOld {
		entry, n.Tree, n.Name = oldEntry(file), s.from, oplog.Name(oldName(file))
	}
	if n.Blob = entry.ID; !entry.Exists() {
		return n, api.Errorf(api.CodeInvalid, "%q was %s, so it has no %s side. Comment on the other.", file.Path, file.Status, n.Side)
	}
	if n.Line > 0 {
		if n.Quote, err = quote(ctx, s.Repo, entry, n.Comment); err != nil {
			return n, err
		}
	}
	if n.Side == api.DiffOld {
		at, err := newFollower(s.Repo, []note{n}).follow(ctx, n, s.to)
		n.Removed = !at.found
		return n, err
	}
	return n, nil
}

// commentedFile prefers a changed file, and otherwise takes any that the agent has.
func commentedFile(ctx context.Context, a api.Agent, spans []*span, request api.AddComment) (*span, api.FileChange, error) {
	meanings, err := readings(a, spans, request.Root, request.Path)
	if err != nil {
		return nil, api.FileChange{}, err
	}
	changed := func(r reading) bool { return slices.ContainsFunc(r.picks(nil), func(p pick) bool { return p.named }) }
	if slices.ContainsFunc(meanings, changed) {
		picks, err := pickOne(a, spans, api.FileChoice{Root: request.Root, Path: request.Path})
		if err != nil {
			return nil, api.FileChange{}, err
		}
		return picks[0].span, picks[0].FileChange, nil
	}
	var matched *reading
	var file api.FileChange
	for _, r := range meanings {
		path, entry, err := fileIn(ctx, r.Repo, r.to, r.name)
		if err == nil && entry.Exists() && matched != nil {
			err = matched.rival(r)
		}
		if err != nil {
			return nil, file, err
		}
		if entry.Exists() {
			matched, file = &r, api.FileChange{Path: path, OldMode: entry.Mode, NewMode: entry.Mode, OldBlob: entry.ID, NewBlob: entry.ID}
		}
	}
	if matched == nil {
		return nil, file, about(api.CodeInvalid, []string{request.Path}, "The agent has no file %s. Give its path from the top of the repository, as the changes list it.")
	}
	return matched.span, file, nil
}

func quote(ctx context.Context, repo *git.Repo, entry git.Entry, c api.Comment) (string, error) {
	noLines := api.Errorf(api.CodeInvalid, "%q is binary, a submodule or larger than 20 MiB, so a comment cannot follow its lines. Comment on the whole file.", c.Path)
	if entry.Mode == git.ModeSubmodule {
		return "", noLines
	}
	if sizes, err := repo.BlobSizes(ctx, []string{entry.ID}); err != nil {
		return "", err
	} else if sizes[0] > api.MaxContentBytes {
		return "", noLines
	}
	contents, err := repo.Blobs(ctx, entry.ID)
	if err != nil {
		return "", err
	}
	lines := slices.Collect(strings.Lines(contents[entry.ID]))
	if c.EndLine > len(lines) {
		return "", api.Errorf(api.CodeInvalid, "The %s side of %q ends at line %d, so it has no line %d.", c.Side, c.Path, len(lines), c.EndLine)
	}
	text := strings.Join(lines[c.Line-1:c.EndLine], "")
	if strings.ContainsRune(text, 0) {
		return "", noLines
	}
	if text = strings.TrimSuffix(strings.ReplaceAll(asUTF8(text), "\r\n", "\n"), "\n"); len(text) > maxQuoteBytes {
		text = api.Clip(text, maxQuoteBytes) + "…"
	}
	return text, nil
}
