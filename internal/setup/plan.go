// Package setup gets a new worktree ready: it copies the ignored files that the repository asks for, and
// runs its setup commands, and at the end its teardown. It also says how run scripts start.
// What runs is the plan that was read, whatever its files hold by then.
package setup

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// Plan is a project's setup and teardown, and where they run.
type Plan struct {
	repoconfig.Recipe // the setup
	Teardown          repoconfig.Recipe
	// Dir is the project's folder in the checkout, and MainDir the same in the main checkout.
	Dir, MainDir string
	checkout     api.Checkout
	onlyMain     bool
}

// Find reads a checkout's plan from the checkout itself, or else from the main one. A root that is a subfolder,
// and has no commands of its own, uses its repository's. An error is about the setup, and leaves the rest of the plan good.
func Find(checkout api.Checkout) (Plan, error) { return find(checkout, false) }

// FindInMain is Find, but passes over the checkout's own files. The plan still runs in the checkout.
func FindInMain(checkout api.Checkout) (Plan, error) { return find(checkout, true) }

func find(checkout api.Checkout, onlyMain bool) (plan Plan, err error) {
	plan = Plan{Dir: checkout.Path, MainDir: checkout.Root, checkout: checkout, onlyMain: onlyMain}
	if err := plan.read(); err != nil || plan.Source+plan.Teardown.Source != "" {
		return plan, err
	}
	mainTop, err := git.FindTop(checkout.Root)
	if err != nil || mainTop == checkout.Root {
		return plan, err
	}
	top, err := git.FindTop(checkout.Path)
	if err != nil {
		return plan, err
	}
	plan.Dir, plan.MainDir = top, mainTop
	err = plan.read()
	return plan, err
}

func (p *Plan) read() (err error) {
	dirs, earlier := []string{p.Dir, p.MainDir}, p.Warnings
	if p.onlyMain {
		dirs = dirs[1:]
	}
	if p.Teardown, err = repoconfig.Find(api.PurposeTeardown, dirs, runtime.GOOS); err != nil {
		p.Teardown.Warnings = []string{"The teardown cannot run. " + err.Error()}
	}
	p.Recipe, err = repoconfig.Find(api.PurposeSetup, dirs, runtime.GOOS)
	p.Warnings = slices.Concat(earlier, p.Warnings)
	return err
}

// Recipes returns those of the setup and the teardown that have anything to run.
func (p Plan) Recipes() []repoconfig.Recipe {
	return slices.DeleteFunc([]repoconfig.Recipe{p.Recipe, p.Teardown}, func(r repoconfig.Recipe) bool { return len(r.Commands) == 0 })
}

// variables are those that Cursor's and Conductor's files expect, and Spinney's own.
func (p Plan) variables() []string {
	variables := append(Variables(p.checkout),
		"ROOT_WORKTREE_PATH="+p.MainDir, "workspaceFolder="+p.Dir, "PWD="+p.Dir,
		"CONDUCTOR_ROOT_PATH="+p.MainDir, "CONDUCTOR_WORKSPACE_PATH="+p.Dir, "CONDUCTOR_WORKSPACE_NAME="+filepath.Base(p.checkout.Branch),
		"CONDUCTOR_DEFAULT_BRANCH="+p.checkout.BaseBranch)
	if p.checkout.Port != 0 {
		variables = append(variables, fmt.Sprint("CONDUCTOR_PORT=", p.checkout.Port))
	}
	return variables
}

// withheld reports whether one of the daemon's variables is the port of a worktree that it was started from.
func withheld(variable string) bool {
	return strings.HasPrefix(variable, "SPINNEY_PORT=")
}

// Variables returns what a program that runs in these checkouts is told about them: the port of the first that has one.
func Variables(checkouts ...api.Checkout) []string {
	for _, checkout := range checkouts {
		if checkout.Port != 0 {
			return []string{fmt.Sprint("SPINNEY_PORT=", checkout.Port)}
		}
	}
	return nil
}
