package check

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/sandbox"
	"github.com/spinney-app/spinney/internal/setup"
)

// outputGrace is for the last of the output, whose end a process that could not be traced may hold open.
const outputGrace = 2 * time.Second

// batch is the checks of one set of folders. They run one after another, since they share build outputs and ports.
type batch struct {
	agentID   string
	checkouts []api.Checkout
	trees     []string
	// readable are folders that the checks see beside the checkouts.
	readable []string
	// checks has one entry for each of defined, and takes the results.
	defined []definition
	checks  []api.Check
	// report is called as each check starts.
	report func() error
}

func (r *Runner) runQueued(ctx context.Context, b batch) error {
	policy, err := r.sandboxFor(ctx, b)
	if err != nil {
		return err
	}
	defer r.pruneLogs(b.agentID, func(newer int, _ time.Time) bool { return newer >= maxLogsPerAgent })
	for i, d := range b.defined {
		check := &b.checks[i]
		if check.State != api.CheckQueued {
			continue
		}
		command, err := commandFor(d, b.checkouts)
		if err == nil {
			command, err = policy.Wrap(command)
		}
		if err != nil {
			return err
		}
		log, err := r.createLog(b.agentID, check.ID)
		if err != nil {
			return err
		}
		check.State, check.StartedAt = api.CheckRunning, new(time.Now().UTC())
		tie(check, b.checkouts, b.trees)
		if err = b.report(); err == nil {
			err = r.execute(ctx, command, r.settings().CheckTimeout(d.TimeoutMinutes), log, check)
		}
		if log.Close(); err != nil {
			return err
		}
	}
	return nil
}

func commandFor(d definition, checkouts []api.Checkout) (proc.Command, error) {
	i := slices.IndexFunc(checkouts, func(c api.Checkout) bool { return c.Root == d.root })
	if i < 0 {
		return proc.Command{}, api.Errorf(api.CodeInvalid, "There is no checkout of %s to run the check %q in.", d.root, d.Name)
	}
	up, err := filepath.Rel(d.root, d.dir)
	dir := filepath.Join(checkouts[i].Path, up)
	if _, missing := os.Stat(dir); err != nil || missing != nil {
		return proc.Command{}, api.Errorf(api.CodeNeedsRepair, "The folder %s is missing, so the check %q was not run. Put it back.", dir, d.Name)
	}
	line := d.Command
	if runtime.GOOS != "windows" {
		line = "exec 2>&1; " + line // one pipe keeps the output in order
	}
	// With CI set, test runners run once and do not watch.
	own := []string{"PWD=" + dir, "CI=true", "NO_COLOR=1", "SPINNEY_CHECK=" + d.Name}
	return proc.Command{
		Args: setup.Script{RunScript: repoconfig.RunScript{Command: line}}.Args(), Dir: dir,
		Env: slices.Concat(proc.Inherited(), setup.Variables(checkouts[i]), own),
	}, nil
}

// execute gives a check its result, and leaves nothing of it running.
func (r *Runner) execute(ctx context.Context, command proc.Command, limit time.Duration, log io.Writer, check *api.Check) error {
	command.Stderr = log
	process, err := r.opts.Tracker.Start(command)
	if err != nil {
		return api.Errorf(api.CodeSetupFailed, "The shell for the check %q could not start: %v.", check.Name, err)
	}
	_ = process.Stdin.Close()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(log, process.Stdout)
	}()
	began, timer := time.Now(), time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-process.Exited():
		status := process.Status()
		check.State, check.Passed = api.CheckFailed, status.Success()
		if check.Passed {
			check.State = api.CheckPassed
		}
		if status.Exited() {
			check.ExitCode = new(status.ExitCode())
		} else {
			check.Note = fmt.Sprintf("It was ended (%s).", status)
		}
	case <-timer.C:
		check.State = api.CheckTimedOut
		check.Note = fmt.Sprintf("It was ended at its limit of %s. If it needs longer, raise its timeoutMinutes, or checkTimeoutMinutes in settings.", limit.Round(time.Millisecond))
	case <-ctx.Done():
		err = ctx.Err()
	}
	check.DurationMS = time.Since(began).Milliseconds()
	process.Kill()
	select {
	case <-drained:
	case <-time.After(outputGrace):
	}
	_ = process.Stdout.Close()
	<-drained
	return err
}

// sandboxFor is nil where there is no sandbox.
func (r *Runner) sandboxFor(ctx context.Context, b batch) (*sandbox.Policy, error) {
	policy, err := r.opts.Agents.CommandPolicy(ctx, b.checkouts)
	if policy == nil {
		return nil, err
	}
	policy.Readable = append(policy.Readable, b.readable...)
	return policy, policy.Try(ctx)
}
