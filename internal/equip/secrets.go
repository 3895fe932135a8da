package equip

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/secret"
	"github.com/spinney-app/spinney/internal/settings"
)

// pastedAddress is what the store of keys has in place of a provider's address.
const pastedAddress = "host"

// harnessKeys are the variables with which each preset needs no login, the usual one first.
var harnessKeys = map[string][]string{
	"claude":   {"ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN"},
	"codex":    {"OPENAI_API_KEY", "CODEX_API_KEY"},
	"gemini":   {"GEMINI_API_KEY"},
	"qwen":     {"OPENAI_API_KEY"},
	"opencode": {"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY"},
	"copilot":  {"COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"},
	"cursor":   {"CURSOR_API_KEY"},
}

var forgeTokens = []string{"GH_TOKEN", "GITHUB_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN"}

// addressOf names the variable that says which server a key in the environment is for. It goes with the key, which would otherwise be tried on the vendor.
var addressOf = map[string]string{
	"ANTHROPIC_API_KEY": "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN": "ANTHROPIC_BASE_URL", "OPENAI_API_KEY": "OPENAI_BASE_URL", "GEMINI_API_KEY": "GOOGLE_GEMINI_BASE_URL",
}

// source is where a secret's value is on this machine.
type source struct {
	api.HostSecret
	// read is nil if there is no value for all programs there.
	read          func() (string, error)
	inEnvironment bool
	// harnesses have a value of their own for it in the settings.
	harnesses []string
}

func pastedName(hostName, variable string) string { return "host " + hostName + " " + variable }

// sourceOf makes no call to the keyring. A value that was given for the host beats every other.
func (e *Equipper) sourceOf(hostName, variable string, current settings.Settings) source {
	s := source{HostSecret: api.HostSecret{Name: variable, Sent: slices.Contains(current.Hosts[hostName].Secrets, variable)}}
	if settings.IsForgeSecret(variable) {
		s.Forge, _ = e.opts.Forges.BySecret(variable)
	}
	if stored, found := e.opts.Keys.Describe(pastedName(hostName, variable)); found && s.Sent {
		s.Source, s.Hint, s.Pasted = "Given for this host", stored.Hint, true
		s.read = func() (string, error) { return e.opts.Keys.Get(pastedName(hostName, variable), pastedAddress) }
		return s
	}
	if settings.IsForgeSecret(variable) {
		return e.forgeSource(s)
	}
	for _, key := range e.opts.Providers.StoredKeys() {
		if key.Variable == variable && s.read == nil {
			s.Source, s.Hint, s.read = "The stored key of "+key.Label, key.Hint, key.Read
		}
	}
	if value := secret.FromEnvironment(variable); value != "" && s.read == nil {
		s.Source, s.Hint, s.inEnvironment = "From this machine's environment", secret.Hint(value), true
		s.read = func() (string, error) { return value, nil }
	}
	for _, name := range slices.Sorted(maps.Keys(current.Harnesses)) {
		if value := current.Harnesses[name].Env[variable]; repoconfig.LooksSecret(variable, value) {
			s.harnesses, s.Hint = append(s.harnesses, name), cmp.Or(s.Hint, secret.Hint(value))
		}
	}
	if own := "settings of the harness " + strings.Join(s.harnesses, ", "); len(s.harnesses) > 0 && s.Source == "" {
		s.Source = "From the " + own
	} else if len(s.harnesses) > 0 {
		s.Source += ", and the " + own
	}
	return s
}

// approved is a host's secrets as its daemon gets them. See Kit.
type approved struct {
	values  map[string]string
	private map[string]map[string]string
	// unread says why some have no value.
	unread error
}

