package settings

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/jsonc"
	"github.com/spinney-app/spinney/internal/lexical"
)

// GitHubURL is the forge that needs no settings.
const GitHubURL = "https://github.com"

const forgeSecretPrefix = "FORGE_TOKEN_"

// Forge is a server of pull requests. Its key in the settings is where its web pages start.
type Forge struct {
	Kind     api.ForgeKind `json:"kind,omitempty"`
	TokenEnv string        `json:"tokenEnv,omitempty"`
	// SSHHost is the machine that its ssh addresses name, where that is not its web host.
	SSHHost string `json:"sshHost,omitempty"`
}

var (
	knownForges = map[string]api.ForgeKind{GitHubURL: api.ForgeGitHub, "https://codeberg.org": api.ForgeGitea, "https://gitea.com": api.ForgeGitea}

	forgeHost = lexical.Lazy(`^([a-z0-9_][a-z0-9_.-]*|\[[0-9a-f:.]+\])(:\d{1,5})?$`)
	forgePath = lexical.Lazy(`^(/[A-Za-z0-9_~-][A-Za-z0-9_.~-]*)*$`)
	notInName = lexical.Lazy(`[^A-Z0-9]+`)
	plainSite = lexical.Lazy(`^https://[a-z0-9]+(\.[a-z0-9]+)*$`)
)

// ForgeURL gives a forge's address its one spelling. It reports false for text that cannot be one.
func ForgeURL(text string) (string, bool) {
	address, err := url.Parse(text)
	if err != nil || !isWebAddress(text) || address.User != nil || strings.ContainsAny(text, "?#") {
		return "", false
	}
	host := strings.TrimSuffix(strings.ToLower(address.Host), map[string]string{"http": ":80", "https": ":443"}[address.Scheme])
	path := strings.TrimRight(address.Path, "/")
	return address.Scheme + "://" + host + path, forgeHost().MatchString(host) && forgePath().MatchString(path)
}

// KnownForges returns the kinds of the public forges, by their URLs.
func KnownForges() map[string]api.ForgeKind { return maps.Clone(knownForges) }

// SavedForges returns those in the settings by their URLs' one spelling, with their kinds filled in.
func (s Settings) SavedForges() map[string]Forge {
	saved := map[string]Forge{}
	for key, f := range s.Forges {
		address, _ := ForgeURL(key)
		f.Kind = cmp.Or(f.Kind, knownForges[address])
		saved[address] = f
	}
	return saved
}

// ForgeVariables names the environment variables that the settings give for forges' tokens.
func (s Settings) ForgeVariables() (names []string) {
	for _, f := range s.Forges {
		if f.TokenEnv != "" {
			names = append(names, f.TokenEnv)
		}
	}
	return names
}

// ForgeVariables goes by the file as it was last read, so that it can be asked for each program that is started. It takes no lock.
func (f *File) ForgeVariables() []string { return *f.forgeVariables.Load() }

// ForgeSecret is the name under which a forge's token is sent to a host. No two forges share one.
func ForgeSecret(forgeURL string) string {
	_, site, _ := strings.Cut(forgeURL, "://")
	name := forgeSecretPrefix + strings.Trim(notInName().ReplaceAllString(strings.ToUpper(site), "_"), "_")
	if plainSite().MatchString(forgeURL) {
		return name
	}
	sum := sha256.Sum256([]byte(forgeURL))
	return fmt.Sprintf("%s_%X", name, sum[:4])
}

// IsForgeSecret reports whether a host's secret is named like a forge's token.
func IsForgeSecret(name string) bool { return strings.HasPrefix(name, forgeSecretPrefix) }

// ForgeCarrier is the variable that holds such a secret on a host. Only the daemon has it, since no child inherits a name of this shape.
func ForgeCarrier(secret string) string { return "SPINNEY_" + secret }

// CheckForge fails with api.CodeInvalid unless the forge could be written to the settings.
func CheckForge(address string, f Forge) error { return f.validate(address).refusal() }

func (s Settings) validateForges() (found *problem) {
	seen := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(s.Forges)) {
		found = cmp.Or(found, s.Forges[key].validate(key))
		address, _ := ForgeURL(key)
		if seen[address] {
			found = cmp.Or(found, &problem{[]string{"forges", key}, "a forge must be listed only once"})
		}
		seen[address] = true
	}
	return found
}

func (f Forge) validate(key string) *problem {
	at := []string{"forges", key}
	address, ok := ForgeURL(key)
	if !ok {
		return &problem{at, `a forge must be named by where its web pages start, such as https://git.example.com, with no login, "?" or "#"`}
	}
	kind := cmp.Or(f.Kind, knownForges[address])
	return firstUnmet(at,
		rule{"kind", `be "github", or "gitea" for Gitea and Forgejo`, kind == api.ForgeGitHub || kind == api.ForgeGitea},
		rule{"tokenEnv", "be the name of the variable that holds the token, such as GITEA_TOKEN, and never the token", variableName.MatchString(f.TokenEnv) && !tokenShape().MatchString(f.TokenEnv)},
		rule{"tokenEnv", "not name PATH, HOME, or another variable that Spinney, git or the system depends on", !isOwnVariable(f.TokenEnv)},
		rule{"sshHost", "be only a machine's name, such as ssh.example.com", f.SSHHost == "" || forgeHost().MatchString(strings.ToLower(f.SSHHost)) && !withPort().MatchString(f.SSHHost)},
	)
}

// tokenShape is that of GitHub's and Gitea's tokens, which would pass for variables' names.
var tokenShape = lexical.Lazy(`^(gh[pousr]_\w{30,}|github_pat_\w{30,}|[0-9a-f]{40})$`)

// SetForge writes the fields that are set, and keeps whatever else the file says of a forge.
func (f *File) SetForge(address string, entry Forge) error {
	return f.edit(func(doc *jsonc.Document, before Settings) (err error) {
		key, exists := before.forgeKey(address)
		if !exists {
			return doc.Set([]string{"forges", address}, entry)
		}
		for _, field := range [][2]string{{"kind", string(entry.Kind)}, {"tokenEnv", entry.TokenEnv}, {"sshHost", entry.SSHHost}} {
			if field[1] != "" {
				err = errors.Join(err, doc.Set([]string{"forges", key, field[0]}, field[1]))
			}
		}
		return err
	})
}

// RemoveForge also takes a forge's token out of every host's secrets.
func (f *File) RemoveForge(address string) error {
	return f.edit(func(doc *jsonc.Document, before Settings) (err error) {
		if key, exists := before.forgeKey(address); exists {
			err = doc.Delete([]string{"forges", key})
		}
		for name, h := range before.Hosts {
			if at := slices.Index(h.Secrets, ForgeSecret(address)); at >= 0 {
				secrets := slices.Delete(h.Secrets, at, at+1)
				err = errors.Join(err, setOrDelete(doc, []string{"hosts", name, "secrets"}, secrets, len(secrets) == 0))
			}
		}
		return err
	})
}

// addForges adds those that are not there yet.
func (s *Settings) addForges(more map[string]Forge) {
	for address, f := range more {
		if s.Forges == nil {
			s.Forges = map[string]Forge{}
		}
		if _, exists := s.forgeKey(address); !exists {
			s.Forges[address] = f
		}
	}
}

// forgeKey finds a forge as the file spells it.
func (s Settings) forgeKey(address string) (string, bool) {
	for key := range s.Forges {
		if same, _ := ForgeURL(key); same == address {
			return key, true
		}
	}
	return "", false
}
