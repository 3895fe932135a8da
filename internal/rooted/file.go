package rooted

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"sync"
)

// MaxBytes bounds a file that is loaded whole, to be edited, searched or shown as an image.
const MaxBytes = 20 << 20

// Errors that a tool explains in its own words.
var (
	ErrTooLarge = fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)
	ErrChanged  = errors.New("it changed in the meantime")
)

// Open opens a regular file for reading.
func (p Path) Open() (*os.File, error) {
	dir, err := p.openFolder(path.Dir(p.rel), false)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	file, _, err := openFile(dir, path.Base(p.rel))
	return file, err
}

// Load returns a regular file's bytes, which are not nil even if there are none.
func (p Path) Load() ([]byte, error) {
	dir, err := p.openFolder(path.Dir(p.rel), false)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	data, _, err := load(dir, path.Base(p.rel))
	return data, err
}

func load(dir *os.Root, name string) ([]byte, fs.FileInfo, error) {
	return loadUpTo(dir, name, MaxBytes)
}

func loadUpTo(dir *os.Root, name string, limit int64) ([]byte, fs.FileInfo, error) {
	file, info, err := openFile(dir, name)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }()
	if info.Size() > limit {
		return nil, nil, ErrTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, nil, plainly(err)
	}
	if int64(data.Len()) > limit {
		return nil, nil, ErrTooLarge
	}
	return data.Bytes(), info, nil
}

// replacing keeps agents that share a checkout from coming between each other's last look and rename.
var replacing sync.Mutex

// Replace puts after in the file's place in one step, with the same mode and owner, provided that it still holds before.
// A nil before means that there must be no file, and missing folders are then made.
func (p Path) Replace(before, after []byte) error { return p.ReplaceOrMake(before, after, 0o666) }

// ReplaceOrMake is Replace with the mode, less the umask, that a new file gets.
func (p Path) ReplaceOrMake(before, after []byte, newMode fs.FileMode) error {
	dir, err := p.openFolder(path.Dir(p.rel), before == nil)
	if errors.Is(err, fs.ErrNotExist) {
		return ErrChanged
	}
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	name, draft := path.Base(p.rel), ".spinney-"+rand.Text()
	like, err := expect(dir, name, before)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Remove(draft) }()
	if err := writeDraft(dir, draft, after, like, newMode); err != nil {
		return plainly(err)
	}
	replacing.Lock()
	defer replacing.Unlock()
	if before == nil && dir.Link(draft, name) == nil { // unlike a rename, this cannot replace a newcomer
		return nil
	}
	if _, err := expect(dir, name, before); err != nil {
		return err
	}
	return dir.Rename(draft, name)
}

func expect(dir *os.Root, name string, before []byte) (fs.FileInfo, error) {
	now, info, err := load(dir, name)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case (now == nil) != (before == nil) || !bytes.Equal(now, before):
		return nil, ErrChanged
	case info != nil && info.Mode()&0o222 == 0:
		return nil, errors.New("it is read-only")
	}
	return info, nil
}

func writeDraft(dir *os.Root, name string, data []byte, like fs.FileInfo, mode fs.FileMode) error {
	if like != nil {
		mode = 0o600
	}
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil && like != nil {
		copyOwner(file, like)
		_ = file.Chmod(like.Mode()) // some file systems have no modes
	}
	return errors.Join(err, file.Sync(), file.Close())
}
