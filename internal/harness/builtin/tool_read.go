package builtin

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/rooted"
)

const (
	defaultReadLines = 2000
	maxLineBytes     = 2000
	// footerBytes is left free in a result for a line on what was left out.
	footerBytes = 200
)

var readTool = define("read", "Read a text file, with a line number and a tab before each line, or look at an image.", []param{
	{name: "path", kind: "string", required: true},
	{name: "offset", kind: "integer", doc: "The first line, from 1"},
	{name: "limit", kind: "integer", doc: "How many lines"},
}, tool{kind: api.ToolRead, run: runRead, describe: func(c *call) {
	c.hook.Tool = hook.Read
	c.describePath("Read")
}})

func runRead(ctx context.Context, c *call) (string, error) {
	path, isDir, err := c.locate()
	if _, outside := errors.AsType[*rooted.OutsideError](err); outside && c.t.s.spec.Config.Readable(path.Named) {
		c.view.Paths = []string{path.Named}
		path, err = skillFile(path.Named)
	}
	if err == nil {
		err = c.approve(ctx)
	}
	switch {
	case err != nil:
		return "", err
	case isDir:
		return "", fmt.Errorf("%s is a folder. Use list", c.view.Paths[0])
	}
	data, err := path.Load()
	if errors.Is(err, rooted.ErrTooLarge) {
		return c.readLarge(ctx, path)
	}
	if err != nil {
		return "", c.failure("read", err)
	}
	text, err := rooted.Decode(data)
	if err := c.vet(ctx, path, text.Content); err != nil {
		return "", err
	}
	if c.touched = path.Abs(); model.IsImage(data) {
		return c.readImage(data)
	}
	if err != nil {
		return "", c.failure("read", fmt.Errorf("%w of %d bytes", err, len(data)))
	}
	c.t.s.seen.note(path, data)
	return c.page(ctx, strings.NewReader(text.Content))
}

// skillFile opens the way to one file of a skill in the user's home.
func skillFile(name string) (rooted.Path, error) {
	folder, err := rooted.NewRoots(filepath.Dir(name))
	if err != nil {
		return rooted.Path{}, err
	}
	return folder.Resolve(name)
}

// vet lets hooks see a file before the model does.
func (c *call) vet(ctx context.Context, path rooted.Path, content string) error {
	return cmp.Or(c.heed(c.t.s.spec.Hooks.BeforeRead(ctx, path.Abs(), c.t.keys.From(content))), stopped(ctx))
}

func (c *call) readImage(data []byte) (string, error) {
	if !c.t.client.Info().Images {
		return "", c.failure("read", errors.New("it is an image, and this model takes none"))
	}
	image, err := model.FitImage(data)
	if err != nil {
		return "", c.failure("read", err)
	}
	c.result.Images = []model.Image{image}
	return fmt.Sprintf("The image %s.", c.view.Paths[0]), nil
}

// readLarge goes through a file without holding it, so hooks see only the lines that the model would.
func (c *call) readLarge(ctx context.Context, path rooted.Path) (string, error) {
	file, err := path.Open()
	if err != nil {
		return "", c.failure("read", err)
	}
	defer func() { _ = file.Close() }()
	reader := bufio.NewReaderSize(file, lineBuffer)
	if start, _ := reader.Peek(lineBuffer); rooted.LooksBinary(start) {
		return "", c.failure("read", fmt.Errorf("%w of more than %d MiB", rooted.ErrBinary, rooted.MaxBytes>>20))
	}
	page, err := c.page(ctx, reader)
	if err == nil {
		err = c.vet(ctx, path, page)
	}
	if err != nil {
		return "", err
	}
	c.touched = path.Abs()
	return page, nil
}

// lineBuffer is so much longer than a line that is shown that no key can straddle both ends.
const lineBuffer = 32 << 10

// page numbers as many of the wanted lines as fit in a result.
func (c *call) page(ctx context.Context, from io.Reader) (string, error) {
	first, limit := max(c.args.number("offset"), 1), cmp.Or(max(c.args.number("limit"), 0), defaultReadLines)
	room, reader := c.t.outputLimit()-footerBytes, bufio.NewReaderSize(from, lineBuffer)
	var out strings.Builder
	for number := 1; ; number++ {
		start, more, err := reader.ReadLine()
		switch {
		case errors.Is(err, io.EOF) && number == 1:
			return "The file is empty.", nil
		case errors.Is(err, io.EOF) && number <= first:
			return "", fmt.Errorf("the file has only %d lines", number-1)
		case errors.Is(err, io.EOF):
			return out.String(), nil
		case err != nil:
			return "", c.failure("read", err)
		}
		if number >= first {
			line := fmt.Sprintf("%d\t%s\n", number, clipLine(c.t.keys.From(string(start)), min(maxLineBytes, room/2)))
			if number-first >= limit || out.Len()+len(line) > room {
				return fmt.Sprintf("%s[There is more. Go on with offset %d.]", out.String(), number), nil
			}
			out.WriteString(line)
		}
		for more && ctx.Err() == nil {
			_, more, _ = reader.ReadLine()
		}
		if err := stopped(ctx); err != nil {
			return "", err
		}
	}
}

func clipLine(line string, limit int) string {
	if len(line) <= limit {
		return line
	}
	return api.Clip(line, limit) + " [the line is cut here]"
}
