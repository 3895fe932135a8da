package carry

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/worktree"
)

const (
	maxListedFiles = 20000
	maxListedBytes = 2 << 30
	// maxConfigBytes is as much as Spinney reads of a file of configuration.
	maxConfigBytes = 1 << 20
)

// configuration names what Spinney and the harnesses look for in the main checkout when a worktree lacks it.
var configuration = []string{
	".spinney", ".cursor", ".conductor", ".claude", ".codex", ".agents", ".gemini", ".qwen", ".opencode",
	".worktreeinclude", ".cursorignore", ".cursorrules", ".mcp.json", "conductor.json", "opencode.json", "opencode.jsonc",
	"AGENTS.md", "CLAUDE.md", "CLAUDE.local.md",
}

// included is an ignored file or folder that the user named.
type included struct {
	Checkout int  `json:"checkout"` // negative for any that has it
	Path     name `json:"path"`
}

func resolveIncludes(checkouts []api.Checkout, refs []api.FileRef) (all []included, err error) {
	for _, ref := range refs {
		one := included{Checkout: -1, Path: name(path.Clean(filepath.ToSlash(ref.Path)))}
		for i, c := range checkouts {
			if c.NotIsolated {
				continue
			}
			if ref.Root == c.Root {
				one.Checkout = worktree.First(checkouts, i)
			}
			mainTop, _ := git.FindTop(c.Root) // nothing is below one that is gone
			top, _ := worktree.Top(c)
			for _, dir := range []string{mainTop, top} {
				if below, ok := lexical.Below(dir, ref.Path); ok {
					one = included{Checkout: worktree.First(checkouts, i), Path: name(below)}
				}
			}
		}
		if !validPath(string(one.Path)) || ref.Root != "" && one.Checkout < 0 {
			return nil, api.Errorf(api.CodeInvalid, "%q is not in one of the agent's repositories, so it cannot be included. Give its path from the top of one.", ref.Path)
		}
		all = append(all, one)
	}
	return all, nil
}

// listing finds the ignored files that a move takes.
type listing struct {
	include []included
	found   map[included]bool
	// outwards means that the files are the user's.
	outwards bool
}

func newListing(include []included, outwards bool) *listing {
	return &listing{include: include, outwards: outwards, found: map[included]bool{}}
}

// in returns, sorted, those in a source's checkout, or in the main checkout that goes with it.
func (l *listing) in(ctx context.Context, s *source, repo *git.Repo) ([]string, error) {
	listIn := []string{s.checkout.Main.Abs(string(s.Module))}
	if !l.outwards { // the agent's own list may have been written by a host, which must not choose the secrets that it is sent
		listIn = append(listIn, repo.Top)
	}
	paths, err := setup.Listed(ctx, repo, listIn...)
	if err != nil {
		return nil, err
	}
	for _, one := range l.include {
		inner, inside := lexical.Below(path.Join("top", string(s.Module)), path.Join("top", string(one.Path)))
		if !inside || one.Checkout >= 0 && one.Checkout != s.Checkout {
			continue
		}
		named, err := ignoredAt(ctx, repo, inner)
		if err != nil {
			return nil, err
		}
		paths, l.found[one] = append(paths, named...), l.found[one] || exists(repo.Abs(inner))
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !validPath(path) }) // a repository of its own
	return slices.Compact(slices.Sorted(slices.Values(paths))), nil
}

