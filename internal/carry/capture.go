package carry

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
)

const (
	// maxIgnored and maxFolders keep a build that scatters files from making every state large.
	maxIgnored = 20000
	maxFolders = 5000
	// attempts allows for files that vanish while they are read.
	attempts = 3
)

// capturing is one look at a checkout.
type capturing struct {
	*state
	repo *git.Repo
	// onDisk has the regular files.
	onDisk map[string]fs.FileInfo
}

// capture reads a checkout. While an agent works there, the result is still a state that a checkout can be given.
func capture(ctx context.Context, repo *git.Repo) (s *state, err error) {
	for range attempts {
		if s, err = captureOnce(ctx, repo); err == nil || ctx.Err() != nil {
			break
		}
	}
	return s, err
}

func captureOnce(ctx context.Context, repo *git.Repo) (*state, error) {
	c := capturing{repo: repo, state: &state{InProgress: repo.InProgress()}}
	var err error
	if c.Head, err = repo.Head(ctx); err != nil {
		return nil, err
	}
	var group errgroup.Group
	group.Go(func() error { return c.readTree(ctx) })
	group.Go(func() error { return c.readIndex(ctx) })
	group.Go(func() error { return c.readIgnored(ctx) })
	group.Go(func() (err error) {
		c.config, err = repo.Config(ctx)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if err := c.readFiles(ctx); err != nil {
		return nil, err
	}
	c.Print = c.settle()
	c.readFolders()
	if c.config.Bool("core.sparsecheckout", false) {
		patterns, _ := os.ReadFile(sparseFile(repo)) // git takes a missing file for no patterns
		c.Sparse = &sparse{Patterns: name(patterns), Cone: c.config.Bool("core.sparsecheckoutcone", false)}
	}
	return c.state, nil
}

func sparseFile(repo *git.Repo) string { return filepath.Join(repo.GitDir, "info", "sparse-checkout") }

func (c capturing) readTree(ctx context.Context) error {
	snap, err := snapshot.Take(ctx, c.repo)
	if err != nil {
		return err
	}
	c.Tree, c.Skipped = snap.Tree, snap.Skipped
	c.entries, err = c.repo.Entries(ctx, c.Tree)
	return err
}

func (c capturing) readIgnored(ctx context.Context) error {
	ignored, err := snapshot.Ignored(ctx, c.repo)
	for _, path := range ignored[:min(len(ignored), maxIgnored)] {
		c.Ignored = append(c.Ignored, name(path))
	}
	return err
}

// readFiles has git size up the blobs while it looks at the disk.
func (c *capturing) readFiles(ctx context.Context) error {
	var ids []string
	for _, entry := range c.entries {
		if entry.IsFile() {
			ids = append(ids, entry.ID)
		}
	}
	var blobs map[string]git.Object
	var sizing errgroup.Group
	sizing.Go(func() (err error) {
		blobs, err = c.repo.Objects(ctx, ids)
		return err
	})
	c.readDisk()
	if err := sizing.Wait(); err != nil {
		return err
	}
	return c.readConverted(ctx, blobs)
}

// readDisk notes permissions, and which entries are not on disk.
func (c *capturing) readDisk() {
	c.HasModes = c.config.Bool("core.filemode", true) && c.config.Bool("core.symlinks", true)
	c.onDisk = make(map[string]fs.FileInfo, len(c.entries))
	type modes struct {
		git  string
		disk fs.FileMode
	}
	counts := map[modes]int{}
	for path, entry := range c.entries {
		info, err := os.Lstat(c.repo.Abs(path))
		if err != nil && c.Marks[name(path)]&skipWorktree != 0 {
			c.Marks[name(path)] |= offDisk
		} else if err == nil && entry.IsFile() && info.Mode().IsRegular() {
			c.onDisk[path] = info
			counts[modes{entry.Mode, info.Mode().Perm()}]++
		}
	}
	if !c.HasModes {
		return
	}
	c.Usual, c.Modes = map[string]fs.FileMode{git.ModeFile: 0o644, git.ModeExecutable: 0o755}, oplog.ByName[fs.FileMode]{}
	for found, count := range counts {
		if count > counts[modes{found.git, c.Usual[found.git]}] {
			c.Usual[found.git] = found.disk
		}
	}
	for path, info := range c.onDisk {
		if perm := info.Mode().Perm(); perm != c.Usual[c.entries[path].Mode] {
			c.Modes[name(path)] = perm
		}
	}
}

// readConverted finds the files whose bytes are not their blob's: by their size, or because they have a filter.
func (c capturing) readConverted(ctx context.Context, blobs map[string]git.Object) error {
	paths := slices.Collect(maps.Keys(c.onDisk))
	if err := c.readFilters(ctx, paths); err != nil {
		return err
	}
	if err := c.readLarge(ctx, blobs); err != nil {
		return err
	}
	doubtful := slices.DeleteFunc(paths, func(path string) bool {
		_, large := c.Large[name(path)]
		return large || c.filters[path] == "" && blobs[c.entries[path].ID].Size == c.onDisk[path].Size()
	})
	raws, err := c.repo.StoreRaw(ctx, doubtful)
	if err != nil {
		return err
	}
	c.Raw = oplog.ByName[string]{}
	for i, raw := range raws {
		if raw != c.entries[doubtful[i]].ID {
			c.Raw[name(doubtful[i])] = raw
		}
	}
	return nil
}

// readFilters notes the files whose filter is defined.
func (c capturing) readFilters(ctx context.Context, paths []string) error {
	defined := false
	for key, value := range c.config {
		defined = defined || strings.HasPrefix(key, "filter.") && !strings.HasSuffix(key, ".required") && value != ""
	}
	isAttributes := func(file string) bool { return path.Base(file) == ".gitattributes" }
	if !defined || !slices.ContainsFunc(paths, isAttributes) && len(ownAttributes(c.repo))+len(globalRules(c.config, "attributes")) == 0 {
		return nil
	}
	slices.Sort(paths) // git reads a folder's rules again each time that it comes back to it
	records, err := c.repo.Command("check-attr", "-z", "--stdin", "filter").StdinRecords(paths).Records(ctx)
	if err != nil {
		return err
	}
	c.filters = map[string]string{}
	for facts := range slices.Chunk(records, 3) {
		if hasFilter(c.config, facts[2]) {
			c.filters[facts[0]] = facts[2]
		}
	}
	return nil
}

func hasFilter(config git.Config, filter string) bool {
	return config["filter."+filter+".clean"]+config["filter."+filter+".process"] != ""
}

func (c capturing) readLarge(ctx context.Context, blobs map[string]git.Object) error {
	var ids []string
	for path, filter := range c.filters {
		if id := c.entries[path].ID; filter == "lfs" && blobs[id].Size < maxPointerBytes {
			ids = append(ids, id)
		}
	}
	texts, err := c.repo.Blobs(ctx, ids...)
	c.Large = oplog.ByName[pointer]{}
	for path, filter := range c.filters {
		text := texts[c.entries[path].ID]
		// One that was never fetched is on disk as its pointer.
		if large, ok := parsePointer(text); ok && filter == "lfs" && large.Size == c.onDisk[path].Size() && large.Size != int64(len(text)) {
			c.Large[name(path)] = large
		}
	}
	return err
}

// readFolders notes the folders that git does not see, and those that are not open to all.
func (c capturing) readFolders() {
	c.Folders = oplog.ByName[fs.FileMode]{}
	known := c.folders()
	for queue := append(slices.Collect(maps.Keys(known)), "."); len(queue) > 0 && len(c.Folders) < maxFolders; queue = queue[1:] {
		inside, _ := os.ReadDir(c.repo.Abs(queue[0])) // one that has gone has nothing to note
		for _, entry := range inside {
			if !entry.IsDir() {
				continue
			}
			folder := path.Join(queue[0], entry.Name())
			info, err := entry.Info()
			if err != nil || !known[folder] && (!validPath(folder) || c.entries[folder].Exists() || c.ignoredAs(folder+"/") != "" || isCheckout(c.repo.Abs(folder))) {
				continue
			}
			if !known[folder] {
				queue = append(queue, folder)
			}
			if perm := info.Mode().Perm(); c.HasModes && (!known[folder] || perm&0o755 != 0o755) {
				c.Folders[name(folder)] = perm
			} else if !known[folder] {
				c.Folders[name(folder)] = 0
			}
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isCheckout(dir string) bool { return exists(filepath.Join(dir, ".git")) }
