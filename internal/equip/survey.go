package equip

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/proc"
)

const knockPatience = 2 * time.Second

// Need is what an agent would run on.
type Need struct {
	Harness string `json:"harness"`
	Model   string `json:"model,omitempty"`
	// Thorough also asks about what no agent depends on, which takes longer.
	Thorough bool `json:"thorough,omitempty"`
	// Forges also asks which forges it has tokens for.
	Forges bool `json:"forges,omitempty"`
}

// Survey is what a daemon says of its own machine. The one that asked puts it into words.
type Survey struct {
	Git        string     `json:"git"`
	GitFailure *api.Error `json:"gitFailure,omitempty"`
	// BadSettings is about the machine's own settings.json.
	BadSettings *api.Error `json:"badSettings,omitempty"`
	// FreeBytes is nil where that is not known.
	FreeBytes *uint64 `json:"freeBytes,omitempty"`
	// Harness is nil if there is none of that name.
	Harness *api.Harness `json:"harness,omitempty"`
	// Provider serves the built-in harness's model. Silent is set if it should be on that machine itself, and is not.
	Provider *api.Provider `json:"provider,omitempty"`
	Silent   bool          `json:"silent,omitempty"`

	// Forges are the URLs of those for which it has a token.
	Forges []string `json:"forges,omitempty"`

	Sandbox *api.Finding `json:"sandbox,omitempty"`
	// Others are the other harnesses that are ready.
	Others []string `json:"others,omitempty"`
	// ServerWarnings say what is wrong with the MCP servers that were set for it.
	ServerWarnings []string `json:"serverWarnings,omitempty"`
}

// Survey looks at this machine. It runs no harness, and contacts no other machine.
func (e *Equipper) Survey(ctx context.Context, need Need) Survey {
	survey := e.look(ctx, need)
	// What the user has just installed may be on a PATH that their profile has gained since this daemon started.
	if h := survey.Harness; h != nil && (h.State == api.HarnessNeedsNode || h.State == api.HarnessMissing) && rereadPath(ctx) {
		return e.look(ctx, need)
	}
	return survey
}

func rereadPath(ctx context.Context) (changed bool) {
	for _, variable := range proc.LoginEnvironment(ctx) {
		if path, ok := strings.CutPrefix(variable, "PATH="); ok && path != os.Getenv("PATH") {
			return os.Setenv("PATH", path) == nil
		}
	}
	return false
}

func (e *Equipper) look(ctx context.Context, need Need) Survey {
	survey := Survey{FreeBytes: freeBytes(e.opts.Home)}
	if need.Forges {
		survey.Forges = e.signedIn(ctx)
	}
	var err error
	if survey.Git, err = git.CheckVersion(ctx); err != nil {
		survey.GitFailure = api.AsError(err)
	}
	current, err := e.opts.Settings.Current()
	if err != nil {
		survey.BadSettings = api.AsError(err)
	}
	if found, err := e.opts.Harnesses.Describe(ctx, need.Harness); err == nil {
		survey.Harness = &found
	}
	if survey.Harness != nil && survey.Harness.Builtin {
		name, _, _ := strings.Cut(cmp.Or(need.Model, current.DefaultModel), "/")
		providers := e.opts.Providers.Providers()
		if at := slices.IndexFunc(providers, func(p api.Provider) bool { return p.Name == name }); at >= 0 {
			survey.Provider, survey.Silent = &providers[at], isSilent(ctx, providers[at].BaseURL)
		}
	}
	if !need.Thorough {
		return survey
	}
	survey.Sandbox, survey.ServerWarnings = new(e.opts.Agents.SandboxFinding()), e.checkServers()
	for _, other := range e.opts.Harnesses.List(ctx) {
		if other.State == api.HarnessReady && other.Name != need.Harness && !other.Scripted && other.Name != api.HarnessTerminal {
			survey.Others = append(survey.Others, other.Name)
		}
	}
	return survey
}

// isSilent reports whether an address is on this machine, and nothing listens there. A local model server does not move with an agent.
func isSilent(ctx context.Context, address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() != "localhost" && !net.ParseIP(parsed.Hostname()).IsLoopback() {
		return false
	}
	conn, err := (&net.Dialer{Timeout: knockPatience}).DialContext(ctx, "tcp", net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), parsed.Scheme)))
	if err == nil {
		_ = conn.Close()
	}
	return err != nil
}
