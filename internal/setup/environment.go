package setup

import (
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// Boot is what a project runs each time its pod starts: the plan's one command, if it has any, and then its terminals.
type Boot struct {
	Plan
	Terminals []api.ScriptRef
	// Grants must all be approved first.
	Grants []repoconfig.Grant
}

// FindBoots reads some checkouts' boots, from the places in which Find looks. Roots that share a file have it once.
func FindBoots(checkouts []api.Checkout) (boots []Boot) {
	for _, checkout := range checkouts {
		boot := readBoot(checkout, checkout.Path, checkout.Root)
		if len(boot.Grants) == 0 && !checkout.NotIsolated {
			top, err := git.FindTop(checkout.Path)
			if mainTop, mainErr := git.FindTop(checkout.Root); err == nil && mainErr == nil && mainTop != checkout.Root {
				boot = readBoot(checkout, top, mainTop)
			}
		}
		if len(boot.Grants) > 0 && !slices.ContainsFunc(boots, func(other Boot) bool { return other.Dir == boot.Dir }) {
			boots = append(boots, boot)
		}
	}
	return boots
}

func readBoot(checkout api.Checkout, dir, mainDir string) Boot {
	found := repoconfig.FindEnvironment([]string{dir, mainDir})
	boot := Boot{Plan: Plan{Dir: dir, MainDir: mainDir, checkout: checkout}}
	for _, start := range found.Start {
		boot.Recipe = repoconfig.Recipe{Purpose: api.PurposeRun, Source: start.Source, Commands: []string{start.Command}}
		boot.Grants = append(boot.Grants, start.Grant(dir, mainDir))
	}
	for _, terminal := range found.Terminals {
		boot.Terminals = append(boot.Terminals, api.ScriptRef{Name: terminal.Name, Root: checkout.Root})
		boot.Grants = append(boot.Grants, terminal.Grant(dir, mainDir))
	}
	return boot
}
