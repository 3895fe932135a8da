package catalog

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/acp"
	"github.com/spinney-app/spinney/internal/proc"
)

const forgetTimeout = 30 * time.Second

// launch is one start of a harness, which its preset may add to.
type launch struct {
	catalog *Catalog
	spec    harness.Spec
	// program is the command less the arguments that make it speak ACP. It is nil if those cannot be told apart.
	program, command []string
	env              environment
	state            []string
	// prepared is set once the preset has added its part. A program that is known only by its greeting has none of that.
	prepared bool
}

func (c *Catalog) configFor(e entry, spec harness.Spec) (acp.Config, error) {
	l := &launch{catalog: c, spec: spec, command: slices.Clone(e.command), env: e.env.with(nil)}
	if len(spec.Dirs) > 1 { // Claude Code otherwise reads only the first root's instructions
		l.setDefault("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1")
	}
	if len(spec.Config.MCP) > 0 {
		l.bypassProxy()
	}
	if p := e.preset; p != nil {
		if own := len(e.command) - len(p.args); own > 0 && slices.Equal(e.command[own:], p.args) {
			l.program = e.command[:own]
		}
		l.state, l.prepared = slices.Compact(p.state(l.env)), true
		if p.prepare != nil {
			if err := p.prepare(l); err != nil {
				return acp.Config{}, err
			}
		}
	}
	return acp.Config{
		Label:    e.Label,
		Command:  l.command,
		Env:      l.variables(),
		Tracker:  c.opts.Tracker,
		State:    l.state,
		LoginFix: e.loginFix,
		Traits:   func(reported string) acp.Traits { return l.traits(reported, e.preset) },
		CostDir:  c.costDir(),
	}, nil
}

func (l *launch) variables() []string {
	return slices.Concat(l.env.list(), l.spec.Env, []string{"PWD=" + l.spec.Dirs[0]})
}

// traits goes first by the name that a program reports, so it is known under any name and command in settings.
func (l *launch) traits(reported string, expected *preset) acp.Traits {
	p := cmp.Or(findPreset(func(p preset) bool { return p.reports == reported && reported != "" }), expected)
	if p == nil {
		return acp.Traits{}
	}
	l.prepared = p == expected
	traits := p.traits(l)
	traits.Can = p.can
	traits.Can.Roots, traits.Can.ResumeElsewhere = p.can.Roots && l.prepared, p.can.ResumeElsewhere && l.prepared
	return traits
}

func (l *launch) set(name, value string) { l.env[canonical(name)] = value }

// setDefault leaves a value of the user's as it is.
func (l *launch) setDefault(name, value string) { l.set(name, cmp.Or(l.env.get(name), value)) }

// bypassProxy keeps calls of Spinney's own tools, and their token, from going to a proxy, which could not reach them anyway.
func (l *launch) bypassProxy() {
	if cmp.Or(l.env.get("HTTP_PROXY"), l.env.get("http_proxy"), l.env.get("HTTPS_PROXY"), l.env.get("https_proxy"), l.env.get("ALL_PROXY"), l.env.get("all_proxy")) == "" {
		return
	}
	if direct := cmp.Or(l.env.get("no_proxy"), l.env.get("NO_PROXY")); direct != "*" {
		for name, now := range map[string]string{"no_proxy": direct, "NO_PROXY": cmp.Or(l.env.get("NO_PROXY"), direct)} {
			l.set(name, strings.TrimPrefix(now+",127.0.0.1", ","))
		}
	}
}

// otherRoots leaves out a folder that is gone, which would keep a program from starting.
func (l *launch) otherRoots() []string {
	return slices.DeleteFunc(slices.Clone(l.spec.Dirs[1:]), func(dir string) bool {
		_, err := os.Stat(dir)
		return err != nil
	})
}

// includeRoots gives them by the flag of Gemini CLI and Qwen Code, which splits at commas.
func (l *launch) includeRoots() {
	for _, dir := range l.otherRoots() {
		if !strings.Contains(dir, ",") {
			l.command = append(l.command, "--include-directories", dir)
		}
	}
}

// writeSettings keeps a file for the program in Spinney's home, named for its content so that starts can share it.
func (l *launch) writeSettings(extension string, data []byte) (string, error) {
	dir := filepath.Join(l.catalog.opts.Dir, "settings")
	path := filepath.Join(dir, fmt.Sprintf("%.16x%s", sha256.Sum256(data), extension))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, "partial-")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return path, nil
}

// forgetBy deletes a session by running the program with these arguments and its ID. One that stays does no harm.
func (l *launch) forgetBy(args ...string) func(session string) {
	return func(session string) {
		if l.program == nil {
			return
		}
		command, err := l.spec.Sandbox.Wrap(proc.Command{Args: slices.Concat(l.program, args, []string{session}), Dir: l.spec.Dirs[0], Env: l.variables()}, l.state...)
		if err != nil {
			return
		}
		process, err := l.catalog.opts.Tracker.Start(command)
		if err != nil {
			return
		}
		defer process.Kill()
		defer time.AfterFunc(forgetTimeout, process.Kill).Stop()
		_ = process.Stdin.Close()
		_, _ = io.Copy(io.Discard, process.Stdout)
		_ = process.Stdout.Close()
		<-process.Exited()
	}
}
