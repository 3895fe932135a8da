package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host/link"
)

const (
	// answerPatience is how long a site may be silent, or take none of an upload.
	answerPatience = 45 * time.Second
	// startPatience covers a daemon's recovery, and the stop of the one before it.
	startPatience = 3 * time.Minute
	// A site that restarts its own daemon ends the command with it, and takes a while to come back.
	maxReopens, reopenPause = 10, 500 * time.Millisecond
)

// Options says how to connect to a site.
type Options struct {
	// Name is the host's, for messages.
	Name     string
	Driver   Driver
	Programs *Programs
	Progress func(activity string)
	// Asked, if set, reports whether the user has been busy with a prompt since it was last called. Silence is then no fault.
	Asked func() bool
}

// Connection is a link, and the command that carries it.
type Connection struct {
	*link.Link
	opts    Options
	command *command
}

// Connect opens a site, puts the program there and starts its daemon, as needed, and links to that.
// The link outlives ctx. Whatever the result, the driver is the caller's to close.
func Connect(ctx context.Context, opts Options) (*Connection, error) {
	for reopened := 0; ; reopened++ {
		if err := opts.Driver.Open(ctx, opts.Progress); err != nil {
			return nil, err
		}
		a := &attempt{Options: opts}
		connection, err := a.run(ctx)
		restarted := opts.Driver.Supervised() && (a.restarting || reopened > 0)
		if err == nil || !restarted || !a.cutOff || reopened == maxReopens {
			return connection, err
		}
		select {
		case <-time.After(reopenPause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// End closes the link, and waits for its command to exit.
func (c *Connection) End() {
	c.Close()
	c.command.end()
}

// Explain says why the link was lost. Call it after End.
func (c *Connection) Explain(ctx context.Context) *api.Error {
	return cmp.Or(c.opts.Driver.Explain(ctx, c.command.failure, c.command.complaints()), api.AsError(c.Err()))
}

type attempt struct {
	Options
	command *command
	// program is the one that the site is to run.
	program program
	// alive takes how long the next sign of life may take.
	alive              chan time.Duration
	restarting, cutOff bool
}

var errSilent = errors.New("no answer")

func (a *attempt) run(ctx context.Context) (connection *Connection, err error) {
	if strings.ContainsAny(a.Driver.Home(), "\n\x00") {
		return nil, api.Errorf(api.CodeBadSettings, "The home of %s must be a path on one line. Correct it in the settings.", a.Name)
	}
	if a.command, err = start(ctx, a.Driver); err != nil {
		return nil, cmp.Or(a.Driver.Explain(ctx, err, ""), api.Errorf(api.CodeHostFailed, "The command that reaches %s cannot be started: %v.", a.Name, err))
	}
	a.alive = make(chan time.Duration, 16)
	over, stopped := make(chan struct{}), make(chan error, 1)
	go func() { stopped <- a.watch(ctx, over) }()
	hello, err := a.converse()
	close(over)
	why := <-stopped
	if err == nil && why == nil {
		var opened *link.Link
		if opened, err = link.Open(a.Name, hello, a.command); err == nil {
			return &Connection{Link: opened, opts: a.Options, command: a.command}, nil
		}
	}
	a.command.end()
	switch {
	case api.HasCode(err, api.CodeVersionMismatch) && a.program.platform != Platform && !hello.Outdated:
		return nil, api.Errorf(api.CodeVersionMismatch, "%v If %s is of that version, build it again first.", err, a.program.path)
	case errors.Is(why, errSilent):
		return nil, a.withOutput(api.Errorf(api.CodeHostUnreachable, "%s stopped answering. Check that it is on, and that the network or VPN to it is up.", a.Name))
	case why != nil:
		return nil, why
	}
	if said, ok := errors.AsType[refusal](err); ok && (said.what == saidNoUpload || said.what == saidNoRun) {
		return nil, NotInstalled{a.explain(ctx, err)}
	}
	return nil, a.explain(ctx, err)
}

// watch ends the command if ctx ends, or the site falls silent, before the conversation is over.
func (a *attempt) watch(ctx context.Context, over <-chan struct{}) (why error) {
	for patience := answerPatience; why == nil; {
		select {
		case patience = <-a.alive:
		case <-over:
			return nil
		case <-ctx.Done():
			why = context.Cause(ctx)
		case <-time.After(patience):
			if a.Asked == nil || !a.Asked() {
				why = errSilent
			}
		}
	}
	a.command.kill()
	_ = a.command.Close()
	return why
}

func (a *attempt) expect(within time.Duration) {
	select {
	case a.alive <- within:
	default:
	}
}

var platformShape = regexp.MustCompile(`^[a-z0-9_]{1,20}/[a-z0-9_]{1,20}$`)

func (a *attempt) converse() (hello link.Hello, err error) {
	_, _ = io.WriteString(a.command, script(a.Driver.Home(), a.Driver.Supervised())) // if it has gone, hearing fails too
	for probed, heard := false, 0; heard < 8; heard++ {
		what, detail, err := a.command.hear()
		switch {
		case err != nil:
			a.cutOff = true
			return hello, err
		case what == saidProbe && !probed:
			a.command.signingIn = a.command.stderr.String()
			if probed, err = true, a.provide(strings.Fields(detail)); err != nil {
				return hello, err
			}
		case what == saidStarting:
			a.Progress(fmt.Sprintf("Reaching the daemon on %s", a.Name))
		case what == saidRestarting:
			a.restarting = true
			a.Progress(fmt.Sprintf("Restarting the daemon on %s with this version", a.Name))
		case what == saidHello:
			return hello, json.Unmarshal([]byte(detail), &hello)
		default:
			return hello, refusal{what, detail}
		}
		a.expect(startPatience)
	}
	return hello, errors.New("it kept talking")
}

// provide names the program that the site is to run, and sends it if the site has another.
func (a *attempt) provide(probe []string) error {
	if len(probe) != 3 || !platformShape.MatchString(platformOf(probe[1], probe[2])) {
		return api.Errorf(api.CodeHostFailed, "%s does not say what kind of machine it is (%q). A host must run Linux or macOS.", a.Name, api.OneLine(strings.Join(probe, " "), 120))
	}
	wanted, err := a.Programs.find(a.Name, platformOf(probe[1], probe[2]))
	if err != nil {
		return api.AsError(err)
	}
	a.program = wanted
	if _, _ = io.WriteString(a.command, wanted.id+"\n"); wanted.id == probe[0] {
		return nil
	}
	a.Progress(fmt.Sprintf("Uploading Spinney to %s", a.Name))
	a.expect(startPatience)
	pack, size, err := a.Programs.pack(wanted)
	if err != nil {
		return api.Errorf(api.CodeInternal, "The program for %s cannot be packed on this machine (%v). Free some disk space.", a.Name, err)
	}
	defer func() { _ = pack.Close() }()
	const step = 256 << 10
	for sent, shown := int64(0), time.Now(); sent < size; sent += step {
		a.expect(answerPatience)
		if _, err := io.CopyN(a.command, pack, min(step, size-sent)); err != nil {
			break // the far end says why
		}
		if time.Since(shown) > 2*time.Second {
			shown = time.Now()
			a.Progress(fmt.Sprintf("Uploading Spinney to %s: %d%% of %d MB", a.Name, 100*sent/size, size/1e6))
		}
	}
	return nil
}
