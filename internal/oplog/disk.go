package oplog

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/git"
)

const modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// disk reads below one folder. The Root keeps it inside; it also follows no link that stays inside.
type disk struct{ *os.Root }

func openDisk(top string) (disk, error) {
	root, err := os.OpenRoot(top)
	return disk{root}, err
}

func (d disk) close() { _ = d.Close() }

// lstat returns nil for a path that does not exist, or that lies beyond anything but real folders.
func (d disk) lstat(path string) (fs.FileInfo, error) {
	chain := append([]string{path}, slices.Collect(git.Folders(path))...)
	var info fs.FileInfo
	for _, name := range slices.Backward(chain) {
		if info != nil && kindOf(info) != folder {
			return nil, nil
		}
		var err error
		if info, err = d.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	return info, nil
}

func (d disk) kindAt(path string) (kind, error) {
	info, err := d.lstat(path)
	return kindOf(info), err
}

func kindOf(info fs.FileInfo) kind {
	if info == nil {
		return absent
	}
	switch info.Mode().Type() {
	case 0:
		return file
	case fs.ModeSymlink:
		return link
	case fs.ModeDir:
		return folder
	default:
		return special
	}
}

// look returns what a path holds.
func (d disk) look(path string) (state, error) { return d.read(path, io.Discard) }

// read returns what a path holds, and copies its bytes or link target to w.
func (d disk) read(path string, w io.Writer) (state, error) {
	info, err := d.lstat(path)
	if err != nil {
		return state{}, err
	}
	found := state{Kind: kindOf(info)}
	switch found.Kind {
	case folder:
		found.Mode = info.Mode() & modeBits
	case link:
		var target string
		if target, err = d.Readlink(path); err == nil {
			found.Sum, err = copyAndSum(w, strings.NewReader(target))
		}
	case file:
		var source *os.File
		if source, err = d.Open(path); err == nil {
			found.Mode = info.Mode() & modeBits
			found.Sum, err = copyAndSum(w, source)
			_ = source.Close()
		}
	}
	return found, err
}

// entries lists the paths directly inside a folder.
func (d disk) entries(path string) ([]string, error) {
	dir, err := d.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	names, err := dir.Readdirnames(-1)
	for i, name := range names {
		names[i] = path + "/" + name
	}
	return names, err
}

func copyAndSum(w io.Writer, r io.Reader) (string, error) {
	sum := sha256.New()
	_, err := io.Copy(io.MultiWriter(w, sum), r)
	return hex.EncodeToString(sum.Sum(nil)), err
}

func sameVersion(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}
