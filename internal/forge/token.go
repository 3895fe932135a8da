package forge

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/settings"
)

const (
	fromGH        = "gh"
	maxTokenBytes = 4 << 10
	// How long it is remembered that gh gave a token, or had none.
	ghLife, ghNoneLife = 5 * time.Minute, 5 * time.Second
)

// gitHubVariables are for github.com, in the order in which gh reads them.
var gitHubVariables = []string{"GH_TOKEN", "GITHUB_TOKEN"}

// TokenSource is where a forge's token is on this machine.
type TokenSource struct {
	// Place is as api.Forge has it, and is empty if there is no token.
	Place    string
	Variable string
	Hint     string
	Read     func() (string, error)
}

// NoToken is the failure of what needs a token that is not there.
func NoToken(forgeURL string) *api.Error {
	failure := api.Errorf(api.CodeForgeLogin, "You are not signed in to %s. Give a token in Settings > Forges, or with `spinney forge add %[1]s`.", forgeURL)
	failure.Forge = forgeURL
	return failure
}

func storedName(forgeURL string) string { return "forge " + forgeURL }

// isToken is true of what is safe in a header, and as a line for git.
func isToken(text string) bool {
	return text != "" && len(text) <= maxTokenBytes && !strings.ContainsFunc(text, func(c rune) bool { return c <= ' ' || c > '~' })
}

// TokenOf finds the token of a forge that is known. It contacts no forge, and makes no call to the keyring.
func (r *Registry) TokenOf(ctx context.Context, forgeURL string) TokenSource {
	if d, known := r.lookUp(forgeURL); known {
		return r.sourceOf(ctx, d)
	}
	return TokenSource{}
}

// sourceOf prefers a stored token, so that giving one always has an effect.
func (r *Registry) sourceOf(ctx context.Context, d definition) TokenSource {
	if stored, found := r.opts.Keys.Describe(storedName(d.url)); found {
		return TokenSource{Place: string(stored.Place), Hint: stored.Hint, Read: func() (string, error) { return r.opts.Keys.Get(storedName(d.url), d.url) }}
	}
	atHand := func(place, variable, token string) TokenSource {
		return TokenSource{Place: place, Variable: variable, Hint: secret.Hint(token), Read: func() (string, error) { return token, nil }}
	}
	for _, variable := range r.variablesOf(d) {
		if token := secret.FromEnvironment(variable); isToken(token) {
			return atHand(string(secret.InEnvironment), variable, token)
		}
	}
	if token := r.askGH(ctx, d); token != "" {
		return atHand(fromGH, "", token)
	}
	return TokenSource{}
}

func (r *Registry) variablesOf(d definition) []string {
	variables := []string{settings.ForgeCarrier(settings.ForgeSecret(d.url))}
	if d.TokenEnv != "" {
		return append(variables, d.TokenEnv)
	} else if d.url != settings.GitHubURL {
		return variables
	}
	claimed := r.current().ForgeVariables()
	return append(variables, slices.DeleteFunc(slices.Clone(gitHubVariables), func(name string) bool { return slices.Contains(claimed, name) })...)
}

// askGH gets only what gh has stored for this very site. Its variables are left out, since it would give their tokens for any site.
func (r *Registry) askGH(ctx context.Context, d definition) string {
	scheme, site, _ := strings.Cut(d.url, "://")
	if d.Kind != api.ForgeGitHub || strings.Contains(site, "/") || scheme != "https" && !d.saved {
		return ""
	}
	return r.gh.get(ctx, d.url, func() (string, time.Duration) {
		env := slices.DeleteFunc(proc.Inherited(), func(variable string) bool {
			name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
			return slices.Contains(gitHubVariables, name) || name == "GH_ENTERPRISE_TOKEN" || name == "GITHUB_ENTERPRISE_TOKEN"
		})
		env = append(env, "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
		if token := strings.TrimSpace(printedBy(ctx, env, "gh", "auth", "token", "--hostname", site)); isToken(token) {
			return token, ghLife
		}
		return "", ghNoneLife
	})
}

// readToken returns nothing, and no error, if there is none.
func (r *Registry) readToken(ctx context.Context, d definition) (string, error) {
	source := r.sourceOf(ctx, d)
	if source.Read == nil {
		return "", ctx.Err()
	}
	token, err := source.Read()
	if err != nil {
		failure := api.Errorf(api.CodeForgeLogin, "Cannot read the token of %s: %v. Unlock the keyring, or give it again with `spinney forge add %[1]s`.", d.url, err)
		failure.Forge = d.url
		return "", failure
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.given[d.url] = token
	return token, nil
}

// Redact takes the tokens in use, and the logins in URLs, out of what git or a hook printed.
func (r *Registry) Redact(text string) string {
	r.mu.Lock()
	tokens := slices.Collect(maps.Values(r.given))
	r.mu.Unlock()
	for _, token := range tokens {
		text = secret.Redact(text, token)
	}
	return Shown(text)
}

const gitTokenVariable = "SPINNEY_GIT_TOKEN"

// gitHelper takes the place of the user's credential helpers, and asks them itself. Were it only added to them, git would
// have them store the token. Its %d is how many settings the environment held before.
const gitHelper = `!f() { export GIT_CONFIG_COUNT=%d GIT_TERMINAL_PROMPT=0; case "$1" in ` +
	`get) git credential fill 2>/dev/null || printf 'username=x-access-token\npassword=%%s\n' "$` + gitTokenVariable + `";; ` +
	`erase) git credential reject;; esac; }; f`

// GitLogin returns the variables that let git sign in to a forge with its token, after the user's own helpers. There are none without a token.
// Give them only to a fetch or a push. Its hooks get them too, as Git LFS's must.
func (r *Registry) GitLogin(ctx context.Context, forgeURL string) []string {
	d, err := r.define(ctx, forgeURL)
	if err != nil {
		return nil
	}
	token, err := r.readToken(ctx, d)
	if err != nil || token == "" {
		return nil
	}
	before, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // git refuses anything else by itself
	env := []string{gitTokenVariable + "=" + token, "GIT_ASKPASS=", fmt.Sprint("GIT_CONFIG_COUNT=", before+2)}
	for i, helper := range []string{"", fmt.Sprintf(gitHelper, before)} {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=credential.%s.helper", before+i, d.url), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", before+i, helper))
	}
	return env
}
