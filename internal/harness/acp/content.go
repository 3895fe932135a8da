package acp

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/lexical"
)

const maxComparedBytes = 16 << 20

// toolInput is what can be told from a call's arguments, whose shape is each tool's own.
type toolInput struct {
	json, command, description, dir string
	paths                           []string
}

func readInput(raw json.RawMessage, dir string) toolInput {
	var args struct {
		Command                 any
		Description, Path       string
		Cwd, Workdir, Directory string
		FilePath                string `json:"file_path"`
		CamelPath               string `json:"filePath"`
	}
	decode(raw, &args)
	input := toolInput{description: args.Description}
	input.dir = otherFolder(cmp.Or(args.Workdir, args.Directory, args.Cwd), dir)
	if len(raw) > len("{}") {
		input.json = shorten(string(raw[:min(len(raw), api.MaxInlineBytes+1)]), api.MaxInlineBytes)
	}
	switch command := args.Command.(type) {
	case string:
		input.command = command
	case []any:
		var words []string
		for _, word := range command {
			text, _ := word.(string)
			words = append(words, text)
		}
		input.command = harness.ShellLine(words...)
	}
	if path := cmp.Or(args.FilePath, args.CamelPath, args.Path); path != "" {
		input.paths = []string{harness.RelativePath(path, dir)}
	}
	return input
}

// otherFolder is where a command runs, or nothing if that is the first checkout.
func otherFolder(folder, dir string) string {
	if folder == "" || filepath.Clean(folder) == dir || filepath.Clean(folder) == "." {
		return ""
	}
	return harness.RelativePath(folder, dir)
}

func readOutput(raw json.RawMessage) (text string, exitCode *int) {
	if json.Unmarshal(raw, &text) == nil {
		return text, nil
	}
	var result struct {
		exit
		Output, Stdout, Stderr string
		Metadata               struct{ Exit *int }
	}
	decode(raw, &result)
	result.Code = cmp.Or(result.Code, result.Metadata.Exit)
	if text = result.Output + result.Stdout + result.Stderr; text == "" && result.Code == nil && len(raw) <= api.MaxInlineBytes {
		text = string(raw)
	}
	return text, result.Code
}

// readContent splits a call's content into its text and one edit for each file.
func readContent(raw json.RawMessage, dir string, running bool) (string, []api.Edit) {
	var items []struct {
		Type, Path, NewText string
		OldText             *string
		Content             block
	}
	decode(raw, &items)
	var texts []string
	var edits []api.Edit
	for _, item := range items {
		switch item.Type {
		case "content":
			texts = append(texts, unfence(item.Content.String()))
		case "diff":
			if running && item.OldText == nil {
				item.OldText = overwritten(lexical.Absolute(dir, item.Path), item.NewText)
			} else if _, err := os.Lstat(lexical.Absolute(dir, item.Path)); running && err != nil && *item.OldText == "" {
				item.OldText = nil // some programs show a new file as an empty one
			}
			edits = addEdit(edits, harness.NewEdit(harness.RelativePath(item.Path, dir), item.OldText, item.NewText))
		}
	}
	room := api.MaxInlineBytes
	for i := range edits {
		if len(edits[i].Hunks) > room {
			edits[i].Hunks = ""
		}
		room -= len(edits[i].Hunks)
	}
	return strings.Join(texts, "\n"), edits
}

// overwritten finds what a write will replace. Harnesses show every whole-file write as a new file.
func overwritten(path, text string) *string {
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() || stat.Size() > maxComparedBytes {
		return nil
	}
	old, err := os.ReadFile(path)
	if err != nil || string(old) == text { // already written
		return nil
	}
	return new(string(old))
}

func addEdit(edits []api.Edit, edit api.Edit) []api.Edit {
	at := slices.IndexFunc(edits, func(e api.Edit) bool { return e.Path == edit.Path })
	if at < 0 {
		return append(edits, edit)
	}
	edits[at].Added += edit.Added
	edits[at].Removed += edit.Removed
	edits[at].Hunks += edit.Hunks
	return edits
}

// unfence takes off the Markdown fence around a whole output, which is shown as plain text.
func unfence(text string) string {
	opening, rest, _ := strings.Cut(text, "\n")
	fence := opening[:len(opening)-len(strings.TrimLeft(opening, "`"))]
	body, closed := strings.CutSuffix(strings.TrimRight(rest, "\n"), "\n"+fence)
	if len(fence) < 3 || !closed || strings.Contains(body, "\n"+fence) {
		return text
	}
	return body
}
