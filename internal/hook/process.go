package hook

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

const (
	maxOutputBytes = 1 << 20
	// outputGrace is the wait for the last output of a hook that has left a job in the background.
	outputGrace = 250 * time.Millisecond
	// maxLingering bounds how many hooks' background jobs are kept running.
	maxLingering = 16
)

// errNotApproved means that the approved text cannot be run, because the checkout has changed.
var errNotApproved = errors.New("has changed since you approved it")

// exit is how a hook's process ended.
type exit struct {
	code           int
	stdout, stderr string
}

// execute fails if the hook could not start, was ended by a signal, or ran out of time.
func (r *Runner) execute(ctx context.Context, h repoconfig.Hook, input []byte, limit time.Duration) (exit, error) {
	command, tidy, err := r.command(h)
	defer tidy()
	if err != nil {
		return exit{}, err
	}
	stdout, stderr := &capture{}, &capture{}
	command.Stderr = stderr
	process, err := r.opts.Tracker.Start(command)
	if err != nil {
		return exit{}, fmt.Errorf("it could not start: %w", err)
	}
	var pipes sync.WaitGroup
	drained := make(chan struct{})
	pipes.Go(func() { // it may never read this
		_, _ = process.Stdin.Write(input)
		_ = process.Stdin.Close()
	})
	pipes.Go(func() {
		_, _ = io.Copy(stdout, process.Stdout)
		close(drained)
	})
	end := func() {
		process.Kill()
		_ = process.Stdout.Close()
		pipes.Wait()
	}
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-process.Exited():
	case <-timer.C:
		end()
		return exit{}, fmt.Errorf("it did not finish within %s, and was ended", limit)
	case <-ctx.Done():
		end()
		return exit{}, ctx.Err()
	}
	if process.Lingers() { // its job may hold the output open, so there is no end to wait for
		time.Sleep(outputGrace)
		defer r.linger(end)
	} else {
		process.Kill()
		select {
		case <-drained:
		case <-timer.C:
		}
		end()
	}
	status := process.Status()
	if status.ExitCode() < 0 {
		return exit{}, fmt.Errorf("it died (%s)", status)
	}
	if stdout.overflowed() {
		return exit{}, errors.New("it printed more than the limit of 1 MiB")
	}
	return exit{code: status.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}, nil
}

// linger lets a hook's background job, such as a sound or an upload, run until the agent is stopped or its session ends.
func (r *Runner) linger(end func()) {
	r.mu.Lock()
	r.lingering = append(r.lingering, end)
	keep := maxLingering
	if r.closed {
		keep = 0
	}
	r.mu.Unlock()
	r.endLingering(keep)
}

// endLingering ends all but the latest jobs.
func (r *Runner) endLingering(keep int) {
	r.mu.Lock()
	at := max(0, len(r.lingering)-keep)
	due := r.lingering[:at]
	r.lingering = r.lingering[at:]
	r.mu.Unlock()
	for _, end := range due {
		end()
	}
}

// inBackground runs a hook that nobody waits for.
func (r *Runner) inBackground(run func(context.Context)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	r.unawaited[done] = cancel
	go func() {
		defer close(done)
		defer cancel()
		run(ctx)
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.unawaited, done)
	}()
}

// endJobs ends the hooks that nobody waits for, and what any hook has left running.
func (r *Runner) endJobs() {
	r.mu.Lock()
	running := maps.Clone(r.unawaited)
	r.mu.Unlock()
	for _, cancel := range running {
		cancel()
	}
	for done := range running {
		<-done
	}
	r.endLingering(0)
}

// project is the checkout that a hook is for.
func (r *Runner) project(h repoconfig.Hook) string {
	if h.From.Personal() {
		return r.opts.Dirs[0]
	}
	return h.From.Dir
}

