package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	acp "github.com/coder/acp-go-sdk"
)

// change is a step that alters files. It asks first, and never overwrites text that it does not expect.
type change interface {
	step
	made(root *os.Root) bool
}

func exists(root *os.Root, path string) bool {
	_, err := root.Lstat(path)
	return err == nil
}

// create writes the file that has this path in newFiles.
type create string

func (c create) made(root *os.Root) bool { return exists(root, string(c)) }

func (c create) play(ctx context.Context, t *turn) error {
	path := string(c)
	text, err := c.text()
	if err != nil {
		return err
	}
	return t.use(ctx, call{
		kind: acp.ToolKindEdit, title: "Create " + path, paths: []string{path}, ask: true,
		diff: []acp.ToolCallContent{acp.ToolDiffContent(t.absolute(path), text)},
		perform: func() (string, error) {
			if exists(t.root, path) {
				return "", fmt.Errorf("%s already exists", path)
			}
			return "", writeFile(t.root, path, text)
		},
	})
}

func (c create) text() (string, error) {
	for _, file := range parse(newFiles).Files {
		if file.Name == string(c) {
			return string(file.Data), nil
		}
	}
	return "", fmt.Errorf("the demo has no text for %s", string(c))
}

// replacement swaps passages of one file.
type replacement struct {
	path  string
	pairs []string
}

// edit takes each old passage followed by its new one.
func edit(path string, pairs ...string) replacement { return replacement{path, pairs} }

func (r replacement) made(root *os.Root) bool {
	text, err := root.ReadFile(r.path)
	return err == nil && strings.Contains(string(text), r.pairs[len(r.pairs)-1])
}

func (r replacement) preview(root *os.Root) (before, after string, err error) {
	text, err := root.ReadFile(r.path)
	if err != nil {
		return "", "", err
	}
	before, after = string(text), string(text)
	for i := 0; i < len(r.pairs); i += 2 {
		if strings.Count(after, r.pairs[i]) != 1 {
			return "", "", fmt.Errorf("%s is not as the script expects", r.path)
		}
		after = strings.Replace(after, r.pairs[i], r.pairs[i+1], 1)
	}
	return before, after, nil
}

func (r replacement) play(ctx context.Context, t *turn) error {
	editing := call{kind: acp.ToolKindEdit, title: "Edit " + r.path, paths: []string{r.path}}
	before, after, err := r.preview(t.root)
	if err != nil {
		editing.perform = func() (string, error) { return "", err }
		return t.use(ctx, editing)
	}
	editing.ask = true
	editing.diff = []acp.ToolCallContent{acp.ToolDiffContent(t.absolute(r.path), after, before)}
	editing.perform = func() (string, error) {
		if now, err := t.root.ReadFile(r.path); err != nil || string(now) != before {
			return "", fmt.Errorf("%s changed after the edit was proposed", r.path)
		}
		return "", writeFile(t.root, r.path, after)
	}
	return t.use(ctx, editing)
}

// rename moves a file.
type rename struct{ from, to string }

func (r rename) made(root *os.Root) bool { return exists(root, r.to) }

func (r rename) play(ctx context.Context, t *turn) error {
	return t.use(ctx, call{
		kind: acp.ToolKindMove, title: "Move " + r.from + " to " + r.to, paths: []string{r.from, r.to}, ask: true,
		perform: func() (string, error) {
			if exists(t.root, r.to) {
				return "", fmt.Errorf("%s already exists", r.to)
			}
			if err := t.root.MkdirAll(filepath.Dir(r.to), 0o755); err != nil {
				return "", err
			}
			return "", t.root.Rename(r.from, r.to)
		},
	})
}

// gitRemove runs git rm on this path.
type gitRemove string

func (g gitRemove) made(root *os.Root) bool { return !exists(root, string(g)) }

func (g gitRemove) play(ctx context.Context, t *turn) error {
	command := "git rm " + string(g)
	return t.use(ctx, call{
		kind: acp.ToolKindExecute, title: command, input: map[string]string{"command": command}, ask: true,
		// Killing git half-way would leave its index locked.
		perform: func() (string, error) { return git(context.WithoutCancel(ctx), t.root.Name(), "rm", string(g)) },
	})
}
