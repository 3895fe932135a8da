package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/rooted"
)

const (
	maxListed      = 500
	maxMatches     = 200
	maxMatchBytes  = 300
	maxContextSide = 20
	walkPatience   = time.Minute
)

var includeIgnored = param{name: "include_ignored", kind: "boolean", doc: "Also what git ignores"}

var listTool = define("list", "List a folder, or with a pattern, find files by name at any depth.", []param{
	{name: "path", kind: "string", doc: "By default, the working folder"},
	{name: "pattern", kind: "string", doc: "A glob, such as *.go or src/**/*.{ts,tsx}"},
	{name: "depth", kind: "integer", doc: "Levels to list. By default 1, or all with a pattern"},
	includeIgnored,
}, tool{kind: api.ToolSearch, run: runList, describe: func(c *call) {
	c.hook.Tool, c.hook.Pattern, c.view.Input = hook.List, c.args.text("pattern"), string(c.args.json())
	if c.describePath("List"); c.hook.Pattern != "" {
		c.view.Title = fmt.Sprintf("Find %s in %s", c.hook.Pattern, c.view.Paths[0])
	}
}})

var searchTool = define("search", "Search the text of files, line by line. Matches come as path:line:text.", []param{
	{name: "pattern", kind: "string", required: true, doc: "An RE2 regular expression"},
	{name: "path", kind: "string", doc: "A folder or file. By default, the working folder"},
	{name: "glob", kind: "string", doc: "Only files that match, such as *.go"},
	{name: "ignore_case", kind: "boolean"},
	{name: "context", kind: "integer", doc: "Lines to show around each match"},
	{name: "files_only", kind: "boolean", doc: "Only name the files that match"},
	includeIgnored,
}, tool{kind: api.ToolSearch, run: runSearch, describe: func(c *call) {
	c.hook.Tool, c.hook.Pattern, c.view.Input = hook.Search, c.args.text("pattern"), string(c.args.json())
	c.describePath("Search for " + c.hook.Pattern + " in")
}})

// findings are the lines of a result, up to a number and a size.
type findings struct {
	text       strings.Builder
	left, room int
	full       bool
}

func (c *call) newFindings(most int) *findings {
	return &findings{left: most, room: c.t.outputLimit() - footerBytes}
}

// add reports whether there was room. Only a line that counts uses up the number.
func (f *findings) add(line string, counts bool) bool {
	if f.full = f.full || (counts && f.left == 0) || f.text.Len()+len(line) >= f.room; f.full {
		return false
	}
	if f.text.WriteString(line + "\n"); counts {
		f.left--
	}
	return true
}

func (f *findings) result(none string, walkErr error) (string, error) {
	switch {
	case errors.Is(walkErr, context.DeadlineExceeded):
		return f.text.String() + "[Given up after a minute. Narrow the path.]", nil
	case errors.Is(walkErr, context.Canceled):
		return "", errNotRun
	case walkErr != nil:
		return "", walkErr
	case f.full:
		return f.text.String() + "[There is more. Narrow the path or the pattern.]", nil
	}
	return cmp.Or(f.text.String(), none), nil
}

// walk visits what the model may see below a folder, and matches the glob. One with no slash is for a name at any depth.
func (c *call) walk(ctx context.Context, start rooted.Path, glob string, depth int, visit func(rooted.Entry) bool) error {
	if glob = strings.TrimPrefix(glob, "./"); !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%q is not a valid glob", glob)
	}
	ctx, cancel := context.WithTimeout(ctx, walkPatience)
	defer cancel()
	err := rooted.Walk{Depth: depth, GitIgnored: c.args.flag("include_ignored"), Hidden: c.t.hidden}.Run(ctx, start, func(entry rooted.Entry) bool {
		subject := entry.Rel
		if !strings.Contains(glob, "/") {
			subject = path.Base(subject)
		}
		return (glob != "" && !doublestar.MatchUnvalidated(glob, subject)) || visit(entry)
	})
	if err != nil {
		return c.failure("look in", err)
	}
	return nil
}