func ignoredAt(ctx context.Context, repo *git.Repo, paths ...string) ([]string, error) {
	return repo.Command(append([]string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"}, paths...)...).Records(ctx)
}

// requireFound refuses a name that was surely mistyped, since its file would otherwise stay behind unnoticed.
func (l *listing) requireFound() error {
	for _, one := range l.include {
		if !l.found[one] {
			return api.Errorf(api.CodeInvalid, "The agent has no file or folder %q to include. Give its path from the top of the repository.", one.Path)
		}
	}
	return nil
}

// configuredFolders lists where a main checkout may have configuration for these roots: at its top, and on the way down to each.
func configuredFolders(main *git.Repo, checkouts []api.Checkout) []string {
	folders := []string{"."}
	for _, c := range checkouts {
		if top, _ := git.FindTop(c.Root); top == main.Top {
			sub, _ := lexical.Below(top, c.Root)
			folders = slices.AppendSeq(append(folders, sub), git.Folders(sub))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(folders)))
}

func configurationOf(main *git.Repo, checkouts []api.Checkout) (paths []string) {
	for _, folder := range configuredFolders(main, checkouts) {
		for _, file := range configuration {
			if file = path.Join(folder, file); exists(main.Abs(file)) {
				paths = append(paths, file)
			}
		}
	}
	return paths
}

// attachListed adds the ignored files of a move. Outwards it adds the main checkouts' too, with their configuration.
func attachListed(ctx context.Context, all sources, checkouts []api.Checkout, include []included, outwards bool) error {
	l := newListing(include, outwards)
	for _, s := range all {
		paths, err := l.in(ctx, s, s.repo)
		if err == nil {
			s.Listed, err = describeFiles(s.repo, paths)
		}
		if err == nil && outwards && s.Module == "" {
			err = s.findFurniture(ctx, l, checkouts)
		}
		if err != nil {
			return err
		}
	}
	return l.requireFound()
}

func (s *source) findFurniture(ctx context.Context, l *listing, checkouts []api.Checkout) error {
	main := s.checkout.Main
	paths, err := l.in(ctx, s, main)
	if err != nil {
		return err
	}
	if places := configurationOf(main, checkouts); len(places) > 0 {
		files, err := main.Command(append([]string{"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"}, places...)...).Records(ctx)
		if err != nil {
			return err
		}
		for _, file := range files[:min(len(files), maxListedFiles/10)] {
			if info, err := os.Lstat(main.Abs(file)); err == nil && !info.IsDir() && info.Size() <= maxConfigBytes {
				paths = append(paths, file)
			}
		}
	}
	if s.Furniture, err = describeFiles(main, slices.Compact(slices.Sorted(slices.Values(paths)))); err != nil {
		return err
	}
	s.addLimits(checkouts)
	return nil
}

// addLimits sends the deny and ask lists of the configuration that stays behind, so that a move lifts no limit.
func (s *source) addLimits(checkouts []api.Checkout) {
	main := s.checkout.Main
	s.limits = map[name][]byte{}
	for _, folder := range configuredFolders(main, checkouts) {
		for file, text := range repoconfig.LimitFiles(main.Abs(folder)) {
			file = path.Join(folder, file)
			if slices.ContainsFunc(s.Furniture, func(piece attached) bool { return strings.HasPrefix(file+"/", string(piece.Path)+"/") }) {
				continue
			}
			sum, _ := sumOf(bytes.NewReader(text)) // it is in memory
			s.Furniture, s.limits[name(file)] = append(s.Furniture, attached{pointer: sum, Path: name(file), Mode: 0o600}), text
		}
	}
	slices.SortFunc(s.Furniture, func(a, b attached) int { return cmp.Compare(a.Path, b.Path) })
}

func requireFew(repo *git.Repo, paths []string) error {
	var size int64
	for _, path := range paths[:min(len(paths), maxListedFiles)] {
		if info, err := os.Lstat(repo.Abs(path)); err == nil {
			size += info.Size()
		}
	}
	if len(paths) > maxListedFiles || size > maxListedBytes {
		return api.Errorf(api.CodeTooLarge,
			"The ignored files that are listed for %s are more than a move takes: 20,000 files, or 2 GiB. List fewer, and let the setup commands make the rest.", repo.Top)
	}
	return nil
}

func describeFiles(repo *git.Repo, paths []string) (files []attached, err error) {
	if err := requireFew(repo, paths); err != nil {
		return nil, err
	}
	for _, path := range paths {
		found, err := describeFile(repo.Abs(path))
		if err != nil {
			return nil, api.Errorf(api.CodeRefused, "%q is listed to go with the agent, but cannot be read: %v. Put that right, or take it off the list.", path, err)
		}
		found.Path = name(path)
		files = append(files, found)
	}
	return files, nil
}

func describeFile(path string) (found attached, err error) {
	content, info, err := openFile(path)
	if err != nil {
		return found, err
	}
	defer func() { _ = content.Close() }()
	if found.Link = info.Mode().Type() == fs.ModeSymlink; !found.Link {
		found.Mode = info.Mode().Perm()
	}
	found.pointer, err = sumOf(content)
	return found, err
}

// openFile reads a file's bytes or a link's target. It never opens a pipe, which would block.
func openFile(path string) (io.ReadCloser, fs.FileInfo, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return nil, nil, err
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(path)
		return io.NopCloser(strings.NewReader(target)), info, err
	case !info.Mode().IsRegular():
		return nil, nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrInvalid}
	}
	content, err := os.Open(path)
	return content, info, err
}
