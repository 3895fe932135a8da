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
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/sandbox"
)

const (
	// Each report is logged, so they are spaced out.
	reportInterval = 400 * time.Millisecond
	// outputGrace is for the last of the output, whose end a background process may hold open.
	outputGrace = 300 * time.Millisecond
)

// Progress is how far a run has come.
type Progress struct {
	Step int // from 1; 0 before the first
	// Output is the end of what it has printed, and OutputBytes the size of the whole.
	Output      string
	OutputBytes int
}

// Runner runs plans.
type Runner struct {
	Tracker *proc.Tracker
	// Log, if set, takes the whole output. The runner closes it.
	Log io.WriteCloser
	// Report, if set, is told of progress.
	Report func(Progress)
	// Sandbox, if set, confines the commands.
	Sandbox *sandbox.Policy
}

// Run runs the steps of one of a plan's recipes until one fails. After a success, whatever they left in the
// background, such as a database, lives until end is called. Otherwise it is ended at once.
func (r Runner) Run(ctx context.Context, plan Plan, recipe repoconfig.Recipe) (last Progress, end func(), err error) {
	output := &output{log: r.Log}
	dir, err := os.MkdirTemp("", "spinney-setup-")
	if err != nil {
		return last, nil, errors.Join(err, output.Close())
	}
	defer func() { _ = os.RemoveAll(dir) }()
	args, cleanUp, err := prepare(plan.Dir, recipe, dir)
	defer cleanUp()
	if err != nil {
		return last, nil, errors.Join(err, output.Close())
	}

	env := slices.Concat(slices.DeleteFunc(git.CleanEnvironment(proc.WithoutTokens(os.Environ())), withheld), plan.variables())
	command, err := r.Sandbox.Wrap(proc.Command{Args: args, Dir: plan.Dir, Env: env, Stderr: output})
	if err != nil {
		return last, nil, errors.Join(err, output.Close())
	}
	process, err := r.Tracker.Start(command)
	if err != nil {
		return last, nil, errors.Join(api.Errorf(api.CodeSetupFailed, "The shell for the worktree's %s could not start: %v.", recipe.Purpose, err), output.Close())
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
		_ = output.Close()
	}
	progress := func() Progress {
		step, _ := os.ReadFile(filepath.Join(dir, progressFile))
		number, _ := strconv.Atoi(strings.TrimSpace(string(step)))
		last.Step = min(max(number, last.Step), len(recipe.Commands)) // the file is empty while being rewritten
		last.Output, last.OutputBytes = output.end()
		return last
	}

	if err = r.watch(ctx, process, progress); err == nil {
		select {
		case <-drained:
		case <-time.After(outputGrace):
		}
		err = failure(recipe, progress(), process.Status())
	}
	if err != nil {
		end()
		return progress(), nil, err
	}
	return last, end, nil
}

// TearDown runs a plan's teardown within a time limit, and leaves nothing of it running.
func (r Runner) TearDown(ctx context.Context, plan Plan, limit time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	last, end, err := r.Run(limited, plan, plan.Teardown)
	if err == nil {
		end()
	} else if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		return api.Errorf(api.CodeSetupFailed, "The worktree's teardown was ended at its limit of %s, in this step: %s",
			limit, api.Clip(plan.Teardown.Commands[max(last.Step, 1)-1], 500))
	}
	return err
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
			if now := progress(); now != reported && r.Report != nil {
				reported = now
				r.Report(now)
			}
		}
	}
}

func failure(recipe repoconfig.Recipe, at Progress, status *os.ProcessState) error {
	if status.Success() {
		return nil
	}
	step := max(at.Step, 1)
	failed := api.Errorf(api.CodeSetupFailed, "Step %d of %d of the worktree's %s failed (%s): %s",
		step, len(recipe.Commands), recipe.Purpose, status, api.Clip(recipe.Commands[step-1], 500))
	failed.Output = strings.TrimSpace(at.Output)
	return failed
}

// prepare writes the driver into dir, and returns the command that starts it.
func prepare(project string, recipe repoconfig.Recipe, dir string) (args []string, cleanUp func(), err error) {
	commands, cleanUp := recipe.Commands, func() {}
	if recipe.Script != nil {
		var script string
		if script, cleanUp, err = placeScript(project, *recipe.Script); err != nil {
			return nil, cleanUp, fmt.Errorf("cannot write a copy of %s into the worktree: %w", recipe.Script.Path, err)
		}
		commands = []string{scriptCommand(runtime.GOOS, script, recipe.Script.Text)}
	}
	shell := newDriver(runtime.GOOS, dir, commands, recipe.Commands)
	for name, text := range shell.files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return shell.args, cleanUp, err
}

// placeScript writes the approved text beside where the script belongs, because scripts find things from their own path.
// Its name is always the same, so the run after a crash replaces and removes what that left.
func placeScript(project string, script repoconfig.Script) (full string, remove func(), err error) {
	folder := path.Dir(script.Path)
	if !filepath.IsLocal(folder) {
		folder = "."
	}
	name := path.Join(folder, ".spinney-"+path.Base(script.Path))
	root, err := os.OpenRoot(project)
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
		err = root.WriteFile(name, []byte(script.Text), 0o700)
	}
	return filepath.Join(project, name), remove, err
}
