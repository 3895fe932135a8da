package fakegithub

import (
	"slices"
	"time"
)

// State is how a check stands. Any conclusion that GitHub has will do for a check run.
type State string

// The usual states.
const (
	Pending State = "pending"
	Passed  State = "success"
	Failed  State = "failure"
	Skipped State = "skipped"
)

// Check is a check run or a status.
type Check struct {
	Name    string
	State   State
	Summary string
	// Log makes a check run a job of Actions, and so does Workflow.
	Log string
	// Workflow starts a new run of the workflow of that name, with this job in it. With no Name, the run has no job.
	Workflow string
	// Annotations has messages about files, by their paths.
	Annotations map[string]string
}

// run is a check on a commit.
type run struct {
	Check
	repo   *Repo
	id     int64
	commit string
	suite  *suite
	at     time.Time
}

// suite is one run of a workflow.
type suite struct {
	id               int64
	workflow, commit string
	state            State
}

// Check reports on its head commit, as Repo.Check does.
func (p *Pull) Check(check Check) { p.repo.Check(p.View().HeadCommit, check) }

// Check reports a check run. It takes the place of a pending one of its name, and runs a finished one again.
func (r *Repo) Check(commit string, check Check) {
	defer r.s.change()()
	in := &suite{id: r.id, commit: commit}
	if check.Workflow != "" {
		in = &suite{r.s.nextID(), check.Workflow, commit, check.State}
		if r.suites = append(r.suites, in); check.Name == "" {
			return
		}
	}
	r.runs = r.report(r.runs, &run{Check: check, commit: commit, suite: in})
}

// Status reports a commit status, which replaces the last of its name.
func (r *Repo) Status(commit string, check Check) {
	defer r.s.change()()
	r.statuses = r.report(r.statuses, &run{Check: check, commit: commit, suite: &suite{}})
}

func (r *Repo) report(all []*run, added *run) []*run {
	added.repo, added.id, added.at = r, r.s.nextID(), time.Now()
	for i, old := range all {
		if old.sameAs(added) && old.State == Pending && added.suite.id != 0 {
			added.id, all[i] = old.id, added
			return all
		}
	}
	return append(all, added)
}

func (r *run) sameAs(other *run) bool {
	return r.commit == other.commit && r.Name == other.Name && r.suite.id == other.suite.id
}

func (r *run) satisfies() bool {
	return r.State == Passed || r.State == Skipped || r.State == "neutral"
}

func (r *run) isJob() bool { return r.Log != "" || r.Workflow != "" }

// latest returns the last run of each check of each suite, newest first.
func latest(all []*run, commit string) (found []*run) {
	for _, r := range slices.Backward(all) {
		if r.commit == commit && !slices.ContainsFunc(found, r.sameAs) {
			found = append(found, r)
		}
	}
	return found
}

func (r *Repo) checksOn(commit string) []*run {
	return append(latest(r.runs, commit), latest(r.statuses, commit)...)
}
