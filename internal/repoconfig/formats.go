package repoconfig

import (
	"fmt"
	"path"
	"strings"

	"github.com/spinney-app/spinney/internal/jsonc"
)

// formats are the files that can name a setup, in order of precedence.
var formats = []struct {
	name string
	read func(*reading) error
}{
	{".spinney/project.json", (*reading).spinney},
	{".cursor/worktrees.json", (*reading).cursor},
	{"conductor.json", (*reading).conductor},
}

// reading is one file being read into a Setup.
type reading struct {
	setup      *Setup
	doc        *jsonc.Document
	path, goos string
	dirs       []string
}

func (r *reading) spinney() error {
	var file struct {
		Setup any `json:"setup"`
	}
	if err := r.doc.Decode(&file); err != nil {
		return err
	}
	return r.commands(file.Setup, "setup")
}

func (r *reading) conductor() error {
	var file struct {
		Scripts struct {
			Setup any `json:"setup"`
		} `json:"scripts"`
	}
	if err := r.doc.Decode(&file); err != nil {
		return err
	}
	return r.commands(file.Scripts.Setup, "scripts", "setup")
}

func (r *reading) cursor() error {
	var file map[string]any
	if err := r.doc.Decode(&file); err != nil {
		return err
	}
	const general = "setup-worktree"
	key, other := general+"-unix", general+"-windows"
	if r.goos == "windows" {
		key, other = other, key
	}
	if file[key] == nil {
		key = general
	}
	switch value := file[key].(type) {
	case nil:
		if len(file) > 0 && file[other] == nil {
			r.warn("%s has no %q key, so nothing in it was run.", r.path, general)
		}
		return nil
	case string:
		return r.script(strings.TrimSpace(value), key)
	case map[string]any:
		r.warn("%s: %q is an object, not a list of commands or a script's path, so nothing in it was run.", r.path, key)
		return nil
	default:
		return r.commands(value, key)
	}
}

func (r *reading) warn(format string, args ...any) {
	r.setup.Warnings = append(r.setup.Warnings, fmt.Sprintf(format, args...))
}

// commands takes one command or a list of them. One bad entry stops them all, since later ones may depend on it.
func (r *reading) commands(value any, keys ...string) error {
	entries, isList := value.([]any)
	if !isList && value != nil {
		entries = []any{value}
	}
	for i, entry := range entries {
		command, ok := entry.(string)
		if !ok || strings.ContainsRune(command, 0) {
			if isList {
				keys = append(keys, fmt.Sprint(i))
			}
			return r.doc.ErrorAt(keys, "a setup command must be text in double quotes")
		}
		r.setup.Commands = append(r.setup.Commands, command)
	}
	return nil
}

// script follows Cursor, for which a string is a path from .cursor/. Files in the wild also count from the root, or give a command.
func (r *reading) script(name, key string) error {
	if name == "" || strings.ContainsRune(name, 0) {
		return r.commands(name, key)
	}
	for _, relative := range []string{path.Join(".cursor", name), path.Clean(name)} {
		found, text, err := firstOf(r.dirs, relative, jsonc.ReadText)
		if err != nil {
			return fmt.Errorf("its script %s: %w", found, err)
		}
		if found != "" {
			r.setup.Commands, r.setup.Script = []string{relative}, &Script{Path: relative, Text: string(text)}
			return nil
		}
	}
	if strings.ContainsAny(name, " \t") {
		return r.commands(name, key)
	}
	return r.doc.ErrorAt([]string{key}, fmt.Sprintf("there is no script %q in .cursor or beside it; to run a command, put it in a list", name))
}
