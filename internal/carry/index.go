package carry

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
)

// readIndex notes what is staged, and what of the index a tree cannot hold.
func (c capturing) readIndex(ctx context.Context) error {
	index, err := c.repo.CopyIndex()
	if err != nil {
		return err
	}
	defer index.Close()
	if c.staging, err = index.Staging(ctx); err != nil {
		return err
	}
	c.Marks, c.Intents, c.Conflicts = oplog.ByName[mark]{}, oplog.ByName[string]{}, oplog.ByName[[3]git.Entry]{}
	emptyBlob, unmerged := blobID(c.repo, 0, strings.NewReader("")), map[string]git.Entry{}
	for path, facts := range c.staging {
		for line := range strings.Lines(facts) {
			fields := strings.Fields(line)
			tag, entry, stage := fields[0], git.Entry{Mode: fields[1], ID: fields[2]}, fields[3][0]-'0'
			if stage > 0 {
				sides := c.Conflicts[name(path)]
				sides[stage-1] = entry
				c.Conflicts[name(path)], unmerged[path] = sides, git.Entry{}
				continue
			}
			if flags := marksByTag[tag]; flags != 0 {
				c.Marks[name(path)] = flags
			}
			if entry.ID == emptyBlob {
				c.Intents[name(path)] = entry.Mode
			}
		}
	}
	if len(unmerged) > 0 {
		if err := index.Set(ctx, unmerged); err != nil {
			return err
		}
	}
	if c.Staged, err = index.WriteTree(ctx); err != nil || len(c.Intents) == 0 {
		return err
	}
	// An intent to add looks like an empty file, but is left out of a tree.
	staged, err := c.repo.Entries(ctx, c.Staged)
	maps.DeleteFunc(c.Intents, func(path name, _ string) bool { return staged[string(path)].Exists() })
	return err
}

var marksByTag = map[string]mark{"S": skipWorktree, "h": assumeUnchanged, "s": skipWorktree | assumeUnchanged}

func (s *state) plainIndex() bool { return len(s.Marks)+len(s.Intents)+len(s.Conflicts) == 0 }

func (s *state) sameIndex(other *state) bool {
	sameFlags := func(a, b mark) bool { return a&^offDisk == b&^offDisk }
	return s.Staged == other.Staged && maps.EqualFunc(s.Marks, other.Marks, sameFlags) && maps.Equal(s.Intents, other.Intents) && maps.Equal(s.Conflicts, other.Conflicts)
}

// buildIndex returns a temporary index that says what a state's did. Now is the checkout's own state, if it has one. Close it.
func buildIndex(ctx context.Context, repo *git.Repo, want, now *state) (*git.Index, error) {
	plain := want.plainIndex() && !repo.Partial() // there, read-tree would fetch every blob
	open := repo.NewIndex
	if plain && now != nil && now.plainIndex() { // its cache of file times spares git reading every file again
		open = repo.CopyIndex
	}
	index, err := open()
	if err != nil {
		return nil, err
	}
	if plain {
		err = index.Command("read-tree", "--reset", "-i", "--no-sparse-checkout", want.Staged).Run(ctx)
	} else {
		err = fillIndex(ctx, repo, index, want)
	}
	if err != nil {
		index.Close()
		return nil, err
	}
	return index, nil
}

func fillIndex(ctx context.Context, repo *git.Repo, index *git.Index, want *state) error {
	staged, err := repo.EntriesWithin(ctx, want.Staged, maxListingBytes)
	if err != nil {
		return err
	}
	if err := addEntries(ctx, index, staged, want.Conflicts); err != nil {
		return err
	}
	if err := addIntents(ctx, repo, index, want.Intents); err != nil {
		return err
	}
	for option, flag := range map[string]mark{"--skip-worktree": skipWorktree, "--assume-unchanged": assumeUnchanged} {
		var marked []string
		for path, flags := range want.Marks {
			if flags&flag != 0 {
				marked = append(marked, string(path))
			}
		}
		if err := index.Mark(ctx, option, marked); err != nil {
			return err
		}
	}
	return nil
}

// addEntries, unlike read-tree, does not look for the blobs.
func addEntries(ctx context.Context, index *git.Index, entries map[string]git.Entry, conflicts oplog.ByName[[3]git.Entry]) error {
	var records []string
	for _, path := range slices.Sorted(maps.Keys(entries)) { // git adds quickly only at the end
		records = append(records, entries[path].Mode+" "+entries[path].ID+" 0\t"+path)
	}
	for path, sides := range conflicts {
		for i, side := range sides {
			if side.Exists() {
				records = append(records, side.Mode+" "+side.ID+" "+strconv.Itoa(i+1)+"\t"+string(path))
			}
		}
	}
	return index.Command("update-index", "-z", "--index-info").Setting("index.sparse=false").StdinRecords(records).Run(ctx)
}

// addIntents gives git stand-ins for the files, which are not there yet. Nothing but "git add" sets that flag.
func addIntents(ctx context.Context, repo *git.Repo, index *git.Index, intents oplog.ByName[string]) error {
	if len(intents) == 0 {
		return nil
	}
	elsewhere := *repo
	elsewhere.Top = filepath.Join(filepath.Dir(index.Path()), "files")
	if err := os.Mkdir(elsewhere.Top, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(elsewhere.Top)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	var paths []string
	for path, mode := range intents {
		paths = append(paths, string(path))
		if err = root.MkdirAll(filepath.Dir(string(path)), 0o700); mode == git.ModeLink {
			err = errors.Join(err, root.Symlink("nothing", string(path)))
		} else {
			err = errors.Join(err, root.WriteFile(string(path), nil, file{mode: mode}.usualPerm()))
		}
		if err != nil {
			return err
		}
	}
	return elsewhere.Command("add", "--intent-to-add", "--force", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul").
		Setting("index.sparse=false").Env("GIT_INDEX_FILE=" + index.Path()).StdinRecords(paths).Run(ctx)
}

// refresh has git read the files that an index has no times for, so that later commands need not.
func refresh(ctx context.Context, index *git.Index) {
	_ = index.Command("update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh").KeepingFlags().Run(ctx) // only fills a cache
}
