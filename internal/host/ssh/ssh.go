// Package ssh reaches a host through the user's own ssh, so that their config, keys, agent, jump hosts and known hosts all apply.
// It overrides only what would break a command's pipes, and never the checking of host keys.
package ssh

import (
	"cmp"
	"context"
	"os/exec"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/proc"
)

// DefaultHome is Spinney's folder on a host whose settings name none.
const DefaultHome = "~/.spinney"

// pipesOnly comes before the user's arguments, since ssh keeps the first value that it is given.
var pipesOnly = []string{
	"-T", "-o", "RequestTTY=no", "-o", "RemoteCommand=none", "-o", "PermitLocalCommand=no", "-o", "ClearAllForwardings=yes",
}

// explained keeps a quiet config from hiding why ssh failed, since a refused key would then be tried again and again.
var explained = []string{"-o", "LogLevel=INFO"}

// neverShared still uses a shared connection that the user has open. Were ours the shared one, closing a link would end their sessions.
var neverShared = []string{"-o", "ControlMaster=no"}

// Driver is a host.Driver.
type Driver struct {
	// Name is the host's, for messages.
	Name string
	Spec api.HostSpec
	// Askpass is the spinney program, which takes ssh's prompts to the daemon of OwnHome with Ticket.
	Askpass, OwnHome, Ticket string
}

// Open only says what is happening, since the command itself signs in.
func (d Driver) Open(_ context.Context, progress func(activity string)) error {
	progress("Connecting to " + d.Name)
	return nil
}

// Command runs a script in the host's sh.
func (d Driver) Command(ctx context.Context, script string) *exec.Cmd {
	args := slices.Concat(pipesOnly, d.Spec.SSHArgs, explained, neverShared, []string{"--", d.Spec.SSH, "exec sh -c " + host.Quote(script)})
	cmd := exec.CommandContext(ctx, "ssh", args...)
	cmd.Env = append(proc.Inherited(), "SSH_ASKPASS="+d.Askpass, "SSH_ASKPASS_REQUIRE=force", "SPINNEY_HOME="+d.OwnHome, TicketVariable+"="+d.Ticket)
	detach(cmd)
	return cmd
}

// Home is Spinney's folder there.
func (d Driver) Home() string { return cmp.Or(d.Spec.Home, DefaultHome) }

// Supervised is false: dial starts the daemon.
func (Driver) Supervised() bool { return false }

// Close has nothing to end.
func (Driver) Close() {}
