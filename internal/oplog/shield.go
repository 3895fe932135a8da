package oplog

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spinney-app/spinney/internal/snapshot"
)

// shieldChange replaces a checkout's snapshot.ShieldFile. No content is no file.
type shieldChange struct {
	File   Name `json:"file"`
	Before Name `json:"before"`
	After  Name `json:"after"`
}

// Shield plans to have the checkout's snapshots take exactly these untracked paths for ignored.
func (c *Checkout) Shield(paths []string) error {
	change := &shieldChange{File: Name(snapshot.ShieldFile(c.Repo))}
	if len(paths) > 0 {
		change.After = Name(strings.Join(paths, "\x00") + "\x00")
	}
	var err error
	if change.Before, err = change.read(); err == nil && change.Before != change.After {
		c.draft.rec.Actions = append(c.draft.rec.Actions, action{Shield: change})
	}
	return err
}

func (s *shieldChange) read() (Name, error) {
	content, err := os.ReadFile(string(s.File))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return Name(content), err
}

func (s *shieldChange) write(content Name) error {
	path := string(s.File)
	if content == "" {
		return errors.Join(os.Remove(path), syncFolder(filepath.Dir(path)))
	}
	defer func() { _ = os.Remove(path + ".new") }()
	if err := errors.Join(os.WriteFile(path+".new", []byte(content), 0o600), syncFile(path+".new")); err != nil {
		return err
	}
	return errors.Join(os.Rename(path+".new", path), syncFolder(filepath.Dir(path)))
}

func (s *shieldChange) perform(context.Context, *writer) error { return s.write(s.After) }

func (s *shieldChange) revert(context.Context, *writer) error { return s.write(s.Before) }

func (s *shieldChange) happened(context.Context, *writer) (bool, error) {
	now, err := s.read()
	return err == nil && now == s.After, err
}
