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

// Setup is the commands that get a new worktree ready.
type Setup struct {
	Source   string // the file's full path
	Commands []string
	// Script is set if the setup is a script. Commands then holds only its name.
	Script *Script
	// Warnings are about files that were found and could not be used.
	Warnings []string
}

// Script is a setup script as it was when read.
type Script struct {
	Path string // relative to the project's folder
	Text string
}

// Digest identifies all that would run. Layout, comments and the file's place do not count.
func (s Setup) Digest() string {
	text := fmt.Sprintf("setup %q", s.Commands)
	if s.Script != nil {
		text += fmt.Sprintf(" script %q", s.Script.Text)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

// FindSetup reads a project's setup for an operating system. Each file is taken from the first of dirs
// that has it, and the first file with something to run wins. A broken one is an error that gives its line.
func FindSetup(dirs []string, goos string) (setup Setup, err error) {
	for _, format := range formats {
		path, doc, err := firstOf(dirs, format.name, jsonc.Read)
		if path == "" {
			continue
		}
		if err == nil {
			err = format.read(&reading{setup: &setup, doc: doc, path: path, dirs: dirs, goos: goos})
		}
		if err != nil {
			return Setup{Source: path}, Broken(path, err)
		}
		if setup.Commands = slices.DeleteFunc(setup.Commands, doesNothing); len(setup.Commands) > 0 {
			setup.Source = path
			break
		}
	}
	return setup, nil
}

// Includes returns the patterns of the first .worktreeinclude in dirs, or nothing.
func Includes(dirs []string) ([]byte, error) {
	path, patterns, err := firstOf(dirs, ".worktreeinclude", jsonc.ReadText)
	if err != nil {
		return nil, Broken(path, err)
	}
	return patterns, nil
}

// Broken describes a file that cannot be used.
func Broken(path string, cause error) error {
	return api.Errorf(api.CodeSetupFailed, "%s: %v. Correct the file, then retry.", path, cause)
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
