// Package setup gets a new worktree ready: it copies the ignored files that the repository asks for, and
// runs its setup commands. What runs is the plan that was read, whatever its files hold by then.
package setup

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// Plan is a setup, and where it runs.
type Plan struct {
	repoconfig.Setup
	// Dir is the project's folder in the checkout, and MainDir the same in the main checkout.
	Dir, MainDir string
	checkout     api.Checkout
}

// Find reads a checkout's setup from the checkout itself, or else from the main one.
// A root that is a subfolder, and has none of its own, uses its repository's.
func Find(checkout api.Checkout) (plan Plan, err error) {
	plan = Plan{Dir: checkout.Path, MainDir: checkout.Root, checkout: checkout}
	if err := plan.read(); err != nil || len(plan.Commands) > 0 {
		return plan, err
	}
	mainTop, err := git.FindTop(checkout.Root)
	if err != nil || mainTop == checkout.Root {
		return plan, err
	}
	if plan.Dir, err = git.FindTop(checkout.Path); err != nil {
		return plan, err
	}
	plan.MainDir = mainTop
	return plan, plan.read()
}

func (p *Plan) read() (err error) {
	earlier := p.Warnings
	p.Setup, err = repoconfig.FindSetup([]string{p.Dir, p.MainDir}, runtime.GOOS)
	p.Warnings = slices.Concat(earlier, p.Warnings)
	return err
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

// Variables returns what everything that runs in a checkout is told about it.
func Variables(checkout api.Checkout) []string {
	if checkout.Port == 0 {
		return nil
	}
	return []string{fmt.Sprint("SPINNEY_PORT=", checkout.Port)}
}
