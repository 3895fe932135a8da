package oplog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// draftSuffix marks a journal that no record needs yet.
const draftSuffix = ".draft"

// keptFolder, in a journal, holds the other version of each file that was edited during its operation.
const keptFolder = "kept"

// journal is one operation's folder of raw file contents, each named by its SHA-256.
type journal string

func (l *Log) journalOf(id string) journal { return journal(filepath.Join(l.dir, id)) }

func (j journal) path(s state) string { return filepath.Join(string(j), s.Sum) }

// add stores what fill writes, under the sum that it returns.
func (j journal) add(fill func(io.Writer) (state, error)) (state, error) {
	incoming, err := os.CreateTemp(string(j), "incoming-")
	if err != nil {
		return state{}, err
	}
	s, err := fill(incoming)
	if err = errors.Join(err, incoming.Close()); err != nil || s.Sum == "" {
		return s, errors.Join(err, os.Remove(incoming.Name()))
	}
	return s, os.Rename(incoming.Name(), j.path(s))
}

// capture stores what a path holds.
func (j journal) capture(from disk, path string) (state, error) {
	return j.add(func(w io.Writer) (state, error) { return from.read(path, w) })
}

func (j journal) addFile(content []byte, mode fs.FileMode) (state, error) {
	return j.add(func(w io.Writer) (state, error) {
		sum, err := copyAndSum(w, bytes.NewReader(content))
		return state{Kind: file, Mode: mode, Sum: sum}, err
	})
}

// adopt copies a state's content from another operation's journal.
func (j journal) adopt(from journal, s state) error {
	if s.Sum == "" || from == j {
		return nil
	}
	_, err := j.add(func(w io.Writer) (state, error) { return s, from.copyTo(w, s) })
	return err
}

// copyTo fails if the content is not what was stored.
func (j journal) copyTo(w io.Writer, s state) error {
	source, err := os.Open(j.path(s))
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	sum, err := copyAndSum(w, source)
	if err == nil && sum != s.Sum {
		return fmt.Errorf("the journal file %s is damaged", j.path(s))
	}
	return err
}

func (j journal) content(s state) ([]byte, error) {
	var content bytes.Buffer
	err := j.copyTo(&content, s)
	return content.Bytes(), err
}

// seal drops all but the named files, makes those durable, and moves the journal to its final name.
func (j journal) seal(names []string, final journal) error {
	needed := map[string]bool{}
	for _, name := range names {
		needed[name] = true
	}
	entries, err := os.ReadDir(string(j))
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(16) // syncs that wait together share a flush
	for _, entry := range entries {
		path := filepath.Join(string(j), entry.Name())
		group.Go(func() error {
			if needed[entry.Name()] {
				return syncFile(path)
			}
			return os.RemoveAll(path)
		})
	}
	if err := errors.Join(group.Wait(), syncFolder(string(j))); err != nil {
		return err
	}
	if err := os.Rename(string(j), string(final)); err != nil {
		return err
	}
	parent := filepath.Dir(string(final))
	return errors.Join(syncFolder(parent), syncFolder(filepath.Dir(parent)))
}

func syncFile(path string) error {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
