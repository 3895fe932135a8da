// Package host is a way to run a command with pipes on another machine, and what it takes to get a daemon running there.
package host

import (
	"context"
	"os/exec"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// Site is the place of one daemon: an SSH host, or one pod of a cluster.
type Site struct {
	Host string `json:"host"`
	Pod  string `json:"pod,omitempty"`
}

// SiteOf returns where an agent on another host runs.
func SiteOf(agent api.Agent) Site { return Site{Host: agent.Host, Pod: agent.Remote.Pod} }

// Driver reaches one site through the user's own program for it.
type Driver interface {
	// Open makes the site ready for commands: it signs in, or makes or wakes the pod.
	Open(ctx context.Context, progress func(activity string)) error
	// Command runs a script in the site's sh. The script shows in process lists, so it holds no secret.
	Command(ctx context.Context, script string) *exec.Cmd
	// Home is Spinney's folder there. It may start with "~/".
	Home() string
	// Supervised reports whether the site itself runs Program as its daemon, once that is in place and whenever it exits.
	Supervised() bool
	// Explain puts a failed command, or a lost link, into plain words. It returns nil if it knows no cause.
	Explain(ctx context.Context, failure error, stderr string) *api.Error
	// Close ends what Open left running on this machine.
	Close()
}

// Disposable is a site that is made for one agent.
type Disposable interface {
	Driver
	// Sleep ends its processes and keeps its files, until the next Open.
	Sleep(ctx context.Context) error
	// Remove deletes all of it. One that is gone is no error.
	Remove(ctx context.Context) error
}

// Program is the spinney program's path under a site's home.
const Program = "bin/spinney"

// Quote makes text one word for sh.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