// command prepares the approved text to run. Call tidy afterwards, even on an error.
func (r *Runner) command(h repoconfig.Hook) (command proc.Command, tidy func(), err error) {
	project := r.project(h)
	line, words := h.Command, h.Words(project)
	var copies []string
	tidy = func() { removeCopies(project, copies) }
	scripts := slices.Clone(h.Scripts)
	slices.SortStableFunc(scripts, func(a, b repoconfig.Script) int { return b.Span.Start - a.Span.Start })
	for _, script := range scripts { // from the end, so that each span is still true
		if !script.Changed() && !lacksExecuteBit(script) {
			continue
		}
		if script.Text == "" || script.Span == (repoconfig.Span{}) {
			return command, tidy, fmt.Errorf("%s %w", script.Path, errNotApproved)
		}
		made, err := placeCopy(project, script)
		if copies = append(copies, made...); err != nil {
			return command, tidy, fmt.Errorf("%s %w, and the approved copy cannot be written (%w)", script.Path, errNotApproved, err)
		}
		if copied := filepath.Join(project, made[len(made)-1]); h.Direct {
			words[script.Span.Start] = copied
		} else {
			line = line[:script.Span.Start] + "'" + strings.ReplaceAll(copied, "'", `'\''`) + "'" + line[script.Span.End:]
		}
	}
	command = proc.Command{Args: words, Dir: h.Dir, Env: r.environment(h, project)}
	if !h.Direct {
		command.Args = shellFor(line)
	}
	if command.Dir == "" {
		command.Dir = project
	}
	if h.From.Personal() {
		return command, tidy, nil
	}
	r.mu.Lock()
	policy := r.sandbox
	r.mu.Unlock()
	command, err = policy.Wrap(command)
	return command, tidy, err
}

// lacksExecuteBit notices a script that chmod has switched off, or that was committed without the bit.
func lacksExecuteBit(script repoconfig.Script) bool {
	info, err := os.Stat(script.File)
	return script.Direct && runtime.GOOS != "windows" && err == nil && info.Mode()&0o100 == 0
}

// shellFor prefers bash, for which most hooks are written, on Windows too.
func shellFor(line string) []string {
	if bash, err := exec.LookPath("bash"); err == nil {
		return []string{bash, "-c", line}
	} else if runtime.GOOS == "windows" {
		return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", line}
	}
	return []string{"/bin/sh", "-c", line}
}

// placeCopy writes the approved text beside where the script belongs, because scripts find things from their own path.
// It returns what it made, with the copy last.
func placeCopy(project string, script repoconfig.Script) (made []string, err error) {
	root, err := os.OpenRoot(project)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	name := filepath.FromSlash(script.Path)
	folder := ""
	for part := range strings.SplitSeq(filepath.Dir(name), string(filepath.Separator)) {
		if folder = filepath.Join(folder, part); root.Mkdir(folder, 0o777) == nil {
			made = append(made, folder)
		}
	}
	name = filepath.Join(folder, ".spinney-"+rand.Text()[:8]+"-"+filepath.Base(name))
	// A child that is forked while the file is open would keep it from being executed.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return append(made, name), root.WriteFile(name, []byte(script.Text), 0o700)
}

func removeCopies(project string, made []string) {
	if len(made) == 0 {
		return
	}
	if root, err := os.OpenRoot(project); err == nil {
		for _, name := range slices.Backward(made) {
			_ = root.Remove(name) // a folder goes only if it is empty
		}
		_ = root.Close()
	}
}

func (r *Runner) environment(h repoconfig.Hook, project string) []string {
	approved := h.Command + " " + strings.Join(h.Args, " ")
	for _, script := range h.Scripts {
		approved += " " + script.Text
	}
	named := slices.DeleteFunc(slices.Clone(r.opts.Keys), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !strings.Contains(approved, name)
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, variable := range r.sessionEnv {
		if variable.personal || !h.From.Personal() {
			named = append(named, variable.text)
		}
	}
	return slices.Concat(r.opts.Env, named, []string{"CURSOR_PROJECT_DIR=" + project, "CLAUDE_PROJECT_DIR=" + project, "SPINNEY_VERSION=" + api.Version})
}

// capture keeps the start of some output.
type capture struct {
	mu   sync.Mutex
	kept []byte
}

func (c *capture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.kept = append(c.kept, data[:min(len(data), maxOutputBytes+1-len(c.kept))]...)
	return len(data), nil
}

func (c *capture) overflowed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.kept) > maxOutputBytes
}

func (c *capture) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.TrimSpace(strings.TrimPrefix(strings.ToValidUTF8(string(c.kept), ""), "\ufeff"))
}
