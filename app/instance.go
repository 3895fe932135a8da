package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"
)

var errAlreadyOpen = errors.New("the window is already open")

// instance is the one window of a home. A later launch leaves it a request in a file.
// Wails has its own lock, but on Linux that needs D-Bus, and ends the later launch as a failure.
type instance struct {
	lock    *flock.Flock
	watcher *fsnotify.Watcher
	request string
}

func requestFile(home string) string { return filepath.Join(home, "window", "raise") }

func claimInstance(home string) (*instance, error) {
	request := requestFile(home)
	dir := filepath.Dir(request)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("%w. Set SPINNEY_HOME to a folder that you can write to", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, errAlreadyOpen
	}
	_ = os.Remove(request) // one that an earlier window never read
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("watching %s: %w", dir, err), lock.Unlock())
	}
	only := &instance{lock: lock, watcher: watcher, request: request}
	if err := watcher.Add(dir); err != nil {
		only.release()
		return nil, fmt.Errorf("watching %s: %w", dir, err)
	}
	return only, nil
}

// serve calls raise for each request until the instance is released.
func (i *instance) serve(raise func(agent string)) {
	// Moving a request aside first keeps the next one from being removed unread.
	taken := i.request + ".taken"
	for open := true; open; {
		if os.Rename(i.request, taken) == nil {
			if agent, err := os.ReadFile(taken); err == nil {
				raise(string(agent))
			}
		}
		select {
		case _, open = <-i.watcher.Events:
		case _, open = <-i.watcher.Errors:
		}
	}
}

func (i *instance) release() {
	_ = i.watcher.Close()
	_ = i.lock.Unlock()
}

func askToRaise(home, agent string) error {
	draft := fmt.Sprintf("%s.%d", requestFile(home), os.Getpid())
	if err := os.WriteFile(draft, []byte(agent), 0o600); err != nil {
		return err
	}
	return os.Rename(draft, requestFile(home))
}
