// Package shell runs the built-in harness's commands. A command has no input and no terminal, its output is bounded
// and holds no key, and nothing that it started outlives it.
package shell

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/internal/harness/builtin/scrub"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/sandbox"
)

// drainGrace bounds the wait for the end of the output, which a spared process may hold open.
const drainGrace = time.Second

// unattended keeps programs from waiting for a person.
var unattended = []string{"GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true", "GIT_PAGER=cat", "PAGER=cat", "GIT_TERMINAL_PROMPT=0", "TERM=dumb", "NO_COLOR=1"}

// Shell says where and how commands run.
type Shell struct {
	Tracker *proc.Tracker
	Sandbox *sandbox.Policy
	Dir     string
	Env     []string
	Keys    scrub.Keys
}

// Program finds the shell: bash, or failing that, the system's own.
func Program() (path string, err error) {
	candidates := []string{"bash", "/bin/bash", "sh", "/bin/sh"}
	if runtime.GOOS == "windows" { // where a bash on the PATH is usually WSL's, which sees other paths
		candidates = []string{"pwsh", "powershell"}
		if git, err := exec.LookPath("git"); err == nil {
			candidates = slices.Insert(candidates, 0, filepath.Join(filepath.Dir(git), "..", "bin", "bash.exe"))
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", errors.New("this machine has no shell")
}

func arguments(line string) ([]string, error) {
	program, err := Program()
	if name := strings.TrimSuffix(filepath.Base(program), ".exe"); name == "pwsh" || name == "powershell" {
		return []string{program, "-NoProfile", "-NonInteractive", "-Command", line}, err
	}
	// One pipe keeps errors in their place. Some programs search a piped stdin instead of the folder.
	return []string{program, "-c", "exec </dev/null 2>&1; " + line}, err
}

// Job is a command that was started.
type Job struct {
	Line string

	output output
	stop   context.CancelFunc
	done   chan struct{}
	code   int
}

// Start runs a line until it ends or is stopped.
func (s Shell) Start(line string) (*Job, error) {
	args, err := arguments(line)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	job := &Job{Line: line, stop: stop, done: make(chan struct{})}
	stdout, stderr := s.Keys.Writer(&job.output), s.Keys.Writer(&job.output)
	command, err := s.Sandbox.Wrap(proc.Command{Args: args, Dir: s.Dir, Env: slices.Concat(s.Env, unattended), Stderr: stderr})
	var process *proc.Process
	if err == nil {
		process, err = s.Tracker.Start(command)
	}
	if err != nil {
		stop()
		return nil, err
	}
	_ = process.Stdin.Close()
	go job.watch(ctx, process, stdout)
	return job, nil
}

func (j *Job) watch(ctx context.Context, process *proc.Process, stdout io.WriteCloser) {
	defer close(j.done)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(stdout, process.Stdout)
		_ = stdout.Close()
	}()
	select {
	case <-process.Exited():
	case <-ctx.Done():
	}
	process.Kill()
	select {
	case <-drained:
	case <-time.After(drainGrace):
	}
	_ = process.Stdout.Close()
	<-drained
	j.code = process.Status().ExitCode()
}

// Stop asks for the command and all that it started to be ended. Done says when they are.
func (j *Job) Stop() { j.stop() }

// Done is closed once the command and all that it started are gone.
func (j *Job) Done() <-chan struct{} { return j.done }

// Ended reports whether it is done, and with which exit code. That is -1 if a signal ended it.
func (j *Job) Ended() (code int, ended bool) {
	select {
	case <-j.done:
		return j.code, true
	default:
		return 0, false
	}
}

// Printed counts the bytes that wait to be taken.
func (j *Job) Printed() int64 { return j.output.size() }

// Peek returns the output that waits to be taken.
func (j *Job) Peek() string { return j.output.read(false) }

// Take returns the output since the last Take.
func (j *Job) Take() string { return j.output.read(true) }