func (e *Equipper) approvedFor(hostName string, current settings.Settings) approved {
	a := approved{values: map[string]string{}, private: map[string]map[string]string{}}
	for _, variable := range current.Hosts[hostName].Secrets {
		s := e.sourceOf(hostName, variable, current)
		for _, name := range s.harnesses {
			// No child inherits a variable whose name starts so.
			carrier := fmt.Sprintf("SPINNEY_TOKEN_%.8X", sha256.Sum256([]byte(name+"="+variable)))
			if a.values[carrier] = current.Harnesses[name].Env[variable]; a.private[name] == nil {
				a.private[name] = map[string]string{}
			}
			a.private[name][variable] = carrier
		}
		if s.read == nil && len(s.harnesses) > 0 {
			continue
		}
		there := variable
		if settings.IsForgeSecret(variable) {
			if there = settings.ForgeCarrier(variable); s.Forge == "" { // the forge has been taken out of the settings
				continue
			}
		}
		var err error
		if a.values[there] = ""; s.read != nil {
			a.values[there], err = e.read(hostName, s)
		}
		if err != nil {
			a.unread = api.Errorf(api.CodeHostFailed, "Cannot read %s for the host %s: %v. Unlock the keyring, or send it again.", variable, hostName, err)
		}
		if address := addressOf[variable]; s.inEnvironment && os.Getenv(address) != "" || s.read == nil && address != "" {
			a.values[address] = os.Getenv(address)
		}
	}
	return a
}

// read does not try again what has failed. A kit is made every few seconds while agents work, and each try may ask the user to unlock the keyring.
func (e *Equipper) read(hostName string, s source) (string, error) {
	name := pastedName(hostName, s.Name)
	if failure, failed := e.unreadable.Load(name); failed {
		return "", failure.(error)
	}
	value, err := s.read()
	if err != nil {
		e.unreadable.Store(name, err)
	}
	return value, err
}

// askKeyringAgain is for a new link, and for what the user does.
func (e *Equipper) askKeyringAgain() { e.unreadable.Clear() }

// Secrets returns the variables that a cluster's pods are to start with, as in a Kit. The error says why some could not be read.
func (e *Equipper) Secrets(hostName string) (map[string]string, error) {
	e.askKeyringAgain()
	a := e.approvedFor(hostName, e.current())
	return a.values, a.unread
}

// OnSecretsChanged adds what must be done when Secrets has another answer for a cluster.
func (e *Equipper) OnSecretsChanged(fn func(ctx context.Context, hostName string) error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.secretsChanged = append(e.secretsChanged, fn)
}

func (e *Equipper) tellCluster(ctx context.Context, hostName string) (err error) {
	e.mu.Lock()
	listeners := slices.Clone(e.secretsChanged)
	e.mu.Unlock()
	for _, tell := range listeners {
		err = errors.Join(err, tell(ctx, hostName))
	}
	return err
}

// ListSecrets lists those that a host is sent, and the keys and tokens on this machine that its agents are likely to want.
func (e *Equipper) ListSecrets(name string) (api.HostSecrets, error) {
	name, target, err := e.find(name)
	if err != nil {
		return api.HostSecrets{}, err
	}
	current := e.current()
	names := slices.Concat(target.Secrets, forgeTokens, current.KeyVariables(), slices.Concat(slices.Collect(maps.Values(harnessKeys))...))
	for _, key := range e.opts.Providers.StoredKeys() {
		names = append(names, key.Variable)
	}
	for _, address := range forgeURLs(current) {
		names = append(names, settings.ForgeSecret(address))
	}
	for _, h := range current.Harnesses {
		names = append(names, secretsOf(h)...)
	}
	for _, server := range target.MCPServers {
		names = append(names, repoconfig.VariablesIn(string(server))...)
	}
	slices.Sort(names)
	list := api.HostSecrets{Secrets: []api.HostSecret{}}
	for _, variable := range slices.Compact(names) {
		if s := e.sourceOf(name, variable, current); s.Sent || s.Source != "" && settings.CheckSecretName(variable) == nil {
			list.Secrets = append(list.Secrets, s.HostSecret)
		}
	}
	return list, nil
}

// secretsOf names the variables of a harness that stay on this machine unless they are approved.
func secretsOf(h settings.Harness) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(h.Env)) {
		if repoconfig.LooksSecret(name, h.Env[name]) {
			names = append(names, name)
		}
	}
	return names
}

// Withheld names the variables in a harness's settings that a host is not given, because they look like secrets and were not approved for it.
func (e *Equipper) Withheld(hostName, harness string) []string {
	current := e.current()
	return slices.DeleteFunc(secretsOf(current.Harnesses[harness]), func(name string) bool { return slices.Contains(current.Hosts[hostName].Secrets, name) })
}
