package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// offline keeps a partial clone from asking its remote for an object that it lacks.
func (c *Command) offline() *Command {
	return c.Env("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
}

func (c *Command) stdinLines(lines []string) *Command {
	return c.Stdin(strings.NewReader(strings.Join(lines, "\n") + "\n"))
}

// Object is what a repository knows of an object without reading it.
type Object struct {
	Type string
	Size int64
}

// Objects describes those of the objects that the repository holds. It never fetches one.
func (r *Repo) Objects(ctx context.Context, ids []string) (map[string]Object, error) {
	objects := make(map[string]Object, len(ids))
	if len(ids) == 0 {
		return objects, nil
	}
	if r.Partial() {
		dir, err := os.MkdirTemp("", "spinney-objects-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		if r, err = r.withoutRemotes(dir); err != nil {
			return nil, err
		}
	}
	listed, err := r.Command("cat-file", "--buffer", "--batch-check").offline().stdinLines(ids).Line(ctx)
	for line := range strings.SplitSeq(listed, "\n") {
		if fields := strings.Fields(line); len(fields) == 3 { // "ID TYPE SIZE", and not "ID missing"
			size, _ := strconv.ParseInt(fields[2], 10, 64)
			objects[fields[0]] = Object{Type: fields[1], Size: size}
		}
	}
	return objects, err
}

// withoutRemotes returns a repository in dir that has only r's objects. A partial clone itself fails when it cannot fetch one that it was promised.
func (r *Repo) withoutRemotes(dir string) (*Repo, error) {
	config := ""
	if r.sha256 {
		config = "[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n"
	}
	return &Repo{Top: dir, GitDir: dir, CommonDir: dir, sha256: r.sha256, scratch: r.objectDir()}, errors.Join(
		os.Mkdir(filepath.Join(dir, "refs"), 0o700),
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/none\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600),
	)
}

// EachBlob hands over the content of each blob in turn, without holding any in memory. One that is missing is an error.
func (r *Repo) EachBlob(ctx context.Context, ids []string, each func(i int, size int64, content io.Reader) error) error {
	return r.eachObject(ctx, "blob", ids, each)
}

func (r *Repo) eachObject(ctx context.Context, kind string, ids []string, each func(int, int64, io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	from, to := io.Pipe()
	ran := make(chan error, 1)
	go func() {
		err := r.Command("cat-file", "--buffer", "--batch").offline().stdinLines(ids).Stream(ctx, to)
		_ = to.CloseWithError(err)
		ran <- err
	}()
	err := readBatch(bufio.NewReaderSize(from, 1<<16), kind, ids, each)
	_ = from.Close()
	return cmp.Or(err, <-ran)
}

func readBatch(output *bufio.Reader, kind string, ids []string, each func(int, int64, io.Reader) error) error {
	for i, id := range ids {
		header, err := output.ReadString('\n')
		if err != nil {
			return err
		}
		size, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(header), id+" "+kind+" "), 10, 64)
		if err != nil {
			return fmt.Errorf("the repository has no %s with the ID %s", kind, id)
		}
		content := &io.LimitedReader{R: output, N: size}
		if err := each(i, size, content); err != nil {
			return err
		}
		if _, err := output.Discard(int(content.N) + 1); err != nil {
			return err
		}
	}
	return nil
}

// StoreRaw stores files of the checkout exactly as they are on disk, and returns their blobs in order.
func (r *Repo) StoreRaw(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	quoted := make([]string, len(paths))
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	for i, path := range paths {
		quoted[i] = `"` + escape.Replace(path) + `"`
	}
	listed, err := r.Command("hash-object", "-w", "--no-filters", "--stdin-paths").stdinLines(quoted).Line(ctx)
	return strings.Fields(listed), err
}

// EntriesWithin is Entries for a tree from elsewhere, a few of whose objects could name more paths than memory holds.
func (r *Repo) EntriesWithin(ctx context.Context, tree string, maxBytes int) (map[string]Entry, error) {
	listing := &boundedText{room: maxBytes}
	// With -t, folders that hold nothing count too.
	err := r.Command("ls-tree", "-r", "-t", "-z", "--full-tree", tree).offline().Stream(ctx, listing)
	if errors.Is(err, errNoRoom) {
		return nil, api.Errorf(api.CodeTooLarge, "The names of the files in the tree %.10s take more than %d MiB. Remove or ignore some, and try again.", tree, maxBytes>>20)
	}
	return parseTree(strings.Split(listing.text.String(), "\x00")), err
}

var errNoRoom = errors.New("the output is too long")

type boundedText struct {
	text strings.Builder
	room int
}

func (b *boundedText) Write(p []byte) (int, error) {
	if b.room -= len(p); b.room < 0 {
		return 0, errNoRoom
	}
	return b.text.Write(p)
}
