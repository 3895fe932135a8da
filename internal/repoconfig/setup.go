// Package repoconfig reads what a repository says about working in it, in Spinney's format and
// in other tools'. It only reads: nothing here runs a command.
package repoconfig

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/jsonc"
)

// Recipe is the commands that get a new worktree ready, or that tidy up before one is removed.
type Recipe struct {
	Purpose  api.CommandPurpose
	Source   string // the file's full path
	Commands []string
	// Script is set if the recipe is a script. Commands then holds only its name.
	Script *Script
	// Warnings are about files that were found and could not be used.
	Warnings []string
}

// Script is a file of the repository that a command runs, as it was when read.
type Script struct {
	Path string // relative to the project's folder
	// Text is empty for a program, and for a file that is absent or too long.
	Text string

	// The rest is set for a hook's or an MCP server's. File is its full path in the checkout, and Sum identifies its bytes.
	File, Sum string
	// Span is where the command names it: bytes of a line, or the index of a word. It is zero if another script names it.
	Span Span
	// Direct is set if the command runs it with no interpreter, so that it needs its execute bit.
	Direct bool
}

// Span is a half-open range.
type Span struct{ Start, End int }

// Digest identifies all that would run, and when. Layout, comments and the file's place do not count.
func (r Recipe) Digest() string {
	text := fmt.Sprintf("%s %q", r.Purpose, r.Commands)
	if r.Script != nil {
		text += fmt.Sprintf(" script %q", r.Script.Text)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

// List is the recipe as the user is shown it.
func (r Recipe) List() api.CommandList {
	list := api.CommandList{Purpose: r.Purpose, Source: r.Source, Commands: r.Commands}
	if r.Script != nil {
		list.Script = r.Script.Text
	}
	return list
}

// Find reads a project's commands for a purpose and an operating system. Each file is taken from the first of dirs
// that has it, and the first file with something to run wins. A broken one is an error that gives its line.
func Find(purpose api.CommandPurpose, dirs []string, goos string) (Recipe, error) {
	if purpose == api.PurposeSetup && InPod() {
		return findIn(append([]format{installFormat}, formats[purpose]...), purpose, dirs, goos)
	}
	return findIn(formats[purpose], purpose, dirs, goos)
}

func findIn(files []format, purpose api.CommandPurpose, dirs []string, goos string) (Recipe, error) {
	recipe := Recipe{Purpose: purpose}
	for _, format := range files {
		path, doc, err := firstOf(dirs, format.name, readDocument)
		if path == "" {
			continue
		}
		if err == nil {
			err = format.read(&reading{recipe: &recipe, doc: doc, path: path, dirs: dirs, goos: goos})
		}
		if err != nil {
			return Recipe{Purpose: purpose, Source: path}, broken(path, err)
		}
		if recipe.Commands = slices.DeleteFunc(recipe.Commands, doesNothing); len(recipe.Commands) > 0 {
			recipe.Source = path
			break
		}
	}
	return recipe, nil
}

// Includes returns the patterns of the first .worktreeinclude in dirs, or nothing.
func Includes(dirs []string) ([]byte, error) {
	path, patterns, err := firstOf(dirs, ".worktreeinclude", jsonc.ReadText)
	if err != nil {
		return nil, broken(path, err)
	}
	return patterns, nil
}

func broken(path string, cause error) error {
	return api.Errorf(api.CodeSetupFailed, "%s: %v. Correct the file.", path, cause)
}

// firstOf reads name from the first folder that has it. The path is empty if none does.
func firstOf[T any](dirs []string, name string, read func(string) (T, error)) (path string, content T, err error) {
	for _, dir := range dirs {
		path = filepath.Join(dir, filepath.FromSlash(name))
		content, err = read(path)
		// A command that is tried as a path can be too long, or lead through a file.
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && !errors.Is(err, syscall.ENAMETOOLONG) {
			return path, content, err
		}
	}
	return "", content, nil
}

func doesNothing(command string) bool {
	for line := range strings.Lines(command) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			return false
		}
	}
	return true
}
