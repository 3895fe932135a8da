package cleanup

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
)

// copyChanged archives the raw bytes and modes of a worktree's uncommitted files, since git's objects drop line
// endings and permissions. They stay out of git, where a push could publish what a filter would have encrypted.
func copyChanged(ctx context.Context, repo *git.Repo, snap snapshot.Snapshot, archive string) (err error) {
	committed, err := repo.Tree(ctx, snap.Head)
	if err != nil {
		return err
	}
	changes, err := repo.Changes(ctx, committed, snap.Tree)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(repo.Top)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := os.MkdirAll(filepath.Dir(archive), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(archive, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Sync(), file.Close()) }()
	buffered := bufio.NewWriter(file)
	w := tar.NewWriter(buffered)
	for _, change := range changes {
		if info, err := root.Lstat(change.Path); err != nil || !change.To.IsFile() || !info.Mode().IsRegular() {
			continue // staged outside a sparse checkout, or git holds all there is to it
		}
		if err := pack(w, root, change.Path); err != nil {
			return err
		}
	}
	return errors.Join(w.Close(), buffered.Flush())
}

func pack(w *tar.Writer, root *os.Root, name string) error {
	file, err := root.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := w.WriteHeader(&tar.Header{Name: name, Size: info.Size(), Mode: int64(info.Mode().Perm()), Format: tar.FormatGNU}); err != nil {
		return err
	}
	_, err = io.CopyN(w, file, info.Size())
	return err
}

// unpackCopies writes an archive's files over those that git checked out in top.
func unpackCopies(archive, top string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for r := tar.NewReader(bufio.NewReader(file)); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := unpack(r, root, header); err != nil {
			return err
		}
	}
}

func unpack(r io.Reader, root *os.Root, header *tar.Header) error {
	if err := root.MkdirAll(filepath.Dir(header.Name), 0o777); err != nil {
		return err
	}
	file, err := root.Create(header.Name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, r)
	return errors.Join(err, file.Chmod(header.FileInfo().Mode().Perm()), file.Close())
}
