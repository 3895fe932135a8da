package review

import (
	"bytes"
	"context"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Content writes a file as one end of a range has it, and as git stores it. If the file cannot be sent, it fails before writing anything.
func Content(ctx context.Context, c api.Checkout, tree, path string, decode bool, w io.Writer) error {
	if err := validatePaths(path); err != nil {
		return err
	}
	repo, err := worktree.OpenCheckout(ctx, c)
	if err != nil {
		return err
	}
	if err := resolveTrees(ctx, repo, &tree); err != nil {
		return err
	}
	_, entry, err := fileIn(ctx, repo, tree, path)
	switch {
	case err != nil:
		return err
	case !entry.Exists():
		return api.Errorf(api.CodeNotFound, "That side of the changes has no file %q. For the old side of a rename, give the old name.", path)
	case entry.Mode == git.ModeSubmodule:
		return api.Errorf(api.CodeInvalid, "%q is a submodule, which has no content here. Its patch names its commits.", path)
	}
	sizes, err := repo.BlobSizes(ctx, []string{entry.ID})
	if err != nil {
		return err
	}
	if sizes[0] > api.MaxContentBytes {
		return api.Errorf(api.CodeTooLarge, "%q is larger than the limit of 20 MiB. Open it in another program.", path)
	}
	return stream(ctx, repo.Command("cat-file", "blob", entry.ID), decode, w)
}

// fileIn finds a file by the name that a client gives, and returns its real one.
func fileIn(ctx context.Context, repo *git.Repo, tree, name string) (string, git.Entry, error) {
	entries, err := repo.EntriesAt(ctx, tree, name)
	if err != nil || entries[name].Exists() || !strings.Contains(name, "\uFFFD") {
		return name, entries[name], err
	}
	entries, err = repo.Entries(ctx, tree)
	var found []string
	for path := range entries {
		if AsSent(path) == name {
			found = append(found, path)
		}
	}
	if len(found) > 1 {
		return "", git.Entry{}, errSameName(name)
	} else if len(found) == 1 {
		name = found[0]
	}
	return name, entries[name], err
}

func errSameName(name string) error {
	return api.Errorf(api.CodeInvalid, "%q stands for several files, whose names differ only in bytes that are not UTF-8. Rename them first.", name)
}

func stream(ctx context.Context, command *git.Command, decode bool, w io.Writer) error {
	if !decode {
		return command.Stream(ctx, w)
	}
	d := &decoder{w: w}
	if err := command.Stream(ctx, d); err != nil {
		return err
	}
	return d.send(len(d.pending))
}

// decoder passes text on as UTF-8, a whole line at a time.
type decoder struct {
	w       io.Writer
	pending []byte
}

func (d *decoder) Write(data []byte) (int, error) {
	held := len(d.pending)
	d.pending = append(d.pending, data...)
	if end := bytes.LastIndexByte(data, '\n'); end >= 0 {
		return len(data), d.send(held + end + 1)
	}
	return len(data), nil
}

func (d *decoder) send(length int) error {
	_, err := io.WriteString(d.w, asUTF8(string(d.pending[:length])))
	d.pending = d.pending[length:]
	return err
}

// asUTF8 reads each line that is not UTF-8 as Windows-1252. Unlike with U+FFFD, lines that differ then still look different.
func asUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var decoded strings.Builder
	for line := range strings.Lines(text) {
		if !utf8.ValidString(line) {
			line, _ = charmap.Windows1252.NewDecoder().String(line) // every byte has a reading
		}
		decoded.WriteString(line)
	}
	return decoded.String()
}
