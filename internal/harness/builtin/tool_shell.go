package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness/builtin/shell"
	"github.com/spinney-app/spinney/internal/hook"
)

const (
	defaultTimeout = 2 * time.Minute
	maxTimeout     = time.Hour
	maxJobWait     = 10 * time.Minute
	// startWait is how long a background job is watched, so that one that fails at once says so.
	startWait = 500 * time.Millisecond
	// liveInterval and liveBytes bound how often a running command's output is saved and sent, and how much of it.
	liveInterval = 250 * time.Millisecond
	liveBytes    = 16 << 10
)

var shellTool = define("shell", "Run a command in a new shell in the working folder, with no input or terminal. Whatever it leaves running is ended with it, so for a server or watcher set background and use no &.", []param{
	{name: "command", kind: "string", required: true},
	{name: "timeout_seconds", kind: "integer", doc: "By default 120, at most 3600"},
	{name: "background", kind: "boolean", doc: "Start it as a job with no time limit, and return at once"},
}, tool{kind: api.ToolExecute, run: runShell, describe: func(c *call) {
	c.hook.Tool, c.hook.Command, c.hook.Dir = hook.Shell, c.args.text("command"), c.t.shell.Dir
	c.view.Title, c.view.Command = c.hook.Command, c.hook.Command
}})

var jobTool = define("job", "Read a background job's new output, stop it, or list the jobs.", []param{
	{name: "action", kind: "string", required: true, more: `"enum":["read","stop","list"]`},
	{name: "id", kind: "integer"},
	{name: "wait_seconds", kind: "integer", doc: "With read, first wait up to this long for it to end"},
}, tool{kind: api.ToolThink, run: runJob, describe: func(c *call) {
	switch id := c.args.number("id"); c.args.text("action") { // the tools' names are those in Claude Code's format for hooks
	case "read":
		c.hook.Tool, c.view.Title = "BashOutput", fmt.Sprintf("Read job %d", id)
	case "stop":
		c.hook.Tool, c.view.Title = "KillShell", fmt.Sprintf("Stop job %d", id)
	default:
		c.hook.Tool, c.view.Title = "BashOutput", "List the jobs"
	}
}})

func runShell(ctx context.Context, c *call) (string, error) {
	line, background := c.hook.Command, c.args.flag("background")
	c.view.Title, c.view.Command = line, line
	switch {
	case strings.TrimSpace(line) == "":
		return "", errors.New("the command is empty")
	case background && c.t.s.jobs.running() >= maxJobs:
		return "", fmt.Errorf("%d jobs are running already. Stop one first", maxJobs)
	}
	if err := c.approve(ctx); err != nil {
		return "", err
	}
	job, err := c.t.shell.Start(line)
	if err != nil {
		return "", fmt.Errorf("the command could not be started: %w", err)
	}
	limit := min(cmp.Or(seconds(c.args.number("timeout_seconds")), defaultTimeout), maxTimeout)
	if background {
		limit = startWait
	}
	ended := c.follow(ctx, job, limit)
	if !ended && background && ctx.Err() == nil {
		return fmt.Sprintf("%s\n[Running as job %d.]", job.Take(), c.t.s.jobs.add(job)), nil
	}
	job.Stop()
	<-job.Done()
	code, _ := job.Ended()
	switch {
	case !ended && ctx.Err() != nil:
		return job.Take(), errors.New("the command was ended, because the turn was stopped")
	case !ended:
		c.timedOut = true
		return job.Take(), fmt.Errorf("the command was ended after %v. If it needs longer, set timeout_seconds or background", limit)
	case code < 0:
		return job.Take(), errors.New("the command was ended by a signal")
	}
	if c.view.ExitCode = &code; code != 0 {
		return job.Take(), fmt.Errorf("exit code %d", code)
	}
	return job.Take(), nil
}

func seconds(count int) time.Duration { return time.Duration(max(count, 0)) * time.Second }

// follow shows a job's output as it comes, and reports whether the job ended in time.
func (c *call) follow(ctx context.Context, job *shell.Job, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	tick := time.NewTicker(liveInterval)
	defer tick.Stop()
	for shown := int64(0); ; {
		select {
		case <-job.Done():
			return true
		case <-ctx.Done():
			_, ended := job.Ended()
			return ended
		case <-tick.C:
			if printed := job.Printed(); printed != shown {
				shown, c.view.Output = printed, clipMiddle(c.t.keys.From(job.Peek()), liveBytes)
				c.show()
			}
		}
	}
}

func runJob(ctx context.Context, c *call) (string, error) {
	jobs, action := &c.t.s.jobs, c.args.text("action")
	if action == "list" {
		return cmp.Or(jobs.describe(), "There are no jobs."), nil
	}
	found := jobs.find(c.args.number("id"))
	switch {
	case action != "read" && action != "stop":
		return "", errors.New("action must be read, stop or list")
	case found == nil:
		return "", fmt.Errorf("there is no job %d. Jobs end when the agent is stopped or restarted", c.args.number("id"))
	case action == "stop":
		found.Stop()
		<-found.Done()
	default:
		wait := min(seconds(c.args.number("wait_seconds")), maxJobWait)
		c.timedOut = !c.follow(ctx, found.Job, wait) && wait > 0
	}
	state := jobs.settle(found) // before the output is taken, so that an ended job's is whole
	return fmt.Sprintf("%s\n[%s]", found.Take(), state), nil
}
