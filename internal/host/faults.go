package host

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host/link"
)

// NotInstalled is the failure of an attempt whose upload was turned down. Each further try costs another.
type NotInstalled struct{ Why *api.Error }

func (n NotInstalled) Error() string { return n.Why.Message }
func (n NotInstalled) Unwrap() error { return n.Why }

// refusal is the far end's own account of why it stops.
type refusal struct{ what, detail string }

func (r refusal) Error() string { return "it said " + api.OneLine(r.what, 40) }

// explain puts the end of an attempt into plain words, once its command has exited.
func (a *attempt) explain(ctx context.Context, err error) *api.Error {
	if known, ok := errors.AsType[*api.Error](err); ok {
		return known
	}
	if said, ok := errors.AsType[refusal](err); ok {
		return a.withOutput(a.explainRefusal(said))
	}
	if known := a.Driver.Explain(ctx, a.command.failure, a.command.complaints()); known != nil {
		return known
	}
	if a.cutOff && a.command.complaints() == "" && a.command.noise.String() == "" {
		return api.Errorf(api.CodeHostUnreachable, "The connection to %s ended before its daemon answered. Try again.", a.Name)
	}
	return a.withOutput(api.Errorf(api.CodeHostFailed, "%s was reached, but did not run Spinney's command. The account needs a shell that can run sh, and no forced command.", a.Name))
}

func (a *attempt) explainRefusal(said refusal) *api.Error {
	var there api.Error
	if said.what == saidFailed {
		_ = json.Unmarshal([]byte(said.detail), &there) // what cannot be read is left out
	}
	printed := strings.ToLower(a.command.complaints() + there.Message + there.Output)
	has := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(printed, phrase) })
	}
	name, home := a.Name, a.Driver.Home()
	full := has("no space left", "quota exceeded", "disk is full", "out of diskspace", "unable to write file") // git gives no cause for the last
	switch pod := a.Driver.Supervised(); {
	case said.what == saidNoGit && pod:
		return api.Errorf(api.CodeHostFailed, "The image of %s has no git. Set the host's image to one with git 2.39 or newer.", name)
	case full && pod:
		return api.Errorf(api.CodeHostFailed, "The volume of the pod on %s is full. Raise the host's storage.", name)
	case said.what == saidNoGit:
		return api.Errorf(api.CodeHostFailed, "%s has no git. Install git 2.39 or newer there, on the PATH of a command that is not interactive.", name)
	case full:
		return api.Errorf(api.CodeHostFailed, "The disk of %s is full. Free some space for %s, or give the host a home on another disk.", name, home)
	case said.what == saidNoUpload && has("unknown option"):
		return api.Errorf(api.CodeHostFailed, "The git on %s is too old. Install git 2.39 or newer there.", name)
	case said.what == saidNoUpload && has("permission denied", "read-only file system", "cannot mkdir"):
		return api.Errorf(api.CodeHostRefused, "Spinney may not write to %s on %s. Give the host a home that the account can write to.", home, name)
	case said.what == saidNoUpload:
		return api.Errorf(api.CodeHostFailed, "The program did not arrive whole on %s, so it was not installed. Try again.", name)
	case said.what == saidNoRun && has("permission denied"):
		return api.Errorf(api.CodeHostRefused, "%s does not let programs run from %s, which is probably mounted noexec. Give the host another home.", name, home)
	case said.what == saidNoRun:
		return api.Errorf(api.CodeHostFailed, "The program was uploaded to %s, but does not run there. It must be a static build for that machine, such as `make cli` gives.", name)
	case has("a newer spinney wrote it"):
		return api.Errorf(api.CodeVersionMismatch, "A newer Spinney has used %s on %s, so this one, %s, cannot. Update this one, or give the host another home.", home, name, api.Version)
	}
	there.Code, there.Message = api.CodeHostFailed, strings.TrimSpace("Spinney cannot start on "+name+". "+there.Message)
	return link.Clean(&there)
}

func (a *attempt) withOutput(failure *api.Error) *api.Error {
	if failure.Output == "" {
		failure.Output = strings.TrimSpace(a.command.noise.String() + "\n" + a.command.complaints())
	}
	return failure
}
