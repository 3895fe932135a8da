package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	gh "github.com/google/go-github/v93/github"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

// actionsJobs reads the jobs of each workflow's latest run on a commit, as their check runs would have them.
// running means that a workflow has not ended, which its jobs so far may not show.
func (c *client) actionsJobs(ctx context.Context, t target, commit string) (checks []api.CICheck, running bool, err error) {
	runs, err := collect(c.rest.Actions.ListRepositoryWorkflowRunsIter(ctx, t.owner, t.name, &gh.ListWorkflowRunsOptions{HeadSHA: commit, ListOptions: fullPages}))
	if err != nil {
		return nil, false, err
	}
	slices.SortFunc(runs, func(a, b *gh.WorkflowRun) int { return cmp.Compare(b.GetID(), a.GetID()) })
	var workflows []string // each check's
	seen, named := map[string]bool{}, map[string]int{}
	for _, run := range runs {
		key := fmt.Sprint(run.GetWorkflowID(), " ", run.GetEvent())
		if seen[key] {
			continue
		}
		seen[key], running = true, running || run.GetStatus() != "completed"
		jobs, err := c.jobsOf(ctx, t, run)
		if err != nil {
			return nil, false, err
		}
		for _, job := range jobs {
			checks, workflows = append(checks, job), append(workflows, run.GetName())
			named[job.Name]++
		}
	}
	for i, check := range checks {
		if named[check.Name] > 1 {
			checks[i].Name = workflows[i] + " / " + check.Name
		}
	}
	return checks, running, nil
}

// jobsOf adds the run itself if it failed though no job did, as one that could not start does.
func (c *client) jobsOf(ctx context.Context, t target, run *gh.WorkflowRun) (checks []api.CICheck, err error) {
	jobs, err := collect(c.rest.Actions.ListWorkflowJobsIter(ctx, t.owner, t.name, run.GetID(), &gh.ListWorkflowJobsOptions{Filter: "latest", ListOptions: fullPages}))
	for _, job := range jobs {
		checks = append(checks, ciCheck(&gh.CheckRun{
			ID: job.ID, Name: job.Name, Status: job.Status, Conclusion: job.Conclusion, HTMLURL: job.HTMLURL, App: &gh.App{Slug: new(actionsApp)},
		}))
	}
	failed := run.GetStatus() == "completed" && ciState(run.GetConclusion()) == api.CIFailed
	if failed && !slices.ContainsFunc(checks, func(check api.CICheck) bool { return check.State == api.CIFailed }) {
		checks = append(checks, api.CICheck{
			ID: fmt.Sprint("workflow-", run.GetID(), "-", run.GetRunAttempt()), Name: run.GetName(), State: api.CIFailed,
			Summary: oddEndings[run.GetConclusion()], URL: forge.WebLink(run.GetHTMLURL()),
		})
	}
	return checks, err
}
