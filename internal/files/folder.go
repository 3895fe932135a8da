package files

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

const maxEntries = 20_000

const (
	kindFolder = "folder"
	kindFile   = "file"
	kindOther  = "other"
)

// List returns what a folder holds, but for git's own data.
func (p Place) List(ctx context.Context) (api.Folder, error) {
	found, err := p.at.Entries()
	if err != nil {
		return api.Folder{}, p.explain(err)
	}
	entries := make([]api.FolderEntry, 0, len(found))
	for _, each := range found {
		if !p.at.Below(each.Name()).InGit() {
			entries = append(entries, p.describe(each))
		}
	}
	sortEntries(entries)
	folder := api.Folder{Entries: entries[:min(len(entries), maxEntries)], Omitted: max(len(entries)-maxEntries, 0)}
	return folder, p.markIgnored(ctx, folder.Entries)
}

func (p Place) describe(found fs.DirEntry) api.FolderEntry {
	entry := api.FolderEntry{Name: found.Name(), Kind: kindOther, Link: found.Type()&fs.ModeSymlink != 0}
	mode := found.Type()
	if entry.Link {
		if target, err := p.roots.reach.Resolve(filepath.Join(p.at.Real(), found.Name())); err == nil && !target.InGit() {
			if info, err := target.Stat(); err == nil {
				mode = info.Mode()
			}
		}
	}
	if mode.IsDir() {
		entry.Kind = kindFolder
	} else if mode.IsRegular() {
		entry.Kind = kindFile
	}
	return entry
}

// sortEntries puts folders first, and file2 before File10.
func sortEntries(entries []api.FolderEntry) {
	collator := collate.New(language.Und, collate.Numeric)
	var buffer collate.Buffer
	keys := make(map[string]string, len(entries))
	for _, entry := range entries {
		group := "1"
		if entry.Kind == kindFolder {
			group = "0"
		}
		keys[entry.Name] = group + string(collator.KeyFromString(&buffer, entry.Name))
		buffer.Reset()
	}
	slices.SortFunc(entries, func(a, b api.FolderEntry) int {
		return cmp.Or(strings.Compare(keys[a.Name], keys[b.Name]), strings.Compare(a.Name, b.Name))
	})
}

func (p Place) markIgnored(ctx context.Context, entries []api.FolderEntry) error {
	repo, err := p.Repo(ctx)
	if repo == nil || len(entries) == 0 {
		return err
	}
	folder := p.fromTop()
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = path.Join(folder, entry.Name)
	}
	// With the index, git reads all of it for each path, and refuses those in submodules.
	ignored, err := repo.CheckIgnore(ctx, paths, "--no-index")
	if err != nil || len(ignored) == 0 {
		return err
	}
	tracked, err := repo.Command("ls-files", "-z", "--cached", "--ignored", "--exclude-standard", "--", folder).Records(ctx)
	kept := map[string]bool{}
	for _, name := range tracked {
		kept[name] = true
		for above := range git.Folders(name) {
			kept[above] = true
		}
	}
	for i, name := range paths {
		_, matches := slices.BinarySearch(ignored, name)
		entries[i].Ignored = matches && !kept[name]
	}
	return err
}
