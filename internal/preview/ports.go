package preview

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/store"
)

var notInVariableName = regexp.MustCompile(`[^A-Z0-9]`)

// portChoice is the port that a script gets.
type portChoice struct {
	own int
	// variables name the port of each script that shares its range, so that they can find one another.
	variables []string
	warnings  []string
}

// choosePorts gives the scripts of a checkout its ten ports in their order, so that each keeps its address from run to run.
// One whose port is taken, or that comes after the tenth, gets the last that is free.
func (r *Runs) choosePorts(ctx context.Context, agent api.Agent, scripts []setup.Script, script setup.Script, runs []*run) (choice portChoice, err error) {
	var first int
	err = r.opts.Store.Write(ctx, func(tx *store.Tx) (err error) {
		first, err = setup.FirstPort(ctx, tx, agent, script.Checkout)
		return err
	})
	if err != nil {
		return choice, err
	}
	if first == 0 {
		return choice, api.Errorf(api.CodeRefused, "Every range of ports is reserved, so the script was not run. Discard an agent that you no longer need.")
	}
	last := first + setup.PortsEach - 1
	sharing := slices.DeleteFunc(slices.Clone(scripts), func(s setup.Script) bool { return s.Checkout.Port != script.Checkout.Port })
	runs = slices.DeleteFunc(slices.Clone(runs), (*run).ended)
	isFree := func(port int) bool {
		return port <= last && !slices.ContainsFunc(runs, func(each *run) bool { return each.describe().Port == port }) && !accepts(ctx, port)
	}

	usual := first + slices.Index(sharing, script)
	if choice.own = usual; !isFree(usual) {
		for choice.own = last; !isFree(choice.own); choice.own-- {
			if choice.own == first {
				return choice, api.Errorf(api.CodeRefused, "Ports %d to %d are all in use, so the script was not run. Stop a script, or the program that holds one.", first, last)
			}
		}
		if usual <= last {
			choice.warnings = []string{fmt.Sprintf("Another program has port %d, so this run was given %d.", usual, choice.own)}
		}
	}
	for i, other := range sharing {
		port := first + i
		if running := runOf(runs, other.Checkout.Root, other.Name); running != nil {
			port = running.describe().Port
		} else if other == script {
			port = choice.own
		}
		if port <= last {
			choice.variables = append(choice.variables, fmt.Sprintf("SPINNEY_PORT_%s=%d", notInVariableName.ReplaceAllString(strings.ToUpper(other.Name), "_"), port))
		}
	}
	return choice, nil
}
