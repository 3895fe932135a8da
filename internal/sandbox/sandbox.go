// Package sandbox confines a program and all that it starts: what it may write, and what of Spinney's it may read.
// It limits neither the network nor signals. A command that cannot be confined is never run unconfined.
package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
)

const trialPatience = 30 * time.Second

// Policy says what a confined program may write, and what it may not read.
type Policy struct {
	Kind api.SandboxKind
	// Home is Spinney's. All of it is hidden but the checkouts and what is Readable.
	Home      string
	Readable  []string
	Checkouts []Checkout
	// Writable is more folders to write to. One may start with ~/.
	Writable []string
	// ReadOnly, if set, is asked as each command starts whether the checkouts and their repositories are read-only.
	ReadOnly func() bool
	// Keyring leaves the way to the desktop's keyring open, for a harness that keeps its login there.
	Keyring bool
}

// Checkout is a folder that an agent works in. Its paths have their links resolved.
type Checkout struct {
	Top string
	// GitDir and CommonDir are empty outside a repository.
	GitDir, CommonDir string
	// Main is the top of the user's own checkout, if this is a worktree.
	Main string
}

// Wrap returns the command as it runs under the policy, with the state paths writable too. A nil Policy changes nothing.
func (p *Policy) Wrap(command proc.Command, state ...string) (proc.Command, error) {
	if p == nil {
		return command, nil
	}
	program := command.Args[0]
	if strings.ContainsRune(program, filepath.Separator) && !filepath.IsAbs(program) {
		program = filepath.Join(command.Dir, program)
	}
	program, err := exec.LookPath(program)
	if err != nil {
		return command, api.Errorf(api.CodeHarnessMissing, "%s cannot start (%v). Install it, or correct the command.", command.Args[0], err)
	}
	command.Args = slices.Concat([]string{program}, command.Args[1:])
	command.Env = withoutGitUpkeep(command.Env)
	access := p.layOut(command, state)
	switch p.Kind {
	case api.SandboxBubblewrap:
		command.Args = slices.Concat(bubblewrapArgs(access, command.Dir), command.Args)
	case api.SandboxLandlock:
		command, err = underLandlock(access, command)
	case api.SandboxSeatbelt:
		command.Args = slices.Concat([]string{"/usr/bin/sandbox-exec", "-p", seatbeltProfile(access)}, command.Args)
	default:
		err = fmt.Errorf("%q is not a kind of sandbox", p.Kind)
	}
	if err != nil {
		return command, errCannotStart(p.Kind, err.Error())
	}
	return command, nil
}

// Try starts a command that does nothing, so that a sandbox which fails is not taken for a harness which does.
func (p *Policy) Try(ctx context.Context) error { return p.run(ctx, ":") }

func (p *Policy) run(ctx context.Context, script string, args ...string) error {
	command, err := p.Wrap(proc.Command{Args: append([]string{"/bin/sh", "-c", script, "sh"}, args...), Dir: "/", Env: os.Environ()})
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, trialPatience)
	defer cancel()
	trial := exec.CommandContext(limited, command.Args[0], command.Args[1:]...)
	trial.Dir, trial.Env, trial.WaitDelay = command.Dir, command.Env, time.Second
	output, err := trial.CombinedOutput()
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case len(output) == 0:
		return errCannotStart(p.Kind, err.Error())
	default:
		return errCannotStart(p.Kind, string(output))
	}
}

func errCannotStart(kind api.SandboxKind, cause string) error {
	cause = strings.TrimSpace(cause)
	failure := api.Errorf(api.CodeHarnessFailed,
		`The sandbox (%s) could not start, so nothing was run: %s. Put that right, or set "sandbox" to "off" in settings to run without one.`, kind, api.Clip(cause, 500))
	failure.Output = cause
	return failure
}

// withoutGitUpkeep stops git from packing and pruning by itself, which needs files that are read-only and worktrees that are hidden.
func withoutGitUpkeep(env []string) []string {
	count, _ := strconv.Atoi(lookUp(env, "GIT_CONFIG_COUNT"))
	env = slices.Clone(env)
	for _, setting := range [][2]string{{"gc.auto", "0"}, {"maintenance.auto", "false"}} {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, setting[1]))
		count++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count))
}

// lookUp takes a variable's last value, as starting a process does.
func lookUp(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}
