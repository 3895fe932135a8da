package forecast

import (
	"log/slog"
	"path/filepath"
	"sync"

	"github.com/fsnotify/fsnotify"

	"github.com/spinney-app/spinney/internal/git"
)

// branchWatcher tells when a base branch moves, of which no event speaks if the user did it with git.
type branchWatcher struct {
	moved chan struct{}

	watcher *fsnotify.Watcher // nil while there is nothing to watch
	reading sync.WaitGroup
	closed  bool

	mu     sync.Mutex
	wanted map[string]bool // each ref's file, and the folders that lead to it
}

// watchBranches comes before the branches are read, so that no move falls between the two.
func (f *Forecaster) watchBranches(members map[*repository][]member) {
	wanted := map[string]bool{}
	for repo, all := range members {
		for _, m := range all {
			if !f.enabled || m.checkout.BaseBranch == "" {
				continue
			}
			wanted[filepath.Join(repo.git.CommonDir, "reftable", "tables.list")] = true
			heads := filepath.Join(repo.git.CommonDir, filepath.FromSlash(git.BranchPrefix))
			wanted[filepath.Join(heads, filepath.FromSlash(m.checkout.BaseBranch))] = true
			for folder := range git.Folders(m.checkout.BaseBranch) { // git removes those that a packed ref leaves empty
				wanted[filepath.Join(heads, filepath.FromSlash(folder))] = true
			}
		}
	}
	f.branches.watch(wanted)
}

func (w *branchWatcher) watch(wanted map[string]bool) {
	if len(wanted) == 0 || w.closed {
		w.stop()
		return
	}
	w.mu.Lock()
	w.wanted = wanted
	w.mu.Unlock()
	if w.watcher == nil {
		watcher, err := fsnotify.NewWatcher()
		if err != nil {
			slog.Warn("cannot watch the base branches; the forecast still reads them after each edit", "error", err)
			return
		}
		w.watcher = watcher
		w.reading.Go(func() { w.read(watcher) })
	}
	folders := map[string]bool{}
	for path := range wanted {
		folders[filepath.Dir(path)] = true
		_ = w.watcher.Add(filepath.Dir(path)) // most do not exist, and one that appears is noticed from above
	}
	for _, folder := range w.watcher.WatchList() {
		if !folders[folder] {
			_ = w.watcher.Remove(folder) // it may be gone
		}
	}
}

func (w *branchWatcher) read(watcher *fsnotify.Watcher) {
	for {
		matters := true // an error means that events were lost
		select {
		case event, open := <-watcher.Events:
			if !open {
				return
			}
			w.mu.Lock()
			matters = w.wanted[event.Name]
			w.mu.Unlock()
		case _, open := <-watcher.Errors:
			if !open {
				return
			}
		}
		if matters {
			select {
			case w.moved <- struct{}{}:
			default:
			}
		}
	}
}

func (w *branchWatcher) stop() {
	if w.watcher != nil {
		_ = w.watcher.Close() // nothing is lost
		w.reading.Wait()
		w.watcher = nil
	}
}

func (w *branchWatcher) close() {
	w.stop()
	w.closed = true
}
