package integrate

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/snapshot"
)

func (m *merge) warn(format string, args ...any) {
	m.warnings = append(m.warnings, fmt.Sprintf(format, args...))
}

// holdBack takes out of the agent's side what cannot reach the main checkout. The
// base does not advance for it, so a later apply brings it once that is possible.
func (m *merge) holdBack(ctx context.Context, agent snapshot.Snapshot) (err error) {
	if m.agentChanges, err = m.Main.ChangesByPath(ctx, m.base.Tree, m.theirs); err != nil {
		return err
	}
	unreachable, err := m.unreachable(ctx, agent)
	if err != nil {
		return err
	}
	maps.Copy(m.remaining, unreachable)
	held, untracked := map[string]git.Entry{}, map[string]git.Entry{}
	for path, change := range m.agentChanges {
		switch {
		case unreachable[path] || slices.ContainsFunc(slices.Collect(git.Folders(path)), func(above string) bool { return unreachable[above] }):
			held[path] = change.From
		case !change.To.Exists() && fileAt(m.Repo, path) != nil:
			untracked[path] = git.Entry{} // the agent had git ignore it, which is no reason to delete the user's copy
		default:
			continue
		}
		delete(m.agentChanges, path)
	}
	if len(untracked) > 0 {
		m.warn("Git now ignores %s in the worktree. Your own copies were left as they are.", m.name(slices.Sorted(maps.Keys(untracked))))
	}
	if m.base.Tree, err = m.Main.EditTree(ctx, m.base.Tree, untracked); err != nil {
		return err
	}
	m.theirs, err = m.Main.EditTree(ctx, m.theirs, held)
	return err
}

// unreachable returns, and warns about, the files and folders whose changes cannot be applied.
func (m *merge) unreachable(ctx context.Context, agent snapshot.Snapshot) (map[string]bool, error) {
	paths := map[string]bool{}
	skipped, err := snapshot.LeftOut(ctx, m.Repo, agent)
	if err != nil {
		return nil, err
	}
	for _, skip := range m.WithoutNested(skipped) {
		paths[skip.Path] = true
		m.warn("%s was not applied, and is still in the worktree. %s", m.name([]string{skip.Path}), skip.Reason)
	}
	records, err := m.Main.Command("ls-files", "-z", "-t").Records(ctx)
	if err != nil {
		return nil, err
	}
	var sparse []string
	for _, record := range records {
		if _, changed := m.agentChanges[record[2:]]; changed && record[0] == 'S' && fileAt(m.Main, record[2:]) == nil {
			paths[record[2:]], sparse = true, append(sparse, record[2:])
		}
	}
	if len(sparse) > 0 {
		m.warn("Not applied, because your sparse checkout leaves them out: %s. Add them with \"git sparse-checkout add\" and apply again.", m.name(sparse))
	}
	for _, path := range slices.Sorted(maps.Keys(m.agentChanges)) {
		if change := m.agentChanges[path]; !paths[path] && (change.From.Mode == git.ModeSubmodule || change.To.Mode == git.ModeSubmodule) {
			paths[path] = true
			m.warn("The change to the submodule %s was not applied. Fetch its commits from the worktree, and update it yourself.", m.name([]string{path}))
		}
	}
	return paths, nil
}

// addIgnored adds to the user's side the files that an earlier apply brought and their git ignores.
// A snapshot lacks them, which would look as if the user had deleted them.
func (m *merge) addIgnored(ctx context.Context) (err error) {
	found := map[string]git.Entry{}
	for path, change := range m.userChanges {
		info := fileAt(m.Main, path)
		if change.To.Exists() || info == nil {
			continue
		}
		delete(m.userChanges, path)
		entry := change.From // a file that the agent did not change need not be read
		if _, wanted := m.agentChanges[path]; wanted {
			if !entry.IsFile() || !info.Mode().IsRegular() || info.Size() > snapshot.MaxUntrackedBytes {
				return oplog.InTheWay([]string{path}, m.Main.Top)
			}
			if entry.ID, err = storeFile(ctx, m.Main, path); err != nil {
				return err
			}
			m.userChanges[path] = git.Change{Path: path, From: change.From, To: entry}
		}
		found[path] = entry
	}
	m.ours, err = m.Main.EditTree(ctx, m.ours, found)
	return err
}

func storeFile(ctx context.Context, repo *git.Repo, path string) (string, error) {
	content, err := os.Open(repo.Abs(path))
	if err != nil {
		return "", err
	}
	defer func() { _ = content.Close() }()
	return repo.StoreFile(ctx, path, content)
}

// fileAt describes the file or link at a path that is reached through real folders, or returns nil.
func fileAt(repo *git.Repo, path string) fs.FileInfo {
	info, err := os.Lstat(repo.Abs(path))
	if err != nil || info.IsDir() {
		return nil
	}
	for above := range git.Folders(path) {
		if parent, err := os.Lstat(repo.Abs(above)); err != nil || parent.Mode().Type() != fs.ModeDir {
			return nil
		}
	}
	return info
}
