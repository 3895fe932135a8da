package equip

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/settings"
)

const (
	// Below fullBytes, not even a checkpoint would fit.
	fullBytes, lowBytes = 4 << 20, 1 << 30
	maxListed           = 20
)

// said bounds what another daemon said, and keeps it to one line.
func said(text string) string { return api.OneLine(text, 500) }

// wording turns a site's survey into findings. Every fix and remedy is this daemon's own, so a site cannot ask for a secret of its choosing.
type wording struct {
	e       *Equipper
	current settings.Settings
	site    host.Site
	need    Need
	survey  Survey
	// unprepared is why a pod could not be given the harness.
	unprepared error
}

func fine(name, detail string) api.HostFinding {
	return api.HostFinding{Finding: api.Finding{Name: name, Level: api.LevelInfo, Detail: detail}}
}

func doubt(name, detail, fix string, remedies ...api.HostRemedy) api.HostFinding {
	return api.HostFinding{Finding: api.Finding{Name: name, Level: api.LevelWarning, Detail: detail, Fix: fix}, Remedies: remedies}
}

func lack(code api.Code, name, detail, fix string, remedies ...api.HostRemedy) api.HostFinding {
	return api.HostFinding{Finding: api.Finding{Name: name, Level: api.LevelError, Detail: detail, Fix: fix}, Code: code, Remedies: remedies}
}

func (w *wording) findings() []api.HostFinding {
	findings := []api.HostFinding{w.git()}
	if broken := w.survey.BadSettings; broken != nil {
		findings = append(findings, lack(api.CodeHostFailed, "Settings", "Its own settings are broken: "+said(broken.Message), "", w.shell()...))
	}
	findings = slices.Concat(findings, w.disk(), w.harness())
	if w.need.Thorough {
		findings = slices.Concat(findings, w.secrets(), w.forges(), w.servers(), w.extras())
	}
	return findings
}

func (w *wording) shell() []api.HostRemedy {
	if w.site.Pod != "" {
		return nil
	}
	return []api.HostRemedy{{Kind: api.RemedyTerminal}}
}

// provide says how to get a program there.
func (w *wording) provide(program string) string {
	if w.site.Pod != "" {
		return fmt.Sprintf("Set the host's image to one that has %s.", program)
	}
	return fmt.Sprintf("Install %s there, on the PATH of your login shell. `spinney host shell %s` opens one.", program, w.site.Host)
}

func (w *wording) git() api.HostFinding {
	switch version := said(w.survey.Git); {
	case w.survey.GitFailure == nil:
		return fine("Git", version)
	case version == "":
		return lack(api.CodeHostFailed, "Git", "Git was not found there.", w.provide("git 2.39 or newer"), w.shell()...)
	default:
		return lack(api.CodeHostFailed, "Git", "Its git, "+version+", is too old.", w.provide("git 2.39 or newer"), w.shell()...)
	}
}

func (w *wording) disk() []api.HostFinding {
	if w.survey.FreeBytes == nil {
		return nil
	}
	free, fix := *w.survey.FreeBytes, "Free some space there, or set the host's home to a folder on a larger disk."
	if w.site.Pod != "" {
		fix = "Raise the host's storage."
	}
	switch {
	case free < fullBytes:
		return []api.HostFinding{lack(api.CodeHostFailed, "Disk", "Its disk is full.", fix, w.shell()...)}
	case free < lowBytes:
		return []api.HostFinding{doubt("Disk", fmt.Sprintf("Only %d MiB are free.", free>>20), fix, w.shell()...)}
	default:
		return []api.HostFinding{fine("Disk", fmt.Sprintf("%d GiB are free.", free>>30))}
	}
}

