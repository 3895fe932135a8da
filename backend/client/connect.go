package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	// A start includes ending leftover processes and settling open operations.
	startPatience = time.Minute
	// Another process's socket and exit cannot be waited on, so they are polled.
	pollInterval    = 10 * time.Millisecond
	respawnInterval = 300 * time.Millisecond
	maxLogBytes     = 8 << 20
)

// ErrNotRunning means that no daemon answers for the home.
var ErrNotRunning = errors.New("the daemon is not running")

// Options says which daemon to reach.
type Options struct {
	// Home defaults to what Home returns.
	Home string
	// Executable is the spinney program, for starting the daemon on demand. When empty, none is started.
	Executable string
	// Env is the environment of a daemon that is started. It defaults to this process's.
	Env []string
}

// Connect returns a client of the home's daemon, starting one if it may and must.
func Connect(ctx context.Context, opts Options) (c *Client, err error) {
	if opts.Home == "" {
		if opts.Home, err = Home(); err != nil {
			return nil, err
		}
	}
	c = &Client{opts: opts}
	c.http = &http.Client{Transport: &http.Transport{
		DialContext:     func(ctx context.Context, _, _ string) (net.Conn, error) { return c.Dial(ctx) },
		IdleConnTimeout: 30 * time.Second,
	}}
	if err := c.ensureDaemon(ctx); err != nil {
		return nil, err
	}
	token, err := os.ReadFile(filepath.Join(opts.Home, TokenFile))
	if err != nil {
		return nil, fmt.Errorf("cannot read the daemon's token (%w): end the daemon, and its next start makes a new one", err)
	}
	c.token = strings.TrimSpace(string(token))
	return c, nil
}

// Dial connects to the daemon's socket. It reads the address each time, since a restarted daemon may have another.
func (c *Client) Dial(ctx context.Context) (net.Conn, error) {
	address, err := readAddress(c.opts.Home)
	if err != nil {
		return nil, ErrNotRunning
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", address.Socket)
	if err != nil {
		return nil, errors.Join(ErrNotRunning, ctx.Err())
	}
	return conn, nil
}

// Listening reports whether a home's daemon takes connections. Unlike Connect it never tries
// the lock, which could turn away a daemon that something else is just starting.
func Listening(ctx context.Context, home string) bool {
	return (&Client{opts: Options{Home: home}}).listening(ctx)
}

func (c *Client) listening(ctx context.Context) bool {
	conn, err := c.Dial(ctx)
	return err == nil && conn.Close() == nil
}

func (c *Client) ensureDaemon(ctx context.Context) error {
	if c.listening(ctx) {
		return nil
	}
	if c.opts.Executable == "" {
		return c.awaitSilentDaemon(ctx)
	}
	var exited <-chan error
	spawn, patience := time.After(0), time.After(startPatience)
	for !c.listening(ctx) {
		select {
		case <-spawn:
			var err error
			if exited, err = c.spawnDaemon(); err != nil {
				return api.Errorf(api.CodeUnavailable, "Cannot start the daemon: %v.", err)
			}
		case err := <-exited:
			if err != nil {
				return err
			}
			// Another daemon holds the lock. It is starting, or else stopping, and then we try again.
			spawn = time.After(respawnInterval)
		case <-time.After(pollInterval):
		case <-patience:
			return c.errSilent()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// awaitSilentDaemon waits for a daemon that is alive but not listening, as while it stops, to answer or exit.
func (c *Client) awaitSilentDaemon(ctx context.Context) error {
	for patience := time.After(startPatience); !c.listening(ctx); {
		if c.lockHolder() == 0 {
			return ErrNotRunning
		}
		select {
		case <-time.After(pollInterval):
		case <-patience:
			return c.errSilent()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// lockHolder returns the process ID of the home's daemon, or 0. The lock shows that the ID has not been reused.
func (c *Client) lockHolder() int {
	address, err := readAddress(c.opts.Home)
	if err != nil || !isRunning(address.PID) {
		return 0
	}
	lock := flock.New(filepath.Join(c.opts.Home, LockFile))
	defer func() { _ = lock.Unlock() }()
	if free, err := lock.TryLock(); free || err != nil {
		return 0
	}
	return address.PID
}

func (c *Client) errSilent() error {
	failure := api.Errorf(api.CodeUnavailable, "The daemon did not answer within %s. Its log is %s.", startPatience, filepath.Join(c.opts.Home, LogFile))
	if pid := c.lockHolder(); pid != 0 {
		failure.Message += fmt.Sprintf(" End process %d, and try again.", pid)
	}
	return failure
}

// spawnDaemon starts a daemon that outlives this process. If it fails, the channel says why.
func (c *Client) spawnDaemon() (<-chan error, error) {
	log, err := openLog(filepath.Join(c.opts.Home, LogFile))
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	from, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(c.opts.Executable, "daemon", "run")
	env := c.opts.Env
	if env == nil {
		env = os.Environ()
	}
	cmd.Dir, cmd.Env = c.opts.Home, slices.Concat(env, []string{"SPINNEY_HOME=" + c.opts.Home})
	cmd.Stdout, cmd.Stderr = log, log
	if err := StartDetached(cmd); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() { // also reaps it, should it end before we do
		err := cmd.Wait()
		if err == nil || cmd.ProcessState.ExitCode() == ExitAlreadyRunning {
			exited <- nil
			return
		}
		printed, _ := os.ReadFile(log.Name())
		failure := api.Errorf(api.CodeUnavailable, "The daemon could not start (%v). Its log is %s.", err, log.Name())
		failure.Output = api.Clip(string(printed[min(int(from), len(printed)):]), api.MaxInlineBytes)
		exited <- failure
	}()
	return exited, nil
}

// StartDetached starts a program that is to outlive this process and its terminal.
func StartDetached(cmd *exec.Cmd) error {
	detach(cmd)
	return cmd.Start()
}

func openLog(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxLogBytes {
		_ = os.Rename(path, path+".old") // if it stays, it only grows
	}
	return os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
}

// StopDaemon interrupts every turn and returns once the daemon has exited.
func (c *Client) StopDaemon(ctx context.Context) error {
	daemon, err := send[api.Daemon](ctx, c, http.MethodPost, "/v1/daemon/stop", nil)
	if err != nil {
		return err
	}
	c.http.CloseIdleConnections()
	for isRunning(daemon.PID) {
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
