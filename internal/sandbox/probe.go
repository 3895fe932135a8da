package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
)

// KindVariable names the one kind to try, in the daemon's environment.
const KindVariable = "SPINNEY_SANDBOX"

const installBubblewrap = "Install bubblewrap and allow it user namespaces, then run `spinney daemon stop`."

var limits = map[api.SandboxKind]api.Sandbox{
	api.SandboxBubblewrap: {Detail: "It limits writes and hides Spinney's own files. It does not limit the network, or reading your other files."},
	api.SandboxLandlock: {
		Detail: "It limits writes and hides Spinney's own files. It cannot protect a main checkout's .git folder or a worktree's .git file, " +
			"and does not limit the network, or reading your other files.",
		Fix: installBubblewrap,
	},
	api.SandboxSeatbelt: {Detail: "It limits writes and hides Spinney's own files. It does not limit the network, the keychain, or reading your other files."},
}

var kinds = map[string][]api.SandboxKind{"linux": {api.SandboxBubblewrap, api.SandboxLandlock}, "darwin": {api.SandboxSeatbelt}}

// Available returns the best sandbox that really works on this machine. It tries them the first time only.
var Available = sync.OnceValue(func() api.Sandbox { return choose(kinds[runtime.GOOS], os.Getenv(KindVariable), probe) })

func choose(candidates []api.SandboxKind, only string, works func(api.SandboxKind) error) api.Sandbox {
	none := api.Sandbox{Kind: api.SandboxNone, Missing: true, Fix: "Give agents the permissions ask or edits, or run Spinney in a container or a virtual machine."}
	var reasons []string
	for _, kind := range candidates {
		if only != "" && only != string(kind) {
			reasons = append(reasons, fmt.Sprintf("%s was not tried, as %s is %q.", kind, KindVariable, only))
			continue
		}
		err := works(kind)
		if err == nil {
			found := limits[kind]
			found.Kind, found.Detail = kind, strings.Join(append([]string{found.Detail}, reasons...), " ")
			return found
		}
		cause := api.AsError(err).Output
		if cause == "" {
			cause = err.Error()
		}
		if reasons = append(reasons, fmt.Sprintf("%s does not work here: %s.", kind, cause)); kind == api.SandboxBubblewrap {
			none.Fix = installBubblewrap
		}
	}
	if none.Detail = strings.Join(reasons, " "); len(candidates) == 0 {
		none.Detail = "Spinney has no sandbox for this system."
	}
	return none
}

// probeScript succeeds only if it can write to its checkout, and cannot reach the hidden file or its caller's environment.
const probeScript = `echo > "$3/written" || exit
if (true < "$1" || true < "/proc/$2/environ" || true > "$1") 2>/dev/null; then echo "it confines nothing"; exit 1; fi`

func probe(kind api.SandboxKind) error {
	if kind == api.SandboxBubblewrap && bubblewrap() == "" {
		return errors.New("it is not installed")
	}
	dir, err := os.MkdirTemp("", "spinney-probe-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	home, err := filepath.EvalSymlinks(dir)
	top, secret := filepath.Join(home, "checkout"), filepath.Join(home, "secret")
	if err != nil {
		return err
	}
	if err := errors.Join(os.Mkdir(top, 0o700), os.WriteFile(secret, nil, 0o600)); err != nil {
		return err
	}
	policy := Policy{Kind: kind, Home: home, Checkouts: []Checkout{{Top: top}}}
	return policy.run(context.Background(), probeScript, secret, strconv.Itoa(os.Getpid()), top)
}
