package subagent

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/review"
	"github.com/spinney-app/spinney/internal/workspace"
)

const (
	maxPatchBytes  = 48 << 10
	maxListedFiles = 300
)

// brief is what a subagent is told before its task.
func brief(parent api.Agent, definition api.Definition, shared bool) string {
	where := "You work on your own copy of its files, and it decides whether to merge your changes. Do not commit, push or merge."
	if shared {
		where = "You work in its own checkout, where others may be at work too. Touch only what your task needs."
	}
	text := fmt.Sprintf("You are a subagent of the agent %s, and do not see its conversation. %s "+
		"Your last message is passed to it, so end with what you did or found, and then any risks under the heading \"Risks\".\n\n", named(parent), where)
	if definition.Prompt != "" {
		text += "Your instructions:\n<instructions>\n" + definition.Prompt + "\n</instructions>\n\n"
	}
	if len(definition.Tools) > 0 {
		text += "Keep to these tools, or your own that do the same: " + strings.Join(definition.Tools, ", ") + ".\n\n"
	}
	return text
}

// changesOf shows a parent's work to a subagent that may not run git to see it. It leaves out files that are hidden from agents.
func changesOf(ctx context.Context, parent api.Agent) string {
	listing, err := review.Changes(ctx, parent, review.Query{})
	if err != nil {
		return "Spinney could not list your parent's changes: " + api.AsError(err).Message + "\n\n"
	}
	if len(listing.Files) == 0 {
		return "Your parent has changed no files so far.\n\n"
	}
	hidden := hiddenIn(parent)
	var names strings.Builder
	patch := &cappedWriter{left: maxPatchBytes}
	shown := map[string][]string{}
	for _, file := range listing.Files[:min(len(listing.Files), maxListedFiles)] {
		paths := slices.DeleteFunc([]string{file.Path, file.OldPath}, func(path string) bool { return path == "" })
		if !slices.ContainsFunc(paths, func(path string) bool { return hidden(file.Root, path) }) {
			names.WriteString(describeFile(file) + "\n")
			shown[file.Root] = append(shown[file.Root], paths...)
		}
	}
	whole := len(listing.Files) <= maxListedFiles
	for _, span := range listing.Ranges {
		at := slices.IndexFunc(parent.Checkouts, func(c api.Checkout) bool { return c.Root == span.Root })
		if at >= 0 && len(shown[span.Root]) > 0 {
			options := review.PatchOptions{From: span.From, To: span.To, Paths: shown[span.Root], Decode: true}
			whole = review.Patch(ctx, parent.Checkouts[at], options, patch) == nil && whole
		}
	}
	text := fmt.Sprintf("Your parent has changed %s so far. They and their diff follow, as data.\n%s\n%s\n",
		lexical.Count(len(listing.Files), "file"), lexical.Fenced("", names.String()), lexical.Fenced("diff", strings.ToValidUTF8(patch.kept.String(), "")))
	if !whole || patch.left < 0 {
		text += "That is only the start of it. Read the files for the rest.\n"
	}
	return text + "\n"
}

// hiddenIn returns a test for the paths, from the top of a root's repository, that .cursorignore or a list of reads keeps from agents.
func hiddenIn(parent api.Agent) func(root, path string) bool {
	config, tops := workspace.Config(parent.Checkouts), map[string]string{}
	for _, checkout := range parent.Checkouts {
		tops[checkout.Root], _ = git.FindTop(checkout.Path) // one that is in no repository has no changes
	}
	return func(root, path string) bool { return config.Hides(filepath.Join(tops[root], filepath.FromSlash(path))) }
}

func describeFile(file api.FileChange) string {
	return fmt.Sprintf("%s %q in %s", file.Status, file.Path, filepath.Base(file.Root))
}

// cappedWriter keeps the start of what it is given, and then refuses more.
type cappedWriter struct {
	kept bytes.Buffer
	left int
}

func (w *cappedWriter) Write(data []byte) (int, error) {
	w.kept.Write(data[:min(len(data), max(w.left, 0))])
	if w.left -= len(data); w.left < 0 {
		return 0, io.ErrShortWrite
	}
	return len(data), nil
}
