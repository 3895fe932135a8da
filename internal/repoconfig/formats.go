package repoconfig

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/jsonc"
)

type format struct {
	name string
	read func(*reading) error
}

const spinneyFile = ".spinney/project.json"

// formats are the files that can name commands, in order of precedence.
var formats = map[api.CommandPurpose][]format{
	api.PurposeSetup: {
		{spinneyFile, commandsAt("setup")},
		{".cursor/worktrees.json", (*reading).cursor},
		{conductorLocalFile, commandsAt("scripts", "setup")},
		{conductorFile, commandsAt("scripts", "setup")},
		{conductorOldFile, commandsAt("scripts", "setup")},
	},
	api.PurposeTeardown: {
		{spinneyFile, commandsAt("teardown")},
		{conductorLocalFile, commandsAt("scripts", "archive")},
		{conductorFile, commandsAt("scripts", "archive")},
		{conductorOldFile, commandsAt("scripts", "archive")},
	},
}

// reading is one file being read into a Recipe.
type reading struct {
	recipe     *Recipe
	doc        document
	path, goos string
	dirs       []string
}

// commandsAt reads the commands that a path of keys leads to.
func commandsAt(keys ...string) func(*reading) error {
	return func(r *reading) error {
		var value any
		if err := r.doc.Decode(&value); err != nil {
			return err
		}
		for i, key := range keys {
			object, ok := value.(map[string]any)
			if !ok && value != nil {
				return r.doc.ErrorAt(keys[:i], fmt.Sprintf("%q needs an object in { } around it here", key))
			}
			value = object[key]
		}
		return r.commands(value, keys...)
	}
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
		if _, known := file[general]; len(file) > 0 && !known && file[other] == nil {
			r.warn("%s has no %q key, so nothing in it was run.", r.path, general)
		}
		return nil
	case string:
		return r.script(value, key)
	case map[string]any:
		r.warn("%s: %q is an object, not a list of commands or a script's path, so nothing in it was run.", r.path, key)
		return nil
	default:
		return r.commands(value, key)
	}
}

func (r *reading) warn(format string, args ...any) {
	r.recipe.Warnings = append(r.recipe.Warnings, fmt.Sprintf(format, args...))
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
				keys = append(slices.Clone(keys), fmt.Sprint(i))
			}
			return r.doc.ErrorAt(keys, "a command must be text in double quotes")
		}
		r.recipe.Commands = append(r.recipe.Commands, command)
	}
	return nil
}

// script follows Cursor, for which a string is a path from .cursor/. Files in the wild also count from the root, or give a command.
func (r *reading) script(name, key string) error {
	name = strings.TrimSpace(name)
	if name == "" || strings.ContainsRune(name, 0) {
		return r.commands(name, key)
	}
	slashed := name
	if r.goos == "windows" {
		slashed = strings.ReplaceAll(name, `\`, "/")
	}
	for _, relative := range []string{path.Join(".cursor", slashed), path.Clean(slashed)} {
		found, text, err := firstOf(r.dirs, relative, jsonc.ReadText)
		if err != nil {
			return fmt.Errorf("its script %s: %w", found, err)
		}
		if found != "" {
			r.recipe.Commands, r.recipe.Script = []string{relative}, &Script{Path: relative, Text: string(text)}
			return nil
		}
	}
	if strings.ContainsAny(name, " \t") {
		return r.commands(name, key)
	}
	return r.doc.ErrorAt([]string{key}, fmt.Sprintf("there is no script %q in .cursor or beside it; to run a command, put it in a list", name))
}