// nameOf is a path that the model can use as it is.
func (c *call) nameOf(entry rooted.Entry) string { return path.Join(c.view.Paths[0], entry.Rel) }

func runList(ctx context.Context, c *call) (string, error) {
	start, _, err := c.locate()
	if err == nil {
		err = c.approve(ctx)
	}
	if err != nil {
		return "", err
	}
	found, depth := c.newFindings(maxListed), max(c.args.number("depth"), 0)
	if c.hook.Pattern == "" {
		depth = max(depth, 1)
	}
	err = c.walk(ctx, start, c.hook.Pattern, depth, func(entry rooted.Entry) bool {
		switch name := c.nameOf(entry); {
		case entry.Type.IsDir():
			return found.add(name+"/", true)
		case entry.Type&fs.ModeSymlink != 0:
			return found.add(name+" (a link)", true)
		default:
			return found.add(name, true)
		}
	})
	return found.result("Nothing was found.", err)
}

func runSearch(ctx context.Context, c *call) (string, error) {
	flags := "(?m)"
	if c.args.flag("ignore_case") {
		flags = "(?mi)"
	}
	pattern, err := regexp.Compile(flags + c.hook.Pattern)
	if err != nil {
		return "", fmt.Errorf("%w. Put a backslash before punctuation that is meant as it is", err)
	}
	start, isDir, err := c.locate()
	if err == nil {
		err = c.approve(ctx)
	}
	if err != nil {
		return "", err
	}
	found, tooLarge := c.newFindings(maxMatches), 0
	if !isDir {
		data, err := start.Load()
		if c.t.unreadable(start) {
			err = errors.New("a rule keeps you from reading it")
		}
		if err != nil {
			return "", c.failure("search", err)
		}
		c.searchFile(ctx, found, pattern, rooted.Entry{Path: start}, data)
		return found.result("No matches.", nil)
	}
	err = c.walk(ctx, start, c.args.text("glob"), 0, func(entry rooted.Entry) bool {
		if data, err := entry.Load(); err == nil {
			c.searchFile(ctx, found, pattern, entry, data)
		} else if errors.Is(err, rooted.ErrTooLarge) {
			tooLarge++
		}
		return !found.full
	})
	output, err := found.result("No matches.", err)
	if tooLarge > 0 {
		output += fmt.Sprintf("\n[Not searched: %d files of more than %d MiB.]", tooLarge, rooted.MaxBytes>>20)
	}
	return output, err
}

func (c *call) searchFile(ctx context.Context, found *findings, pattern *regexp.Regexp, entry rooted.Entry, data []byte) {
	text, _ := rooted.Decode(data) // a binary file has none
	// Keys go first, or whether a pattern matches would spell them out.
	content := c.t.keys.From(text.Content)
	if content == "" || !pattern.MatchString(content) {
		return
	}
	// Matches are as good as a read, so a file that a hook keeps from being read has none.
	if c.t.s.spec.Hooks.BeforeRead(ctx, entry.Abs(), content).Effect == api.EffectDeny || ctx.Err() != nil {
		return
	}
	name, lines := c.nameOf(entry), strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	around, next, owed := min(max(c.args.number("context"), 0), maxContextSide), 0, 0
	for i, line := range lines {
		match := pattern.FindStringIndex(line)
		switch {
		case found.full:
			return
		case match != nil && c.args.flag("files_only"):
			found.add(name, true)
			return
		case match != nil:
			for before := max(next, i-around); before < i; before++ {
				found.add(fmt.Sprintf("%s-%d-%s", name, before+1, clipLine(lines[before], maxMatchBytes)), false)
			}
			if match[0] > maxMatchBytes/2 && len(line) > maxMatchBytes {
				line = "…" + line[len(api.Clip(line, match[0]-maxMatchBytes/4)):]
			}
			found.add(fmt.Sprintf("%s:%d:%s", name, i+1, clipLine(line, maxMatchBytes)), true)
			next, owed = i+1, around
		case owed > 0:
			found.add(fmt.Sprintf("%s-%d-%s", name, i+1, clipLine(line, maxMatchBytes)), false)
			next, owed = i+1, owed-1
		}
	}
}
