package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness/acp"
	"github.com/spinney-app/spinney/internal/lexical"
)

// MaxHistoryBytes bounds a harness's own record of one conversation.
const MaxHistoryBytes = 512 << 20

// ErrHistoryExists means that the harness already has a conversation by that ID.
var ErrHistoryExists = errors.New("the harness already has a conversation with this ID")

// sessionPattern leaves out all that a path, a glob or a command would read as more than a name.
var sessionPattern = lexical.Lazy(`^[A-Za-z0-9][A-Za-z0-9_-]{7,127}$`)

// Conversation is a harness's session, and the folder that it works in.
type Conversation struct{ Harness, Session, Dir string }

// History describes a harness's own record of a conversation, on its way to another machine.
type History struct {
	// Preset wrote it, and no other can read it.
	Preset string `json:"preset"`
	// Name is the part of its file's path that must stay as it is.
	Name string `json:"name,omitempty"`
	Size int64  `json:"size"`
	// Charged is how much of its running cost has been counted.
	Charged float64 `json:"charged,omitempty"`
}

// historyKeeper reads and writes one harness's private format.
type historyKeeper interface {
	open(ctx context.Context, of Conversation) (History, io.ReadCloser, error)
	put(ctx context.Context, of Conversation, h History, content io.Reader, replace bool) error
}

// MovesHistory reports whether a harness's own history can go to another machine.
func (c *Catalog) MovesHistory(name string) bool { return c.keeperOf(name) != nil }

// OpenHistory reads a harness's own record of a conversation. The harness must not be running it.
func (c *Catalog) OpenHistory(ctx context.Context, of Conversation) (History, io.ReadCloser, error) {
	keeper, err := c.keeperFor(of)
	if err != nil {
		return History{}, nil, err
	}
	h, content, err := keeper.open(ctx, of)
	if err != nil {
		return h, nil, err
	}
	if h.Size > MaxHistoryBytes {
		return h, nil, errors.Join(errHistoryTooLarge, content.Close())
	}
	charged, _ := os.ReadFile(c.costFile(of)) // absent until a turn has cost something
	h.Preset = c.Preset(of.Harness)
	h.Charged, _ = strconv.ParseFloat(string(charged), 64)
	return h, content, nil
}

// PutHistory gives a harness a conversation from another machine. Unless replace is set, it never overwrites one.
func (c *Catalog) PutHistory(ctx context.Context, of Conversation, h History, content io.Reader, replace bool) error {
	keeper, err := c.keeperFor(of)
	switch {
	case err != nil:
		return err
	case h.Preset != c.Preset(of.Harness):
		return fmt.Errorf("%s is another program on this machine", of.Harness)
	case h.Size > MaxHistoryBytes:
		return errHistoryTooLarge
	}
	if err := keeper.put(ctx, of, h, io.LimitReader(content, h.Size), replace); err != nil || h.Charged <= 0 {
		return err
	}
	return writeWhole(c.costFile(of), func(to io.Writer) error {
		_, err := fmt.Fprint(to, h.Charged)
		return err
	})
}

var errHistoryTooLarge = errors.New("the harness's history is larger than the limit of 512 MiB")

func (c *Catalog) costFile(of Conversation) string { return acp.CostFile(c.costDir(), of.Session) }

func (c *Catalog) costDir() string { return filepath.Join(c.opts.Dir, "costs") }

func (c *Catalog) keeperFor(of Conversation) (historyKeeper, error) {
	keeper := c.keeperOf(of.Harness)
	if keeper == nil || !sessionPattern().MatchString(of.Session) {
		return nil, fmt.Errorf("%s keeps no history that Spinney can move", of.Harness)
	}
	return keeper, nil
}

// writeWhole replaces a file in one step, and only once the new one is on the disk.
func writeWhole(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

// historyFiles is a format that keeps each conversation in one file, under dir.
type historyFiles struct {
	dir string
	// pattern matches a conversation's files.
	pattern func(Conversation) string
	// place chooses its file on this machine, given the one that it had and those that it has here.
	place func(of Conversation, had string, has []string) (string, error)
	// adapt, if set, stands in for a plain copy.
	adapt func(of Conversation, to io.Writer, from io.Reader) error
}

func (f historyFiles) find(of Conversation) []string {
	names, _ := fs.Glob(os.DirFS(f.dir), f.pattern(of)) // the pattern is well formed
	return names
}

// longest chooses among a conversation's files. They are only ever appended to.
func (f historyFiles) longest(names []string) (name string, size int64) {
	for _, candidate := range names {
		if info, err := os.Lstat(filepath.Join(f.dir, candidate)); err == nil && info.Mode().IsRegular() && info.Size() > size {
			name, size = candidate, info.Size()
		}
	}
	return name, size
}

func (f historyFiles) open(_ context.Context, of Conversation) (History, io.ReadCloser, error) {
	name, size := f.longest(f.find(of))
	if name == "" {
		return History{}, nil, fmt.Errorf("%s has no file for the conversation: %w", f.dir, fs.ErrNotExist)
	}
	file, err := os.Open(filepath.Join(f.dir, name))
	return History{Name: name, Size: size}, file, err
}

func (f historyFiles) put(_ context.Context, of Conversation, h History, content io.Reader, replace bool) error {
	if fits, _ := filepath.Match(filepath.FromSlash(f.pattern(of)), filepath.FromSlash(h.Name)); !fits || !fs.ValidPath(h.Name) || !filepath.IsLocal(h.Name) {
		return fmt.Errorf("%q is not where the harness keeps this conversation", api.OneLine(h.Name, 200))
	}
	has := f.find(of)
	if len(has) > 0 && !replace {
		return ErrHistoryExists
	}
	name, err := f.place(of, h.Name, has)
	if err != nil {
		return err
	}
	return writeWhole(filepath.Join(f.dir, name), func(to io.Writer) error {
		if f.adapt != nil {
			return f.adapt(of, to, content)
		}
		_, err := io.Copy(to, content)
		return err
	})
}
