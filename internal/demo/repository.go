// Package demo is a sample repository and a scripted ACP agent that works on it. The agent's words
// are fixed and it calls no model, but its reads, searches, edits and commands are real.
// It changes nothing outside a copy of the sample.
package demo

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/spinney-app/spinney/backend/api"
)

// The sample is kept in archives, where Go's tools do not take it for Spinney's own code.
// A commit's archive starts with its message.
var (
	//go:embed sample/first-commit.txtar
	firstCommit []byte
	//go:embed sample/second-commit.txtar
	secondCommit []byte
	//go:embed sample/checks-commit.txtar
	checksCommit []byte
	//go:embed sample/new-files.txtar
	newFiles []byte
)

// usersEdit is left uncommitted, in a file that a task changes too, so that Apply has something to merge.
var usersEdit = edit("api/routes.go", `"sign in first"`, `"your session has ended: sign in again"`)

// CreateRepository makes the sample project at dir, which must be missing or empty.
// If it fails, it leaves nothing behind.
func CreateRepository(ctx context.Context, dir string) error {
	return createRepository(ctx, dir, firstCommit, secondCommit)
}

// CreateCheckedRepository makes the same project with checks, for showing parallel work.
func CreateCheckedRepository(ctx context.Context, dir string) error {
	return createRepository(ctx, dir, firstCommit, secondCommit, checksCommit)
}

func createRepository(ctx context.Context, dir string, commits ...[]byte) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return api.Errorf(api.CodeRefused, "The demo needs an empty folder, and %s is not one. Move it away and try again.", dir)
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), ".draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := initialise(ctx, draft, filepath.Join(dir, ".git", "hooks")); err != nil {
		return err
	}
	if err := populate(ctx, draft, commits); err != nil {
		return err
	}
	if err := os.Remove(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(draft, dir)
}

// initialise overrides those of the user's settings that could make a commit fail or ask for a passphrase.
func initialise(ctx context.Context, dir, hooks string) error {
	if _, err := git(ctx, dir, "init", "--quiet", "--template=", "--initial-branch=main"); err != nil {
		return err
	}
	for _, setting := range [][2]string{
		{"user.name", "Spinney demo"},
		{"user.email", "demo@example.invalid"},
		{"commit.gpgSign", "false"},
		{"core.autocrlf", "false"},
		{"core.hooksPath", hooks},
		{"core.excludesFile", os.DevNull},
		{"core.attributesFile", os.DevNull},
	} {
		if _, err := git(ctx, dir, "config", setting[0], setting[1]); err != nil {
			return err
		}
	}
	return os.Mkdir(filepath.Join(dir, ".git", "hooks"), 0o755)
}

func populate(ctx context.Context, dir string, commits [][]byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, archive := range commits {
		commit := parse(archive)
		for _, file := range commit.Files {
			if err := writeFile(root, file.Name, string(file.Data)); err != nil {
				return err
			}
		}
		if _, err := git(ctx, dir, "add", "--all"); err != nil {
			return err
		}
		if _, err := git(ctx, dir, "commit", "--quiet", "--message", string(commit.Comment)); err != nil {
			return err
		}
	}
	_, after, err := usersEdit.preview(root)
	if err != nil {
		return err
	}
	return writeFile(root, usersEdit.path, after)
}

// parse reads an archive, whichever line endings Spinney's source was checked out with.
func parse(archive []byte) *txtar.Archive {
	return txtar.Parse(bytes.ReplaceAll(archive, []byte("\r\n"), []byte("\n")))
}

func isSample(root *os.Root) bool {
	module, err := root.ReadFile("go.mod")
	return err == nil && bytes.HasPrefix(module, []byte("module example.com/shop-api\n"))
}

func writeFile(root *os.Root, name, text string) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return root.WriteFile(name, []byte(text), 0o644)
}

// git runs git without the user's configuration, and returns what it printed.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	cmd.Env = append(cmd.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		failure := api.Errorf(api.CodeGitFailed, "The demo could not run git %s: %v. Run spinney doctor to check git.", args[0], err)
		failure.Output = string(output)
		return failure.Output, failure
	}
	return string(output), nil
}
