package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	gh "github.com/google/go-github/v93/github"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

const runPrefix = "run-"

// readChecks reads both of GitHub's ways to report on a commit: check runs, and the older statuses.
func (c *client) readChecks(ctx context.Context, t target, pull *api.PullRequest) error {
	options := &gh.ListCheckRunsOptions{Filter: new("latest"), ListOptions: fullPages}
	runs, err := collect(c.rest.Checks.ListCheckRunsForRefIter(ctx, t.owner, t.name, pull.HeadCommit, options))
	if err != nil {
		return err
	}
	if pull.CI, err = c.latestRuns(ctx, t, pull.HeadCommit, runs); err != nil {
		return err
	}
	statuses, err := collect(c.rest.Repositories.ListCombinedStatusIter(ctx, t.owner, t.name, pull.HeadCommit, &fullPages))
	for _, status := range statuses {
		pull.CI = append(pull.CI, api.CICheck{
			ID: fmt.Sprint("status-", status.GetID()), Name: status.GetContext(), State: ciState(status.GetState()),
			Summary: status.GetDescription(), URL: forge.WebLink(status.GetTargetURL()),
		})
	}
	slices.SortStableFunc(pull.CI, func(a, b api.CICheck) int { return cmp.Compare(a.Name, b.Name) })
	return err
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

func isJob(run *gh.CheckRun) bool { return run.GetApp().GetSlug() == "github-actions" }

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
