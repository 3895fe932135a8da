package catalog

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
)

const (
	installTimeout = 30 * time.Minute
	progressPause  = 500 * time.Millisecond
)

// Install starts to install a preset's package and returns at once. The package appears whole or
// not at all. When there is nothing to install, or it is under way, this only reports the harness.
func (c *Catalog) Install(name string) (api.Harness, error) {
	e, err := c.find(c.ctx, name)
	switch {
	case err != nil:
		return api.Harness{}, err
	case e.State == api.HarnessMissing && !e.Custom:
		return e.Harness, api.Errorf(api.CodeInvalid, "Spinney cannot install %s. %s %s", e.Label, e.Detail, e.Fix)
	case e.Custom || e.Scripted:
		return e.Harness, api.Errorf(api.CodeInvalid, "Spinney cannot install %s, which runs a command of its own. Install that program yourself.", e.Label)
	case e.State == api.HarnessNeedsNode:
		return e.Harness, api.Errorf(api.CodeHarnessMissing, "%s %s", e.Detail, e.Fix)
	case e.State != api.HarnessNeedsInstall:
		return e.Harness, nil
	}
	e.lacks(api.HarnessInstalling, "Starting npm.", "Wait for the install to finish.")
	e.Command, e.Error = "", nil
	return e.Harness, c.startTask(e, c.install)
}

func (c *Catalog) install(e entry) *api.Error {
	output, err := c.installPackage(e, e.preset)
	if err == nil {
		return nil
	}
	failure := api.Errorf(api.CodeHarnessFailed, "%s could not be installed: %v. Check your network, disk space and npm registry, then install again.", e.Label, err)
	failure.Output = output
	return failure
}

func (c *Catalog) installPackage(e entry, p *preset) (output string, err error) {
	final := c.packageDir(p)
	if _, err := os.Stat(p.npm.entryPoint(final)); err == nil { // another request was quicker
		return "", nil
	}
	staging := final + ".partial"
	defer func() { _ = os.RemoveAll(staging) }()
	err = errors.Join(os.RemoveAll(staging), os.MkdirAll(staging, 0o700), os.WriteFile(filepath.Join(staging, "package.json"), []byte("{}\n"), 0o600))
	if err != nil {
		return "", err
	}
	if output, err = c.runNPM(e, staging, p.npm.name+"@"+p.npm.version); err != nil {
		return output, err
	}
	native, _ := fs.Glob(os.DirFS(staging), "node_modules/"+cmp.Or(p.npm.native, p.npm.name))
	if _, err := os.Stat(p.npm.entryPoint(staging)); err != nil || len(native) == 0 {
		return output, fmt.Errorf("npm did not fetch %s itself for this platform", p.label)
	}
	return output, errors.Join(os.RemoveAll(final), os.Rename(staging, final))
}

func (c *Catalog) runNPM(e entry, dir, spec string) (string, error) {
	stderr, stderrCopy := io.Pipe()
	npm, err := c.opts.Tracker.Start(proc.Command{
		Args: []string{
			e.env.find("npm"), "install", "--prefix=.", "--global=false", "--save-exact", "--ignore-scripts", "--include=optional",
			"--engine-strict=false", "--no-audit", "--no-fund", "--no-update-notifier", "--no-color", "--loglevel=http", spec,
		},
		Dir: dir, Env: e.env.list(), Stderr: stderrCopy,
	})
	if err != nil {
		return "", err
	}
	var log npmLog
	read := make(chan struct{}, 2)
	for _, stream := range []io.Reader{stderr, npm.Stdout} {
		go func() { log.read(stream); read <- struct{}{} }()
	}
	err = c.follow(e.Harness, npm, &log)
	npm.Kill()
	_, _ = stderrCopy.Close(), npm.Stdout.Close()
	_, _ = <-read, <-read
	if err == nil && !npm.Status().Success() {
		err = fmt.Errorf("npm failed (%s)", npm.Status())
	}
	return log.rest.String(), err
}

// follow reports progress until npm exits.
func (c *Catalog) follow(shown api.Harness, npm *proc.Process, log *npmLog) error {
	ctx, cancel := context.WithTimeoutCause(c.ctx, installTimeout, errors.New("npm took more than 30 minutes"))
	defer cancel()
	for begun := time.Now(); ; {
		select {
		case <-npm.Exited():
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(progressPause):
		}
		// The seconds keep moving through the one large download.
		detail := fmt.Sprintf("Downloading with npm: %d files in %d s.", log.fetched.Load(), int(time.Since(begun).Seconds()))
		if detail != shown.Detail {
			shown.Detail = detail
			c.setTask(shown.Name, task{state: shown.State, detail: detail})
			c.opts.Changed(shown)
		}
	}
}

// npmLog counts npm's downloads, and keeps the end of all else that it says.
type npmLog struct {
	fetched atomic.Int64
	rest    proc.Tail
}

func (l *npmLog) read(stream io.Reader) {
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		if line := lines.Text(); strings.HasPrefix(line, "npm http fetch GET 200") || strings.HasPrefix(line, "npm http cache") {
			l.fetched.Add(1)
		} else {
			_, _ = fmt.Fprintln(&l.rest, line)
		}
	}
	_, _ = io.Copy(io.Discard, stream) // after an overlong line
}