func (w *wording) harness() []api.HostFinding {
	h, name := w.survey.Harness, w.need.Harness
	if h == nil {
		return []api.HostFinding{lack(api.CodeHarnessMissing, "Harness", fmt.Sprintf("It knows no harness named %q.", name), "Define it in the settings, or choose another.")}
	}
	label, detail := said(h.Label), said(h.Detail)
	switch h.State {
	case api.HarnessReady, api.HarnessNeedsLogin, api.HarnessLoggingIn:
		if h.Builtin {
			return []api.HostFinding{w.provider()}
		}
		return append([]api.HostFinding{fine("Harness", label+" is there.")}, w.login()...)
	case api.HarnessNeedsNode:
		return []api.HostFinding{lack(api.CodeHarnessMissing, "Harness", label+" cannot run there. "+detail, w.provide("Node.js 22 or newer, with npm"), w.shell()...)}
	case api.HarnessNeedsInstall, api.HarnessInstalling:
		return []api.HostFinding{w.uninstalled(label)}
	default:
		return []api.HostFinding{lack(api.CodeHarnessMissing, "Harness", label+" cannot run there. "+detail, w.provide("that program"), w.shell()...)}
	}
}

func (w *wording) uninstalled(label string) api.HostFinding {
	finding := lack(api.CodeHarnessMissing, "Harness", label+" is not installed there.",
		fmt.Sprintf("Install it with `spinney host install %s %s`.", w.site.Host, w.need.Harness), api.HostRemedy{Kind: api.RemedyInstall, Harness: w.need.Harness})
	if w.site.Pod != "" {
		finding.Fix, finding.Remedies = "Let the pods reach npm's registry, or set the host's image to one that has the harness.", nil
	}
	failure := link.Clean(w.survey.Harness.Error)
	if w.unprepared != nil {
		failure = api.AsError(w.unprepared)
	}
	if failure != nil {
		finding.Detail, finding.Output = said(failure.Message), failure.Output
	}
	return finding
}

func (w *wording) login() []api.HostFinding {
	h := w.survey.Harness
	if h.State == api.HarnessReady && h.Account == "" {
		return nil
	} else if h.State == api.HarnessReady {
		return []api.HostFinding{fine("Login", "Paid by "+said(h.Account))}
	}
	finding := lack(api.CodeHarnessLogin, "Login", said(h.Label)+" has no login there. "+said(h.Detail), "")
	if w.unprepared != nil {
		finding.Detail = said(w.unprepared.Error())
	}
	var ways []string
	if w.site.Pod == "" {
		finding.Remedies = []api.HostRemedy{{Kind: api.RemedyLogin, Harness: w.need.Harness}}
		ways = append(ways, fmt.Sprintf("log in with `spinney host login %s %s`", w.site.Host, w.need.Harness))
	}
	keys := slices.Concat(secretsOf(w.current.Harnesses[w.need.Harness]), harnessKeys[w.need.Harness])
	if key := w.likeliest(keys); key != "" {
		finding.Remedies, ways = append(finding.Remedies, sending(key)), append(ways, "send a key with "+w.sendCommand(key))
	}
	if len(ways) > 0 {
		finding.Fix = "To mend that, " + strings.Join(ways, ", or ") + "."
	}
	return []api.HostFinding{finding}
}

// likeliest picks the first of some variables that this machine has and the host was not sent, or else the first of all.
func (w *wording) likeliest(variables []string) string {
	for _, variable := range variables {
		if s := w.e.sourceOf(w.site.Host, variable, w.current); s.Source != "" && !s.Sent {
			return variable
		}
	}
	return cmp.Or(variables...)
}

func sending(variable string) api.HostRemedy {
	return api.HostRemedy{Kind: api.RemedySecret, Secret: variable}
}

func (w *wording) sendCommand(variable string) string {
	return fmt.Sprintf("`spinney host secret send %s %s`", w.site.Host, variable)
}

