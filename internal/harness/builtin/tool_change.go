package builtin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/builtin/scrub"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/rooted"
)

var writeTool = define("write", "Create a file, with any missing folders, or replace one that you have read. To change part of a file, use edit.", []param{
	{name: "path", kind: "string", required: true},
	{name: "content", kind: "string", required: true},
}, tool{kind: api.ToolEdit, run: runWrite, describe: func(c *call) {
	c.hook.Tool, c.hook.Content = hook.Write, c.args.text("content")
	c.describePath("Write")
}})

var editTool = define("edit", "Replace text in a file. old_text must match exactly, with its indentation and without line numbers, and only once unless replace_all is set.", []param{
	{name: "path", kind: "string", required: true},
	{name: "old_text", kind: "string", required: true},
	{name: "new_text", kind: "string", required: true},
	{name: "replace_all", kind: "boolean"},
}, tool{kind: api.ToolEdit, run: runEdit, describe: func(c *call) {
	c.hook.Tool = hook.Edit
	c.hook.Edits = []hook.Replacement{{Old: c.args.text("old_text"), New: c.args.text("new_text"), All: c.args.flag("replace_all")}}
	c.describePath("Edit")
}})

// change is a file as it was when a change to it was worked out.
type change struct {
	*call
	path   rooted.Path
	before []byte // nil if there is no file
	text   rooted.Text
}

func (c *call) beginChange() (*change, error) {
	path, _, err := c.locate()
	switch {
	case err != nil:
		return nil, err
	case path.InGit(): // which no sandbox would stop, as file tools run in the daemon
		return nil, c.failure("change", errors.New("it is git's own data. Use git commands"))
	}
	ch := &change{call: c, path: path}
	if ch.before, err = path.Load(); errors.Is(err, fs.ErrNotExist) {
		return ch, nil
	}
	// Whether an edit matches would tell what it holds. A rule that only asks may have let a read through.
	if seen, _ := c.t.s.seen.check(path, ch.before); !seen && c.t.unreadable(path) {
		return nil, c.failure("change", errors.New("a rule covers reading it, and you have not read it"))
	}
	if err == nil {
		ch.text, err = rooted.Decode(ch.before)
	}
	if err != nil {
		return nil, c.failure("change", err)
	}
	return ch, nil
}

func runWrite(ctx context.Context, c *call) (string, error) {
	ch, err := c.beginChange()
	if err != nil {
		return "", err
	}
	content := c.hook.Content
	switch seen, current := c.t.s.seen.check(ch.path, ch.before); {
	case len(ch.before) == 0:
	case !seen:
		return "", c.failure("write", errors.New("it exists, and you have not read it. Read it first, or use edit"))
	case !current:
		return "", c.failure("write", errors.New("it has changed since you read it. Read it again, and keep that change"))
	case strings.Contains(ch.text.Content, "\n"):
		content = rooted.LF(content)
	}
	return ch.save(ctx, content, true)
}

// runEdit works on the file as it is now, so it keeps whatever else has changed since the model read it.
func runEdit(ctx context.Context, c *call) (string, error) {
	ch, err := c.beginChange()
	if err != nil {
		return "", err
	}
	if ch.before == nil {
		return "", fmt.Errorf("%s does not exist. Use write to create it", c.view.Paths[0])
	}
	content := ch.text.Content
	for _, edit := range c.hook.Edits {
		edited, err := rooted.Substitute(content, rooted.LF(edit.Old), rooted.LF(edit.New), edit.All)
		if err != nil {
			return "", ch.mismatch(ctx, err)
		}
		content = edited
	}
	seen, current := c.t.s.seen.check(ch.path, ch.before)
	output, err := ch.save(ctx, content, current)
	if err == nil && seen && !current {
		output += " Something else has changed it since you read it, so read it again before you rely on it."
	}
	return output, err
}

// mismatch explains an edit that does not apply. That may quote the file, so it is judged as a read.
func (ch *change) mismatch(ctx context.Context, why error) error {
	if err := ch.approveAs(ctx, api.ToolRead); err != nil {
		return err
	}
	if err := ch.vet(ctx, ch.path, ch.text.Content); err != nil {
		return err
	}
	return ch.failure("edit", why)
}

// save asks with the diff, and writes only if the file is still what that was made from. known says that the model knows all of the new content.
func (ch *change) save(ctx context.Context, content string, known bool) (string, error) {
	keys, name := ch.t.keys, ch.view.Paths[0]
	if keys.In(ch.text.Content) && strings.Count(content, scrub.Mark) > strings.Count(ch.text.Content, scrub.Mark) {
		return "", ch.failure("change", fmt.Errorf("%s stands for a key that you were not shown, and would replace it. Edit around it", scrub.Mark))
	}
	after, err := ch.text.Encode(content)
	if err != nil {
		return "", ch.failure("change", err)
	}
	if ch.before != nil && bytes.Equal(after, ch.before) {
		return name + " already holds exactly that.", nil
	}
	var old *string
	if ch.before != nil {
		old = new(keys.From(ch.text.Content))
	}
	edit := harness.NewEdit(name, old, keys.From(content))
	ch.view.Edits = []api.Edit{edit}
	if err := ch.approve(ctx); err != nil {
		return "", err
	}
	if err := ch.path.Replace(ch.before, after); errors.Is(err, rooted.ErrChanged) {
		return "", ch.failure("change", fmt.Errorf("%w, and was left as it is. Read it again", err))
	} else if err != nil {
		return "", ch.failure("change", err)
	}
	if ch.touched = ch.path.Abs(); known {
		ch.t.s.seen.note(ch.path, after)
	}
	if edit.Created {
		return fmt.Sprintf("Created %s.", name), nil
	}
	return fmt.Sprintf("Changed %s (+%d -%d).", name, edit.Added, edit.Removed), nil
}
