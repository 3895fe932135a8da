package git

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// looseBelow is the number of objects from which a pack is kept whole, as in git's own fetch.
const looseBelow = 100

// Quarantine is a repository whose new objects stay apart from its own until they are admitted. Close it.
type Quarantine struct {
	*Repo
	objects string
}

// Quarantine starts one, in a folder that git's own clean-up removes if a crash leaves it.
func (r *Repo) Quarantine() (*Quarantine, error) {
	dir, err := os.MkdirTemp(r.objectDir(), "tmp_objdir-spinney-")
	if err != nil {
		return nil, err
	}
	q := &Quarantine{objects: r.objectDir()}
	if q.Repo, err = r.InScratch(dir); err == nil {
		err = os.Mkdir(filepath.Join(dir, "pack"), 0o777)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return q, nil
}

// Close deletes whatever was not admitted.
func (q *Quarantine) Close() { _ = os.RemoveAll(q.scratch) }

// Arrival says how far to trust a pack.
type Arrival struct {
	// Strict checks every object as "git fsck --strict" does, and bounds the memory that one may take.
	Strict bool
	// Promised means that it comes from a partial clone, and may name objects that it lacks.
	Promised bool
}

// Unpack takes in a pack.
func (q *Quarantine) Unpack(ctx context.Context, pack io.Reader, how Arrival) error {
	input := bufio.NewReader(pack)
	header, err := input.Peek(12)
	if err != nil {
		return fmt.Errorf("reading a pack: %w", err)
	}
	count := binary.BigEndian.Uint32(header[8:])
	if count == 0 {
		return nil
	}
	partial := how.Promised || q.Partial()
	args := []string{"index-pack", "--stdin", "--fix-thin"}
	if count < looseBelow && !partial {
		args = []string{"unpack-objects", "-q"}
	}
	if how.Promised {
		args = append(args, "--promisor")
	}
	if how.Strict && partial {
		args = append(args, "--fsck-objects") // --strict would also want every object that these name
	} else if how.Strict {
		args = append(args, "--strict")
	}
	command := q.Command(args...).offline().Setting("core.fsync=loose-object,pack,pack-metadata").Stdin(input)
	if how.Strict {
		command.Env("GIT_ALLOC_LIMIT=2g")
	}
	return command.Run(ctx)
}

// RequireWhole fails unless all that these objects lead to is there, or is promised to a partial clone.
func (r *Repo) RequireWhole(ctx context.Context, ids []string) error {
	// The HEAD of a worktree that is just being added names nothing.
	args := []string{"rev-list", "--objects", "--quiet", "--stdin", "--single-worktree", "--not", "--all"}
	if r.Partial() {
		args = append(args, "--missing=allow-promisor")
	}
	return r.Command(args...).offline().stdinLines(ids).Run(ctx)
}

// Admit makes the objects the repository's own.
func (q *Quarantine) Admit() error { return shareObjects(q.scratch, q.objects, os.Rename) }

// LinkObjects gives the repository every object of another, by hard links where the disk allows them.
func (r *Repo) LinkObjects(from *Repo) error {
	return shareObjects(from.objectDir(), r.objectDir(), LinkOrCopy)
}

// shareObjects replaces nothing. Git finds a pack by its index, so those come last.
func shareObjects(from, to string, share func(from, to string) error) error {
	folders, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	var names, indexes []string
	for _, folder := range folders {
		if !folder.IsDir() || len(folder.Name()) != 2 && folder.Name() != "pack" {
			continue
		}
		files, err := os.ReadDir(filepath.Join(from, folder.Name()))
		if err != nil {
			return err
		}
		for _, file := range files {
			switch name := filepath.Join(folder.Name(), file.Name()); {
			case strings.HasPrefix(file.Name(), "tmp_"), strings.HasPrefix(file.Name(), "multi-pack-index"):
			case strings.HasSuffix(name, ".idx"):
				indexes = append(indexes, name)
			default:
				names = append(names, name)
			}
		}
	}
	for _, name := range slices.Concat(names, indexes) {
		if target := filepath.Join(to, name); !exists(target) {
			if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), share(filepath.Join(from, name), target)); err != nil {
				return err
			}
		}
	}
	return nil
}

// LinkOrCopy gives a file that never changes a second name, which appears whole or not at all.
func LinkOrCopy(from, to string) error {
	if err := os.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	draft, err := os.CreateTemp(filepath.Dir(to), "tmp_")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = io.Copy(draft, source)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), to)
}
