package cleanup

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

// DiskUse adds up the sizes of the files in the home, and in the entries of discarded worktrees. It runs no git, and follows no link.
func (c *Cleaner) DiskUse(ctx context.Context) (api.DiskUse, error) {
	agents, err := c.allAgents(ctx)
	if err != nil {
		return api.DiskUse{}, err
	}
	use := api.DiskUse{Worktrees: []api.WorktreeUse{}, Trash: []api.TrashUse{}, TrashPath: c.trashDir()}
	m := meter{}
	for _, agent := range agents {
		if folder := c.folderOf(agent); agent.Discarded == nil && !m[folder] && isFolder(folder) {
			bytes := m.measure(ctx, folder)
			use.WorktreeBytes += bytes
			use.Worktrees = append(use.Worktrees, api.WorktreeUse{Agent: agent.ID, Title: agent.Title, Bytes: bytes})
		}
		if agent.Discarded == nil || agent.Discarded.TrashEmptied || agent.Host != api.HostLocal {
			continue
		}
		rec, err := c.recordOf(ctx, agent)
		if err != nil {
			return api.DiskUse{}, err
		}
		bytes := m.measure(ctx, rec.Trash)
		for _, s := range rec.Worktrees {
			bytes += m.measure(ctx, s.TrashedEntry)
		}
		use.TrashBytes += bytes
		use.Trash = append(use.Trash, api.TrashUse{
			Agent: agent.ID, Title: agent.Title, Bytes: bytes, Until: agent.Discarded.TrashUntil, Unsaved: agent.Discarded.Unsaved,
		})
	}
	use.TrashBytes += m.measure(ctx, c.trashDir())
	use.WorktreeBytes += m.measure(ctx, c.worktreeDir())
	use.JournalBytes = m.measure(ctx, c.JournalDir) + m.measure(ctx, c.copiesDir())
	use.OtherBytes = m.measure(ctx, c.Home)
	slices.SortStableFunc(use.Worktrees, func(a, b api.WorktreeUse) int { return cmp.Compare(b.Bytes, a.Bytes) })
	slices.SortStableFunc(use.Trash, func(a, b api.TrashUse) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return use, ctx.Err()
}

// meter holds the folders that have been measured, so that one around them counts only the rest.
type meter map[string]bool

func (m meter) measure(ctx context.Context, dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // it is absent, or an agent has just deleted it
		case entry.IsDir() && m[path]:
			return filepath.SkipDir
		case entry.Type().IsRegular():
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return ctx.Err()
	})
	m[dir] = true
	return bytes
}
