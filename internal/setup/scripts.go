package setup

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// Script is a run script, and where it runs.
type Script struct {
	repoconfig.RunScript
	Checkout api.Checkout
	// Dir is the project's folder in the checkout, and MainDir the same in the main checkout.
	Dir, MainDir string
}

// FindScripts reads the run scripts of some checkouts, from the places in which Find looks. Roots that share a file have them once.
func FindScripts(checkouts []api.Checkout) (scripts []Script, warnings []string) {
	var seen []string
	for _, checkout := range checkouts {
		dir, mainDir := checkout.Path, checkout.Root
		found, problems := repoconfig.FindRunScripts([]string{dir, mainDir})
		if len(found)+len(problems) == 0 && !checkout.NotIsolated {
			top, err := git.FindTop(dir)
			if mainTop, mainErr := git.FindTop(mainDir); err == nil && mainErr == nil && mainTop != mainDir {
				dir, mainDir = top, mainTop
				found, problems = repoconfig.FindRunScripts([]string{dir, mainDir})
			}
		}
		if slices.Contains(seen, dir) {
			continue
		}
		seen, warnings = append(seen, dir), append(warnings, problems...)
		for _, script := range found {
			scripts = append(scripts, Script{RunScript: script, Checkout: checkout, Dir: dir, MainDir: mainDir})
		}
	}
	return scripts, warnings
}

// Grant is what the user approves before the script runs.
func (s Script) Grant() repoconfig.Grant { return s.RunScript.Grant(s.Dir, s.MainDir) }

// Args starts the command as it was read, in the shell that a setup would have.
func (s Script) Args() []string { return lineArgs(runtime.GOOS, s.Command) }

// Variables returns what the script is told: all that a setup is, but with a port of its own.
func (s Script) Variables(port int) []string {
	plan := Plan{Dir: s.Dir, MainDir: s.MainDir, checkout: s.Checkout}
	plan.checkout.Port = port
	return append(plan.variables(), fmt.Sprint("PORT=", port), "BROWSER=none") // many servers would open a tab
}
