package equip

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/settings"
)

// forgeSource fills in a secret that stands for a forge's token, from wherever this machine has that.
func (e *Equipper) forgeSource(s source) source {
	token := e.opts.Forges.TokenOf(context.Background(), s.Forge) // gh has a time limit of its own
	if token.Read == nil {
		return s
	}
	s.Hint, s.read = token.Hint, token.Read
	switch {
	case token.Variable != "":
		s.Source = "Your token for " + s.Forge + ", from " + token.Variable
	case token.Place == "gh":
		s.Source = "Your token for " + s.Forge + ", from gh"
	default:
		s.Source = "Your stored token for " + s.Forge
	}
	return s
}

// forgeURLs lists the forges that a host knows: github.com, and those in the settings.
func forgeURLs(current settings.Settings) []string {
	addresses := slices.AppendSeq([]string{settings.GitHubURL}, maps.Keys(current.SavedForges()))
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// pinForge refuses a name that stands for no forge, and sees that the host will be given the forge with its settings.
func (e *Equipper) pinForge(hostName, secretName string) error {
	if !settings.IsForgeSecret(secretName) {
		return nil
	}
	address, found := e.opts.Forges.BySecret(secretName)
	if !found {
		return api.Errorf(api.CodeNotFound, "That name is kept for a forge's token, and is no forge's. Send one with `spinney forge send %s URL`.", hostName)
	}
	return e.opts.Forges.Pin(address)
}

// signedIn returns the forges for which this daemon has a token.
func (e *Equipper) signedIn(ctx context.Context) []string {
	return slices.DeleteFunc(forgeURLs(e.current()), func(address string) bool { return e.opts.Forges.TokenOf(ctx, address).Place == "" })
}

// RequireForge fails with api.CodeForgeTokenMissing unless a host's daemons have a forge's token. The error names the secret to send.
// It opens no link. Call it before asking a host for unattended work on that forge.
func (e *Equipper) RequireForge(ctx context.Context, hostName, forgeURL string) error {
	if hostName == "" || hostName == api.HostLocal {
		return nil
	}
	hostName, _, err := e.find(hostName)
	if err != nil {
		return err
	}
	current, name := e.current(), settings.ForgeSecret(forgeURL)
	names := []string{name}
	if forgeURL == settings.GitHubURL {
		names = append(names, "GH_TOKEN", "GITHUB_TOKEN")
	}
	approved := slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains(current.Hosts[hostName].Secrets, name) && e.sourceOf(hostName, name, current).read != nil
	})
	for _, s := range e.live() {
		if s.site.Host != hostName {
			continue
		}
		if approved {
			_ = e.send(ctx, s) // a new token may be waiting; a link that is lost gets it with the next
		} else if s.site == (host.Site{Host: hostName}) { // it may have a login of its own
			survey, _ := link.Call[Survey](ctx, s.link, http.MethodPost, SurveyPath, Need{Forges: true})
			approved = slices.Contains(survey.Forges, forgeURL)
		}
	}
	if approved {
		return nil
	}
	failure := api.Errorf(api.CodeForgeTokenMissing, "%s has no token for %s, which it needs to push and to reply while this machine is away. Send yours with %s.",
		hostName, forgeURL, sendForgeCommand(hostName, forgeURL))
	failure.Host, failure.Forge, failure.Secret = hostName, forgeURL, name
	return failure
}

func sendForgeCommand(hostName, forgeURL string) string {
	return fmt.Sprintf("`spinney forge send %s %s`", hostName, forgeURL)
}

// forges says which tokens a site has. A missing one is no fault, since only unattended work needs it.
func (w *wording) forges() (findings []api.HostFinding) {
	saved := w.current.SavedForges()
	for _, address := range forgeURLs(w.current) {
		name := settings.ForgeSecret(address)
		if _, isSaved := saved[address]; slices.Contains(w.survey.Forges, address) {
			findings = append(findings, fine("Forge", "It has a token for "+address+"."))
		} else if isSaved || w.e.sourceOf(w.site.Host, name, w.current).Source != "" {
			finding := fine("Forge", "It has no token for "+address+". Only autopilot, and pull requests that open by themselves, need one there.")
			finding.Fix, finding.Remedies = "Send yours with "+sendForgeCommand(w.site.Host, address)+".", []api.HostRemedy{sending(name)}
			findings = append(findings, finding)
		}
	}
	return findings
}
