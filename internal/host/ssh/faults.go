package ssh

import (
	"context"
	"errors"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// ownFailure is the status with which ssh reports a failure of its own, and not the command's.
const ownFailure = 255

type fault struct {
	sign *regexp.Regexp
	code api.Code
	// words may name HOST, and TARGET, which is what ssh was given.
	words string
}

func when(sign string, code api.Code, words string) fault {
	return fault{regexp.MustCompile("(?i)" + sign), code, words}
}

// faults are in order: one cause often prints the signs of a later one too.
var faults = []fault{
	when(`REMOTE HOST IDENTIFICATION HAS CHANGED|POSSIBLE DNS SPOOFING`, api.CodeHostKeyChanged,
		"The host key of HOST has changed, so nothing was sent. Either the machine was set up again, or another is posing as it. "+
			"Check the new fingerprint with whoever runs it, and only then remove the old key with `ssh-keygen -R`, as ssh says below."),
	when(`REVOKED HOST KEY`, api.CodeHostKeyChanged, "The host key of HOST is marked as revoked, so nothing was sent. Ask whoever runs it for a new one."),
	when(`Host key verification failed`, api.CodeHostRefused,
		"ssh does not know the host key of HOST, so nothing was sent. Connect once with `ssh TARGET`, check the fingerprint, and accept it."),
	when(`UNPROTECTED PRIVATE KEY FILE`, api.CodeHostRefused, "ssh will not use your key for HOST, because others can read its file. Run `chmod 600` on it."),
	when(`Too many authentication failures`, api.CodeHostRefused,
		"HOST hung up after ssh had offered too many keys. Name the right one in your ssh config, with IdentityFile and IdentitiesOnly."),
	when(`Permission denied, please try again`, api.CodeHostRefused, "HOST refused the password. Check the user name, and try again."),
	when(`Permission denied \(`, api.CodeHostRefused,
		"HOST refused your key. Check the user name, and that your public key is in its authorized_keys: `ssh-copy-id TARGET` puts it there."),
	when(`password has expired|account has expired`, api.CodeHostRefused, "Your password or account on HOST has expired. Renew it with `ssh TARGET`."),
	when(`Bad configuration option|bad configuration options|Bad owner or permissions|Can't open user config|command-line line \d|unknown option|illegal option|Bad port|usage: ssh|contains invalid characters`, api.CodeHostFailed,
		"ssh does not accept its configuration for HOST. Correct your ssh config, or the host's ssh and sshArgs settings."),
	when(`Unable to negotiate`, api.CodeHostFailed, "Your ssh and that of HOST have no algorithm in common. Update the older one."),
	when(`Could not resolve hostname`, api.CodeHostUnreachable, "The address of HOST cannot be found. Check its spelling, and that the network or VPN is up."),
	when(`stdio forwarding failed`, api.CodeHostUnreachable, "The jump host cannot reach HOST. Check that HOST is on, and that the jump host allows forwarding."),
	when(`Connection refused`, api.CodeHostUnreachable, "HOST refused the connection. Check that its SSH server is running, and the port."),
	when(`timed out|No route to host|Network is unreachable|Host is down|not responding`, api.CodeHostUnreachable,
		"HOST does not answer. Check that it is on, and that the network or VPN to it is up."),
	when(`closed by remote host|Broken pipe`, api.CodeHostUnreachable, "The connection to HOST was lost. Any agent that is there carries on. Try again once it can be reached."),
}

// Explain reads what ssh printed. It returns nil if ssh itself did not fail.
func (d Driver) Explain(_ context.Context, failure error, stderr string) *api.Error {
	if errors.Is(failure, exec.ErrNotFound) {
		return api.Errorf(api.CodeHostFailed, "There is no ssh on this machine, so %s cannot be reached. Install the OpenSSH client.", d.Name)
	}
	if exit, ok := errors.AsType[*exec.ExitError](failure); !ok || exit.ExitCode() != ownFailure {
		return nil
	}
	return d.explain(stderr)
}

var lastResort = fault{code: api.CodeHostUnreachable, words: "The connection to HOST was closed. Check that `ssh TARGET` works."}

func (d Driver) explain(stderr string) *api.Error {
	found := lastResort
	if i := slices.IndexFunc(faults, func(f fault) bool { return f.sign.MatchString(stderr) }); i >= 0 {
		found = faults[i]
	}
	target := strings.Join(append(slices.Clone(d.Spec.SSHArgs), d.Spec.SSH), " ")
	words := strings.NewReplacer("HOST", d.Name, "TARGET", target).Replace(found.words)
	return &api.Error{Code: found.code, Message: words, Output: strings.ReplaceAll(stderr, "\r", "")}
}
