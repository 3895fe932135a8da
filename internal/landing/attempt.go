package landing

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/workspace"
	"github.com/spinney-app/spinney/internal/worktree"
)

// attempt is one try at landing an agent on the commits that its base branches are at now.
type attempt struct {
	Options
	q   *Queue
	rec *record

	agent api.Agent
	roots []*root
	// scratch holds the agent's checkouts, each with its path among the scratch worktrees.
	scratch []api.Checkout
	// unapprovedSetup names a project whose scratch worktree lacks its setup.
	unapprovedSetup string
}

// run ends the record if it returns nil. Otherwise no branch has moved.
func (t *attempt) run(ctx context.Context) error {
	t.rec.Checks, t.rec.Warnings = nil, nil
	t.rec.forgetMove()
	if err := t.show(ctx, "Merging onto "+nameBranches(t.rec.Roots)); err != nil {
		return err
	}
	if err := t.takeWork(ctx); err != nil {
		return err
	}
	if len(t.moving()) == 0 {
		t.rec.end(api.LandingLanded, "Nothing new to land")
		return nil
	}
	hasChecks, err := t.Checks.Configured(ctx, t.agent)
	if err == nil && hasChecks {
		err = t.rehearse(ctx)
	}
	if err == nil {
		err = t.inScratch(ctx, hasChecks)
	}
	if err != nil {
		return err
	}
	return t.advance(ctx)
}

func (t *attempt) show(ctx context.Context, detail string) error {
	t.rec.State, t.rec.Detail = api.LandingChecking, detail
	return t.q.save(ctx, t.rec)
}

// moving returns the roots that have something to land.
func (t *attempt) moving() []*root {
	return slices.DeleteFunc(slices.Clone(t.roots), func(r *root) bool { return !r.moves })
}

// takeWork reads the agent's files between its turns, and merges them onto each base branch.
func (t *attempt) takeWork(ctx context.Context) error {
	if err := t.findAgent(ctx); err != nil {
		return err
	}
	if _, err := workspace.Trusted(ctx, t.Store, t.agent.Workspace); err != nil {
		return err
	}
	if len(t.agent.Outstanding) > 0 {
		t.rec.warn("Work under the agent was stopped unfinished. Only what had been merged into it lands.")
	}
	var err error
	if t.agent, err = t.Cleaner.Use(ctx, t.agent.ID); err != nil {
		return err
	}
	if t.agent, err = t.Cleaner.Copies.Ready(ctx, t.agent); err != nil {
		return err
	}
	checkouts, err := worktree.OpenAll(ctx, t.agent.Checkouts)
	if err != nil {
		return err
	}
	var repos []*git.Repo
	for _, c := range checkouts {
		t.roots, repos = append(t.roots, &root{Opened: c, agent: t.agent, rec: t.rec}), append(repos, c.Repo)
	}
	if err := t.readFiles(ctx, repos); err != nil {
		return err
	}
	for _, r := range t.roots {
		if err := r.combine(ctx, t.Operations); err != nil {
			return err
		}
	}
	for _, r := range innerFirst(t.roots) {
		if err := r.findSubmoduleRoots(ctx, t.roots); err != nil {
			return err
		}
	}
	return t.requireCompatible()
}

func (t *attempt) findAgent(ctx context.Context) error {
	state, err := t.Agents.Get(ctx, t.rec.Agent)
	if err != nil {
		return err
	}
	if t.agent = state.Agent; t.agent.Turns != t.rec.Turns {
		return api.Errorf(api.CodeRefused, "This agent has had another turn since it joined the queue, so its work is not what you chose to land. Review it, and land it again.")
	}
	return obstacle(t.agent)
}

func (t *attempt) readFiles(ctx context.Context, repos []*git.Repo) error {
	release, err := t.Operations.Reserve(ctx, repos)
	if err != nil {
		return err
	}
	defer release()
	if err := t.findAgent(ctx); err != nil { // a turn may have come and gone
		return err
	}
	for _, caveat := range t.Cleaner.Copies.Caveats(ctx, t.agent) {
		t.rec.warn("%s", caveat)
	}
	for _, r := range t.roots {
		if err := r.read(ctx); err != nil {
			return err
		}
	}
	return nil
}

