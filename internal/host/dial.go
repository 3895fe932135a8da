package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/host/link"
)

// supervisorPoll spaces out the looks for a daemon that something else is starting.
const supervisorPoll = 50 * time.Millisecond

// Dial is the far end of Connect. It finds the home's daemon, and serves a link to it until the pipes close or that daemon
// ends. It starts the daemon if opts names a program, and otherwise waits for one. The daemon outlives it.
func Dial(ctx context.Context, opts client.Options, pipes io.ReadWriteCloser) error {
	say := func(what string, detail any) error {
		text, _ := json.Marshal(detail) // plain fields
		_, err := fmt.Fprintf(pipes, "\n%s%s %s\n", marker, what, text)
		return err
	}
	ctx, end := context.WithCancel(ctx)
	defer end()
	if err := say(saidStarting, nil); err != nil {
		return err
	}
	daemon, err := attach(ctx, opts)
	if err == nil && daemon.about.Outdated && !daemon.about.InUse {
		if err = say(saidRestarting, nil); err == nil {
			_ = daemon.client.StopDaemon(ctx) // if it is still there, it serves as it is
			_ = daemon.held.Close()
			daemon, err = attach(ctx, opts)
		}
	}
	if err != nil {
		failure := *api.AsError(err)
		if unwritable := tryWriting(opts.Home); unwritable != nil { // a daemon that has no room cannot log that either
			failure.Output += unwritable.Error()
		}
		return errors.Join(err, say(saidFailed, failure))
	}
	defer daemon.client.Close()
	go func() {
		_, _ = io.Copy(io.Discard, daemon.held)
		end()
	}()
	if err := say(saidHello, link.Hello{About: daemon.about, Token: daemon.client.Token()}); err != nil {
		return err
	}
	return link.Serve(ctx, pipes, daemon.client.Dial)
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, "trial-")
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, 1<<20))
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

type attachment struct {
	client *client.Client
	about  link.About
	// held ends when the daemon does.
	held io.ReadCloser
}

// attach tries more than once, because a daemon that is stopping or was just killed still takes connections.
func attach(ctx context.Context, opts client.Options) (daemon attachment, err error) {
	for giveUp := time.Now().Add(startPatience / 2); ; {
		if opts.Executable == "" && !client.Listening(ctx, opts.Home) {
			err = client.ErrNotRunning
		} else if daemon.client, err = client.Connect(ctx, opts); err == nil {
			if err = daemon.hold(ctx); err == nil {
				return daemon, nil
			}
		} else if !errors.Is(err, client.ErrNotRunning) {
			return daemon, err
		}
		if time.Now().After(giveUp) {
			return daemon, fmt.Errorf("the daemon did not start (%w)", err)
		}
		select {
		case <-time.After(supervisorPoll):
		case <-ctx.Done():
			return daemon, ctx.Err()
		}
	}
}

func (a *attachment) hold(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://localhost"+link.AttachPath, nil)
	if err != nil {
		return err
	}
	response, err := a.client.RoundTrip(request) //nolint:bodyclose // held until ctx ends
	if err != nil {
		return err
	}
	if a.held = response.Body; json.NewDecoder(a.held).Decode(&a.about) == nil && a.about.Link > 0 {
		return nil
	}
	_ = a.held.Close()
	old, err := a.client.Daemon(ctx) // fails if it is stopping
	if err == nil && old.Version == api.Version {
		return errors.New("it did not describe itself")
	}
	a.about, a.held = link.About{Version: old.Version}, http.NoBody // one from before there were links, which the other end refuses
	return err
}
