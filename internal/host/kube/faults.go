package kube

import (
	"errors"
	"os/exec"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

const maxQuotedBytes = 4 << 10

var (
	errNoContext = api.Errorf(api.CodeHostFailed, "kubectl has no current context. Set the host's context to one that `kubectl config get-contexts` lists.")
	forbidden    = lexical.Lazy(`cannot (\w+) resource \\?"([\w/]+)\\?"`)
	// logLine is kubectl's own logging, which repeats the error that follows it.
	logLine = lexical.Lazy(`(?m)^[EWI]\d{4} \d\d:\d\d:\d\d\.\d+ .*\n`)
)

// quoting keeps the cluster's own words beside the plain ones.
func quoting(said string, code api.Code, format string, args ...any) *api.Error {
	failure := api.Errorf(code, format, args...)
	failure.Output = api.Clip(strings.ToValidUTF8(logLine().ReplaceAllString(said, ""), ""), maxQuotedBytes)
	return failure
}

// failed explains a run of kubectl.
func (p Place) failed(err error, said string) *api.Error {
	has := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	switch right := forbidden().FindStringSubmatch(said); {
	case errors.Is(err, exec.ErrNotFound):
		return api.Errorf(api.CodeHostFailed, "kubectl was not found. Install it on your PATH, and restart the daemon.")
	case has("current-context must exist", "current-context is not set"):
		return errNoContext
	case has("cannot locate context", "context was not found", `context "`+p.Context+`" does not exist`):
		return quoting(said, api.CodeHostFailed, "kubectl has no context %q. `kubectl config get-contexts` lists those that it has.", p.Context)
	case has("(Unauthorized)", "must be logged in", "provide credentials", "getting credentials"):
		return quoting(said, api.CodeHostRefused, "The cluster %s did not accept your login, which may have expired. Sign in again, so that `kubectl get pods` works in a terminal.", p.Context)
	case right != nil:
		return quoting(said, api.CodeHostRefused, "Your account may not %s %s in the namespace %s. %s", right[1], right[2], p.Namespace, askForRights)
	case has("x509:"):
		return quoting(said, api.CodeHostRefused, "The certificate of the cluster %s is not the one that kubectl trusts, or has expired. Fetch its kubeconfig again.", p.Context)
	case has("connection refused", "was refused", "no such host", "i/o timeout", "Unable to connect", "network is unreachable", "no route to host", "handshake timeout"):
		return quoting(said, api.CodeHostUnreachable, "The cluster %s cannot be reached. Check your network and any VPN, and that it is running.", p.Context)
	case has(`namespaces "` + p.Namespace + `" not found`):
		return quoting(said, api.CodeHostFailed, "The cluster has no namespace %s. Make it with `kubectl create namespace %[1]s`, or change the host's namespace.", p.Namespace)
	case has("exceeded quota", "failed quota"):
		return p.overQuota(said)
	case has(" is invalid", "quantities must match"):
		return quoting(said, api.CodeHostFailed, "The cluster does not accept the host's settings. Correct the one that it names.")
	case said == "":
		return api.Errorf(api.CodeHostFailed, "kubectl failed (%v). See whether `kubectl get pods` works in a terminal.", err)
	default:
		return quoting(said, api.CodeHostFailed, "kubectl failed: %s", api.OneLine(logLine().ReplaceAllString(said, ""), 300))
	}
}

func (p Place) overQuota(said string) *api.Error {
	if strings.Contains(said, "must specify") {
		return quoting(said, api.CodeHostFailed, "The quota of the namespace %s wants each pod to state its resources. Add those that it names to the host's resources.", p.Namespace)
	}
	return quoting(said, api.CodeHostFailed, "The quota of the namespace %s has no room for another agent. Discard one that you no longer need, lower the host's resources or storage, or ask for more.", p.Namespace)
}
