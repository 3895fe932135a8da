package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/proc"
)

const (
	// Each report is logged, so they are spaced out.
	reportInterval = 400 * time.Millisecond
	// outputGrace is for the last of the output, whose end a background process may hold open.
	outputGrace = 300 * time.Millisecond
	maxLogBytes = 32 << 20
)

// Progress is how far a run has come.
type Progress struct {
	Step   int // from 1; 0 before the first
	Output string
}

// Runner runs plans.
type Runner struct {
	Tracker *proc.Tracker
	// Log takes the whole output. The runner closes it.
	Log    io.WriteCloser
	Report func(Progress)
}

// Run runs a plan's steps until one fails. After a success, whatever they left in the
// background, such as a database, lives until end is called. Otherwise it is ended at once.
func (r Runner) Run(ctx context.Context, plan Plan) (last Progress, end func(), err error) {
	dir, err := os.MkdirTemp("", "spinney-setup-")
	if err != nil {
		return last, nil, errors.Join(err, r.Log.Close())
	}
	defer func() { _ = os.RemoveAll(dir) }()
	args, cleanUp, err := prepare(plan, dir)
	defer cleanUp()
	if err != nil {
		return last, nil, errors.Join(err, r.Log.Close())
	}

	output := &output{log: r.Log}
	env := slices.Concat(git.CleanEnvironment(os.Environ()), plan.variables())
	process, err := r.Tracker.Start(proc.Command{Args: args, Dir: plan.Dir, Env: env, Stderr: output})
	if err != nil {
		return last, nil, errors.Join(api.Errorf(api.CodeSetupFailed, "The shell for the worktree's setup could not start: %v.", err), r.Log.Close())
	}
	_ = process.Stdin.Close()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(output, process.Stdout)
	}()
	end = func() {
		process.Kill()
		_ = process.Stdout.Close()
		<-drained
		_ = r.Log.Close()
	}
	progress := func() Progress {
		step, _ := os.ReadFile(filepath.Join(dir, progressFile))
		number, _ := strconv.Atoi(strings.TrimSpace(string(step)))
		last = Progress{Step: max(number, last.Step), Output: output.tail.String()} // it is empty while being rewritten
		return last
	}

	if err = r.watch(ctx, process, progress); err == nil {
		select {
		case <-drained:
		case <-time.After(outputGrace):
		}
		err = failure(plan, progress(), process.Status())
	}
	if err != nil {
		end()
		return progress(), nil, err
	}
	return last, end, nil
}

func (r Runner) watch(ctx context.Context, process *proc.Process, progress func() Progress) error {
	ticker := time.NewTicker(reportInterval)
	defer ticker.Stop()
	var reported Progress
	for {
		select {
		case <-process.Exited():
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
			if now := progress(); now != reported {
				reported = now
				r.Report(now)
			}
		}
	}
}

func failure(plan Plan, at Progress, status *os.ProcessState) error {
	if status.Success() {
		return nil
	}
	step := max(at.Step, 1)
	failed := api.Errorf(api.CodeSetupFailed, "Step %d of %d of the worktree's setup failed (%s): %s",
		step, len(plan.Commands), status, api.Clip(plan.Commands[step-1], 500))
	failed.Output = at.Output
	return failed
}

// prepare writes the driver into dir, and returns the command that starts it.
func prepare(plan Plan, dir string) (args []string, cleanUp func(), err error) {
	commands, cleanUp := plan.Commands, func() {}
	if plan.Script != nil {
		var script string
		if script, cleanUp, err = placeScript(plan); err != nil {
			return nil, cleanUp, fmt.Errorf("cannot write a copy of %s into the worktree: %w", plan.Script.Path, err)
		}
		commands = []string{scriptCommand(runtime.GOOS, script, plan.Script.Text)}
	}
	shell := newDriver(runtime.GOOS, dir, commands, plan.Commands)
	for name, text := range shell.files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return shell.args, cleanUp, err
}

// placeScript writes the approved text beside where the script belongs, because scripts find things from their own path.
// Its name is always the same, so the run after a crash replaces and removes what that left.
func placeScript(plan Plan) (full string, remove func(), err error) {
	folder := path.Dir(plan.Script.Path)
	if !filepath.IsLocal(folder) {
		folder = "."
	}
	name := path.Join(folder, ".spinney-"+path.Base(plan.Script.Path))
	root, err := os.OpenRoot(plan.Dir)
	if err != nil {
		return "", func() {}, err
	}
	_, absent := root.Lstat(folder)
	remove = func() {
		if _ = root.Remove(name); absent != nil {
			_ = root.Remove(folder) // only if it is empty
		}
		_ = root.Close()
	}
	_ = root.Remove(name)
	if err = root.MkdirAll(folder, 0o777); err == nil {
		err = root.WriteFile(name, []byte(plan.Script.Text), 0o700)
	}
	return filepath.Join(plan.Dir, name), remove, err
}
