// Package git is the one place that runs the git program. A command is pinned to its repository, ignores
// variables that would point it elsewhere, never prompts, takes no optional lock, starts no background
// maintenance and, unless it acts for the user, runs no hook and prints the same whatever their settings.
package git

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
)

// Command is one run of git.
type Command struct {
	dir      string
	repo     *Repo
	args     []string
	env      []string
	settings []string
	stdin    io.Reader
	asUser   bool
}

// Command prepares a git command that runs in the repository's top folder.
func (r *Repo) Command(args ...string) *Command {
	c := &Command{dir: r.Top, repo: r, args: args}
	if r.scratch != "" {
		c.env, c.settings = []string{"GIT_OBJECT_DIRECTORY=" + r.scratch}, []string{"core.fsync=none"}
	}
	return c
}

// Env adds NAME=value variables.
func (c *Command) Env(variables ...string) *Command {
	c.env = append(c.env, variables...)
	return c
}

// Stdin sets what git reads.
func (c *Command) Stdin(r io.Reader) *Command {
	c.stdin = r
	return c
}

// StdinRecords feeds git NUL-terminated records, such as paths for "-z --stdin".
func (c *Command) StdinRecords(records []string) *Command {
	var input bytes.Buffer
	for _, record := range records {
		input.WriteString(record)
		input.WriteByte(0)
	}
	return c.Stdin(&input)
}

// AsUser runs git as the user would: with their hooks and language, and with none of Spinney's
// overrides for a hook's own git commands to inherit. Its output is for showing, not parsing.
func (c *Command) AsUser() *Command {
	c.asUser = true
	return c
}

// Run runs the command and discards what it prints.
func (c *Command) Run(ctx context.Context) error { return c.Stream(ctx, io.Discard) }

// Output returns the command's standard output, even when it fails.
func (c *Command) Output(ctx context.Context) ([]byte, error) {
	var stdout bytes.Buffer
	err := c.Stream(ctx, &stdout)
	return stdout.Bytes(), err
}

// Line returns the output without its final newline.
func (c *Command) Line(ctx context.Context) (string, error) {
	output, err := c.Output(ctx)
	return strings.TrimSuffix(string(output), "\n"), err
}

// Records splits the output of a "-z" command.
func (c *Command) Records(ctx context.Context) ([]string, error) {
	output, err := c.Output(ctx)
	if len(output) == 0 {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00"), err
}

// Stream copies the command's standard output to w.
func (c *Command) Stream(ctx context.Context, w io.Writer) error {
	var stderr tail
	return c.describe(ctx, c.run(ctx, w, &stderr), &stderr)
}

// Transcript returns the end of everything that git and its hooks printed.
func (c *Command) Transcript(ctx context.Context) (string, error) {
	var both tail
	err := c.describe(ctx, c.run(ctx, nil, &both), &both)
	return both.String(), err
}

func (c *Command) run(ctx context.Context, stdout, stderr io.Writer) error {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(c.options(), c.args)...)
	cmd.Dir, cmd.Env = c.dir, c.environment()
	cmd.Stdin, cmd.Stderr = c.stdin, stderr
	return runToEnd(ctx, cmd, stdout)
}

func (c *Command) options() []string {
	options := []string{"--no-pager", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	if c.asUser {
		return options
	}
	if c.repo != nil {
		// Naming both means that a checkout which lost its .git is an error, never the repository above it.
		options = append(options, "--git-dir="+c.repo.GitDir, "--work-tree="+c.repo.Top)
	}
	for _, setting := range slices.Concat(overrides, c.settings) {
		options = append(options, "-c", setting)
	}
	return options
}

func (c *Command) environment() []string {
	env := append(CleanEnvironment(proc.WithoutTokens(os.Environ())), "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "GIT_EDITOR=:")
	if !c.asUser {
		env = append(env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1")
	}
	return append(env, c.env...)
}

// describe turns a failure into an API error that still reveals git's exit status.
func (c *Command) describe(ctx context.Context, err error, output *tail) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return &failure{api.Errorf(api.CodeInterrupted, "git %s was cancelled.", c.args[0]), ctx.Err()}
	}
	if errors.Is(err, exec.ErrNotFound) {
		return &failure{errNoGit(), err}
	}
	described := api.Errorf(api.CodeGitFailed, "git %s failed in %s: %s", c.args[0], c.dir, cause(output.String(), err))
	described.Output = output.String()
	return &failure{described, err}
}