func (w *wording) provider() api.HostFinding {
	there := w.survey.Provider
	name, _, _ := strings.Cut(cmp.Or(w.need.Model, w.current.DefaultModel), "/")
	switch {
	case there == nil && name != "":
		return lack(api.CodeHarnessLogin, "Provider", fmt.Sprintf("It knows no provider named %q.", name), "Add it with `spinney provider add`, or choose another model.")
	case there == nil && w.survey.Harness.State == api.HarnessReady:
		return fine("Provider", said(w.survey.Harness.Detail))
	case there != nil && there.Ready && w.survey.Silent:
		return lack(api.CodeHostFailed, "Provider", fmt.Sprintf("%s is at %s, which there means that machine itself, and nothing answers.", name, said(there.BaseURL)),
			"Run the model server there too, or give the provider an address that the host can reach.")
	case there != nil && there.Ready:
		return fine("Provider", said(there.Label)+" is ready there.")
	}
	var keys []string
	for _, stored := range w.e.opts.Providers.StoredKeys() {
		if name == "" || stored.Provider == name {
			keys = append(keys, stored.Variable)
		}
	}
	if own, _ := w.current.Provider(name); name == "" {
		keys = append(keys, w.current.KeyVariables()...)
	} else if own.APIKeyEnv != "" {
		keys = append(keys, own.APIKeyEnv)
	}
	finding := lack(api.CodeHarnessLogin, "Provider", cmp.Or(name, "The built-in harness")+" has no key there.", "")
	if key := w.likeliest(keys); key != "" {
		finding.Fix, finding.Remedies = "Send one with "+w.sendCommand(key)+".", []api.HostRemedy{sending(key)}
	}
	return finding
}

func (w *wording) secrets() (findings []api.HostFinding) {
	sent := w.current.Hosts[w.site.Host].Secrets
	for _, variable := range w.e.Withheld(w.site.Host, w.need.Harness) {
		findings = append(findings, doubt("Secrets", fmt.Sprintf("%s, in the settings of %s, looks like a secret, so it stays on this machine.", variable, w.need.Harness),
			"If the harness needs it there, send it with "+w.sendCommand(variable)+".", sending(variable)))
	}
	for _, variable := range sent {
		if w.e.sourceOf(w.site.Host, variable, w.current).Source == "" {
			findings = append(findings, doubt("Secrets", variable+" is to be sent there, and this machine has no value for it now.",
				"Give one with "+w.sendCommand(variable)+".", sending(variable)))
		}
	}
	if unread := w.e.approvedFor(w.site.Host, w.current).unread; unread != nil {
		findings = append(findings, doubt("Secrets", unread.Error(), ""))
	}
	if len(findings) == 0 && len(sent) > 0 {
		return []api.HostFinding{fine("Secrets", "It has "+strings.Join(sent, ", ")+".")}
	}
	return findings
}

func (w *wording) servers() (findings []api.HostFinding) {
	for _, warning := range few(w.survey.ServerWarnings) {
		findings = append(findings, doubt("MCP servers", warning, ""))
	}
	if set := w.current.Hosts[w.site.Host].MCPServers; len(findings) == 0 && len(set) > 0 {
		return []api.HostFinding{fine("MCP servers", "Its agents get "+strings.Join(slices.Sorted(maps.Keys(set)), ", ")+".")}
	}
	return findings
}

func (w *wording) extras() (findings []api.HostFinding) {
	if box := w.survey.Sandbox; box != nil && box.Level == api.LevelInfo {
		findings = append(findings, fine("Sandbox", said(box.Detail)))
	} else if box != nil {
		findings = append(findings, doubt("Sandbox", said(box.Detail), said(box.Fix)))
	}
	if others := few(w.survey.Others); len(others) > 0 {
		findings = append(findings, fine("Other harnesses", "Ready there: "+strings.Join(others, ", ")+"."))
	}
	return findings
}

func few(texts []string) (bounded []string) {
	for _, text := range texts[:min(len(texts), maxListed)] {
		bounded = append(bounded, said(text))
	}
	return bounded
}
