package demo

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"
)

// step is one line of a task's script.
type step interface {
	play(ctx context.Context, t *turn) error
}

// say streams a message in Markdown.
type say string

func (s say) play(ctx context.Context, t *turn) error {
	return t.stream(ctx, string(s), acp.UpdateAgentMessageText)
}

// think streams a thought.
type think string

func (s think) play(ctx context.Context, t *turn) error {
	return t.stream(ctx, string(s), acp.UpdateAgentThoughtText)
}

// linger keeps an agent at work for long enough to be watched.
type linger time.Duration

func (l linger) play(ctx context.Context, t *turn) error { return t.pause(ctx, time.Duration(l)) }

// plan shows a to-do list whose first few entries are done.
type plan struct {
	entries []string
	done    int
}

func (p plan) play(ctx context.Context, t *turn) error {
	entries := make([]acp.PlanEntry, len(p.entries))
	for i, text := range p.entries {
		status := acp.PlanEntryStatusPending
		if i < p.done {
			status = acp.PlanEntryStatusCompleted
		} else if i == p.done {
			status = acp.PlanEntryStatusInProgress
		}
		entries[i] = acp.PlanEntry{Content: text, Status: status, Priority: acp.PlanEntryPriorityMedium}
	}
	return t.send(ctx, acp.UpdatePlan(entries...))
}

// read reads the file at this path.
type read string

func (r read) play(ctx context.Context, t *turn) error {
	path := string(r)
	return t.use(ctx, call{kind: acp.ToolKindRead, title: "Read " + path, paths: []string{path}, perform: func() (string, error) {
		text, err := t.root.ReadFile(path)
		return string(text), err
	}})
}

// search looks for this text in every file that is not hidden.
type search string

func (s search) play(ctx context.Context, t *turn) error {
	return t.use(ctx, call{
		kind:    acp.ToolKindSearch,
		title:   fmt.Sprintf("Search for %q", string(s)),
		input:   map[string]string{"text": string(s)},
		perform: func() (string, error) { return s.matches(t.root.FS()) },
	})
}

func (s search) matches(files fs.FS) (string, error) {
	var found strings.Builder
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if hidden || !entry.Type().IsRegular() {
			return nil
		}
		text, err := fs.ReadFile(files, path)
		for i, line := range strings.Split(string(text), "\n") {
			if strings.Contains(line, string(s)) {
				fmt.Fprintf(&found, "%s:%d: %s\n", path, i+1, strings.TrimSpace(line))
			}
		}
		return err
	})
	if err == nil && found.Len() == 0 {
		return "No matches", nil
	}
	return found.String(), err
}
