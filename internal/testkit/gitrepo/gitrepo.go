// Package gitrepo makes small real git repositories for tests. Importing it hides the user's and the
// system's git settings from the whole test process, so that the code under test does not see them either.
package gitrepo

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func init() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") && name != "GIT_EXEC_PATH" {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
}

// Repo is a checkout that fails its test on any error. Paths are relative to Dir, with slashes.
type Repo struct {
	Dir string

	t   testing.TB
	env []string
}

// New returns a repository on the branch main, with one commit that holds README.md.
func New(t testing.TB) *Repo {
	t.Helper()
	r := Init(t)
	r.Write("README.md", "# Sample\n")
	r.Commit("Start")
	return r
}

// Init returns a repository with no commits. The options go to "git init".
func Init(t testing.TB, options ...string) *Repo {
	t.Helper()
	return InitAt(t, filepath.Join(TempDir(t), "repo"), options...)
}

// InitAt is Init in a chosen folder.
func InitAt(t testing.TB, dir string, options ...string) *Repo {
	t.Helper()
	require.NoError(t, os.MkdirAll(dir, 0o777))
	r := At(t, dir)
	r.Git(append([]string{"init", "--quiet", "--initial-branch=main"}, options...)...)
	r.configure(filepath.Join(dir, ".git"))
	return r
}

// At wraps an existing checkout, such as an agent's worktree.
func At(t testing.TB, dir string) *Repo { return &Repo{Dir: dir, t: t} }

// With returns the same checkout, whose git commands get these NAME=value variables.
func (r *Repo) With(variables ...string) *Repo { return &Repo{Dir: r.Dir, t: r.t, env: variables} }

// TempDir is t.TempDir with links resolved, as Spinney reports paths.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	return dir
}

// configure gives the repository an identity, and hides the ignore and attributes files in the user's home.
func (r *Repo) configure(gitDir string) {
	r.t.Helper()
	file := filepath.Join(gitDir, "config")
	config, err := os.ReadFile(file)
	require.NoError(r.t, err)
	config = append(config, "[user]\n\tname = Test\n\temail = test@example.com\n"+
		"[core]\n\texcludesFile = "+os.DevNull+"\n\tattributesFile = "+os.DevNull+"\n"...)
	require.NoError(r.t, os.WriteFile(file, config, 0o666))
}

// Path returns where a file is on disk.
func (r *Repo) Path(name string) string { return filepath.Join(r.Dir, filepath.FromSlash(name)) }

// Write creates or overwrites a file, and makes its folders.
func (r *Repo) Write(name, content string) {
	r.t.Helper()
	require.NoError(r.t, os.MkdirAll(filepath.Dir(r.Path(name)), 0o777))
	require.NoError(r.t, os.WriteFile(r.Path(name), []byte(content), 0o666))
}

// Read returns a file's content.
func (r *Repo) Read(name string) string {
	r.t.Helper()
	content, err := os.ReadFile(r.Path(name))
	require.NoError(r.t, err)
	return string(content)
}

// Exists reports whether there is a file, folder or link.
func (r *Repo) Exists(name string) bool {
	_, err := os.Lstat(r.Path(name))
	return err == nil
}

// Remove deletes a file or folder.
func (r *Repo) Remove(name string) {
	r.t.Helper()
	require.NoError(r.t, os.RemoveAll(r.Path(name)))
}

// Chmod sets a file's permissions.
func (r *Repo) Chmod(name string, mode os.FileMode) {
	r.t.Helper()
	require.NoError(r.t, os.Chmod(r.Path(name), mode))
}

// Link makes name a symbolic link to target.
func (r *Repo) Link(name, target string) {
	r.t.Helper()
	require.NoError(r.t, os.MkdirAll(filepath.Dir(r.Path(name)), 0o777))
	require.NoError(r.t, os.Symlink(target, r.Path(name)))
}

// Hook installs a shell script as one of the repository's hooks.
func (r *Repo) Hook(name, script string) {
	r.t.Helper()
	hooks := filepath.Join(r.Git("rev-parse", "--path-format=absolute", "--git-common-dir"), "hooks")
	require.NoError(r.t, os.MkdirAll(hooks, 0o777))
	require.NoError(r.t, os.WriteFile(filepath.Join(hooks, name), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
}

// Git runs git and returns its output without the final newline.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	output, err := r.TryGit(args...)
	require.NoError(r.t, err, "git %s: %s", strings.Join(args, " "), output)
	return output
}

// TryGit runs a git command that may fail. On failure the output includes its errors.
func (r *Repo) TryGit(args ...string) (string, error) {
	options := []string{"--no-optional-locks", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "protocol.file.allow=always"}
	var stderr bytes.Buffer
	cmd := exec.Command("git", append(options, args...)...)
	cmd.Dir, cmd.Stderr, cmd.Env = r.Dir, &stderr, append(os.Environ(), r.env...)
	output, err := cmd.Output()
	if err != nil {
		output = append(output, stderr.Bytes()...)
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

// Commit commits everything and returns the commit.
func (r *Repo) Commit(message string) string {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Head()
}

// Head returns the commit that is checked out.
func (r *Repo) Head() string {
	r.t.Helper()
	return r.Git("rev-parse", "HEAD")
}
