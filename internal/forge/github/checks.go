package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

const (
	runPrefix  = "run-"
	actionsApp = "github-actions"
	// refusalLife spares the rate limit, which a refusal counts against.
	refusalLife = 10 * time.Minute
)

// readChecks reads both of GitHub's ways to report on a commit: check runs, and the older statuses.
// What the token may not read becomes one check, so that CI never seems to have passed, or to be absent, for that reason.
func (c *client) readChecks(ctx context.Context, t target, pull *api.PullRequest, mergeState string) (err error) {
	var unread unreadChecks
	if pull.CI, unread.runs, err = c.checkRuns(ctx, t, pull.HeadCommit); unread.runs {
		pull.CI, unread.running, err = c.actionsJobs(ctx, t, pull.HeadCommit)
		if status(err) == http.StatusForbidden {
			unread.permissions, err = append(unread.permissions, "Actions"), nil
		}
	}
	if err != nil {
		return err
	}
	statuses, err := collect(c.rest.Repositories.ListCombinedStatusIter(ctx, t.owner, t.name, pull.HeadCommit, &fullPages))
	if status(err) == http.StatusForbidden {
		unread.permissions, err = append(unread.permissions, "Commit statuses"), nil
	}
	for _, status := range statuses {
		pull.CI = append(pull.CI, api.CICheck{
			ID: fmt.Sprint("status-", status.GetID()), Name: status.GetContext(), State: ciState(status.GetState()),
			Summary: status.GetDescription(), URL: forge.WebLink(status.GetTargetURL()),
		})
	}
	slices.SortStableFunc(pull.CI, func(a, b api.CICheck) int { return cmp.Compare(a.Name, b.Name) })
	if unread.runs || unread.permissions != nil {
		pull.CI = append(pull.CI, unread.check(*pull, mergeState))
	}
	return err
}

// checkRuns is refused to a fine-grained token in a private repository, and no permission changes that.
func (c *client) checkRuns(ctx context.Context, t target, commit string) (checks []api.CICheck, refused bool, err error) {
	if at, _ := c.runsRefused.Get(t.Repo); time.Since(at) < refusalLife && !forge.IsFresh(ctx) {
		return nil, true, nil
	}
	options := &gh.ListCheckRunsOptions{Filter: new("latest"), ListOptions: fullPages}
	runs, err := collect(c.rest.Checks.ListCheckRunsForRefIter(ctx, t.owner, t.name, commit, options))
	if status(err) == http.StatusForbidden {
		c.runsRefused.Put(t.Repo, time.Now())
		return nil, true, nil
	} else if err != nil {
		return nil, false, err
	}
	c.runsRefused.Put(t.Repo, time.Time{})
	checks, err = c.latestRuns(ctx, t, commit, runs)
	return checks, false, err
}

// unreadChecks is what a token could not read of a commit's CI.
type unreadChecks struct {
	// runs means that the check runs were refused. running means that a workflow may have jobs that are not listed yet.
	runs, running bool
	// permissions are those that the token lacks.
	permissions []string
}

// check is pending until GitHub itself says that no check holds the pull request back.
func (u unreadChecks) check(pull api.PullRequest, mergeState string) api.CICheck {
	check := api.CICheck{ID: "unread", Name: "Checks that cannot be read", State: api.CIPending, Summary: "The token may list only the checks of Actions. "}
	if pull.URL != "" {
		check.URL = pull.URL + "/checks"
	}
	switch {
	case u.permissions != nil:
		check.Summary = "Give the token the permission to read " + strings.Join(u.permissions, " and ") + "."
	case u.running:
		check.Summary += "A workflow has not finished."
	case mergeState == "clean" || mergeState == "has_hooks":
		check.State, check.Summary = api.CISkipped, check.Summary+"GitHub says that no other has failed or is running."
	default:
		check.Summary += "Others may have failed or be running: look on GitHub, or use a classic token."
	}
	if pull.State != api.PullRequestOpen {
		check.State = api.CISkipped // nothing is awaited any more
	}
	return check
}

// latestRuns leaves out the jobs of a workflow that has run again since. GitHub lists the latest of each suite,
// and each run of a workflow is a new one. Two workflows that have a job of the same name both keep theirs.
func (c *client) latestRuns(ctx context.Context, t target, commit string, runs []*gh.CheckRun) ([]api.CICheck, error) {
	named := map[string]int{}
	for _, run := range runs {
		named[run.GetName()]++
	}
	workflows := map[int64]*gh.WorkflowRun{}
	if slices.ContainsFunc(runs, func(run *gh.CheckRun) bool { return isJob(run) && named[run.GetName()] > 1 }) {
		listed, err := collect(c.rest.Actions.ListRepositoryWorkflowRunsIter(ctx, t.owner, t.name, &gh.ListWorkflowRunsOptions{HeadSHA: commit, ListOptions: fullPages}))
		if err != nil && status(err) != http.StatusForbidden { // a token that may not read them sees every run
			return nil, err
		}
		for _, workflow := range listed {
			workflows[workflow.GetCheckSuiteID()] = workflow
		}
	}

	slices.SortFunc(runs, func(a, b *gh.CheckRun) int { return cmp.Compare(b.GetID(), a.GetID()) })
	checks, latestSuite := []api.CICheck{}, map[string]int64{}
	for _, run := range runs {
		check, suite := ciCheck(run), run.GetCheckSuite().GetID()
		if workflow := workflows[suite]; workflow != nil {
			key := fmt.Sprint(workflow.GetWorkflowID(), " ", workflow.GetEvent(), " ", run.GetName())
			if latestSuite[key] = cmp.Or(latestSuite[key], suite); latestSuite[key] != suite {
				continue
			}
			if named[run.GetName()] > 1 {
				check.Name = workflow.GetName() + " / " + check.Name
			}
		}
		checks = append(checks, check)
	}
	return checks, nil
}

func isJob(run *gh.CheckRun) bool { return run.GetApp().GetSlug() == actionsApp }

func ciCheck(run *gh.CheckRun) api.CICheck {
	output := run.GetOutput()
	check := api.CICheck{
		ID: fmt.Sprint(runPrefix, run.GetID()), Name: run.GetName(), State: api.CIPending, Summary: output.GetTitle(),
		URL:    forge.WebLink(cmp.Or(run.GetHTMLURL(), run.GetDetailsURL())),
		HasLog: output.GetSummary() != output.GetTitle() || output.GetText() != "" || output.GetAnnotationsCount() > 0,
	}
	if run.GetStatus() == "completed" {
		check.State = ciState(run.GetConclusion())
		check.HasLog = check.HasLog || isJob(run) && check.State != api.CISkipped
		check.Summary = cmp.Or(check.Summary, oddEndings[run.GetConclusion()])
	}
	return check
}

// oddEndings explains the failures that are not the code's.
var oddEndings = map[string]string{
	"cancelled": "It was cancelled.", "timed_out": "It ran out of time.", "action_required": "It waits for someone to act on GitHub.",
	"startup_failure": "It could not start.", "stale": "It never finished.",
}

// ciState takes a run's conclusion or a status's state. One that it does not know is no pass.
func ciState(word string) api.CIState {
	switch word {
	case "success":
		return api.CIPassed
	case "pending":
		return api.CIPending
	case "skipped", "neutral":
		return api.CISkipped
	}
	return api.CIFailed
}
