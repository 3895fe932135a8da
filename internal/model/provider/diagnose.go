package provider

import (
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// Diagnose says which providers are ready, and what is amiss with them. It makes no request.
func (r *Registry) Diagnose() []api.Finding {
	var ready []string
	var warnings []api.Finding
	warn := func(name, detail, fix string) {
		warnings = append(warnings, api.Finding{Name: name, Level: api.LevelWarning, Detail: detail, Fix: fix})
	}
	for _, p := range r.all() {
		switch {
		case p.key.Place != "":
			ready = append(ready, fmt.Sprintf("%s (key in the %s)", p.name, p.key.Place))
		case p.ready():
			ready = append(ready, p.name)
		case p.custom || p.unusedKey != "":
			warn("Provider "+p.name, strings.TrimSpace("It has no key. "+p.unusedKey), p.keyFix())
		}
		if p.key.Place != "" && inTheClear(p.BaseURL) {
			warn("Provider "+p.name, "Its key travels unencrypted to "+p.BaseURL+".", "Use an https address.")
		}
	}
	current := r.current()
	for _, chosen := range [][2]string{{"defaultModel", current.DefaultModel}, {"fallbackModel", current.FallbackModel}} {
		name, _, _ := strings.Cut(chosen[1], "/")
		if p, err := r.find(name); name != "" && err != nil {
			warn("Models", fmt.Sprintf("%s is %s, and there is no provider %s.", chosen[0], chosen[1], name), "Correct it in the settings, or run `spinney provider add`.")
		} else if name != "" && !p.ready() {
			warn("Models", fmt.Sprintf("%s is %s, and %s has no key.", chosen[0], chosen[1], p.label()), p.keyFix())
		}
	}
	summary := api.Finding{Name: "Providers", Level: api.LevelInfo, Detail: strings.Join(ready, ", ")}
	if len(ready) == 0 {
		summary.Detail = "None is ready. Only the built-in harness needs one."
	}
	return append([]api.Finding{summary}, warnings...)
}

func inTheClear(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Scheme == "http" && parsed.Hostname() != "localhost" && !net.ParseIP(parsed.Hostname()).IsLoopback()
}