// requireCompatible looks at the roots together, so that the agent hears of all its conflicts at once.
func (t *attempt) requireCompatible() error {
	var conflicts []string
	for i, r := range t.roots {
		conflicts = append(conflicts, r.conflicts...)
		for _, other := range t.roots[:i] {
			if r.moves && other.moves && r.BaseBranch == other.BaseBranch && git.SameFile(r.Main.CommonDir, other.Main.CommonDir) {
				return api.Errorf(api.CodeRefused, "%s and %s are checkouts of one repository, and both would move its branch %s. Apply the agent's changes instead.", other.Main.Top, r.Main.Top, r.BaseBranch)
			}
		}
	}
	if len(conflicts) == 0 {
		return nil
	}
	branches := nameBranches(t.rec.Roots)
	why := api.Errorf(api.CodeConflict, "The agent's changes conflict with %s in %s.", branches, git.NamePaths(conflicts))
	why.Paths = conflicts
	return &fault{detail: "conflicts with " + branches, why: why}
}

// check runs the checks on the commits that are to land.
func (t *attempt) check(ctx context.Context, folder string) error {
	if err := t.show(ctx, "Running the checks"); err != nil {
		return err
	}
	var showing sync.Mutex
	checks, err := t.Checks.RunIn(ctx, t.agent, folder, t.scratch, func(now []api.Check) {
		showing.Lock()
		defer showing.Unlock()
		t.rec.Checks = slices.Clone(now)
		if err := t.q.save(ctx, t.rec); err != nil && ctx.Err() == nil {
			slog.Error("cannot show a landing's checks", "landing", t.rec.ID, "error", err)
		}
	})
	if err != nil {
		return err
	}
	t.rec.Checks = checks
	switch verdict := api.VerdictOf(checks); {
	case verdict.Clear():
		return nil
	case verdict == api.VerdictFailed:
		return t.failedChecks(checks)
	case verdict == api.VerdictUnapproved:
		return api.Errorf(api.CodeUntrusted, "The project's checks wait for your approval, so nothing was landed. Approve them in the Checks tab, and land the agent again.")
	default:
		return api.Errorf(api.CodeRefused, "The checks gave no result for the combined tree (they are %s), so nothing was landed. Land the agent again.", verdict)
	}
}

func (t *attempt) failedChecks(checks []api.Check) error {
	var names, outcomes []string
	for _, c := range checks {
		if c.Failed() {
			names, outcomes = append(names, c.Name), append(outcomes, fmt.Sprintf("%q %s", c.Name, c.Outcome()))
		}
	}
	if t.unapprovedSetup != "" {
		return api.Errorf(api.CodeUntrusted, "The checks did not pass, but they ran without the setup commands of %s, which you have not approved. Approve those with `spinney trust`, and land the agent again.", t.unapprovedSetup)
	}
	why := api.Errorf(api.CodeRefused, "Merged onto %s, the agent's work does not pass the checks: %s.", nameBranches(t.rec.Roots), strings.Join(outcomes, ", "))
	return &fault{detail: strings.Join(slices.Compact(names), ", ") + " failed", why: why, log: t.Checks.Failures(t.agent.ID, checks)}
}

// limited runs the repository's own programs, such as its setup or a hook, for no longer than a check may take.
func (t *attempt) limited(ctx context.Context, what string, run func(context.Context) error) error {
	lastGood, _ := t.Settings()
	limit := time.Duration(lastGood.CheckTimeoutMinutes * float64(time.Minute))
	within, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := run(within)
	if err != nil && ctx.Err() == nil && errors.Is(within.Err(), context.DeadlineExceeded) {
		return api.Errorf(api.CodeRefused, "%s did not end within %s, so nothing was landed. Find what it waits for, or raise checkTimeoutMinutes.", what, limit)
	}
	return err
}
