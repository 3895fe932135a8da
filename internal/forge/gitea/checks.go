package gitea

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/lexical"
)

var (
	// A warning fails a required check, so it is shown as a failure.
	stateOf = map[sdk.StatusState]api.CIState{
		sdk.StatusSuccess: api.CIPassed, sdk.StatusFailure: api.CIFailed, sdk.StatusError: api.CIFailed, sdk.StatusWarning: api.CIFailed, "skipped": api.CISkipped,
	}
	// jobPage is where the status of a job of Actions leads. Its numbers are not the API's.
	jobPage = lexical.Lazy(`(/actions/runs/\d+)/jobs/\d+$`)
	// logStamp starts each line of a job's log.
	logStamp = lexical.Lazy(`(?m)^\d{4}-\d\d-\d\dT[\d:.]+Z `)
)

func (s *server) statuses(ctx context.Context, pull forge.Pull, commit string) ([]*sdk.Status, error) {
	if commit == "" {
		return nil, nil
	}
	owner, name := split(pull.Repo)
	return pages(func(page sdk.ListOptions) ([]*sdk.Status, *sdk.Response, error) {
		return s.api(ctx).ListStatuses(owner, name, commit, sdk.ListStatusesOption{ListOptions: page})
	}, func(status *sdk.Status) int64 { return status.ID }, nil)
}

// checkID has the commit, since the server counts each commit's statuses from 1.
func checkID(commit string, status *sdk.Status) string { return fmt.Sprint(commit, "-", status.ID) }

func (s *server) checks(ctx context.Context, pull forge.Pull, commit string) ([]api.CICheck, error) {
	statuses, err := s.statuses(ctx, pull, commit)
	latest := map[string]*sdk.Status{}
	for _, status := range statuses {
		if before := latest[status.Context]; before == nil || status.ID > before.ID {
			latest[status.Context] = status
		}
	}
	checks := []api.CICheck{}
	for _, name := range slices.Sorted(maps.Keys(latest)) {
		status := latest[name]
		check := api.CICheck{
			ID: checkID(commit, status), Name: cmp.Or(name, "CI"), State: cmp.Or(stateOf[status.State], api.CIPending), Summary: status.Description, URL: s.link(status.TargetURL),
		}
		check.HasLog = (check.State == api.CIPassed || check.State == api.CIFailed) && isJob(pull, status) && s.givesLogs(ctx)
		checks = append(checks, check)
	}
	return checks, err
}

func isJob(pull forge.Pull, status *sdk.Status) bool {
	page := jobPage().FindString(status.TargetURL)
	return page != "" && strings.HasSuffix(strings.ToLower(status.TargetURL), strings.ToLower("/"+pull.Repo)+page)
}

// givesLogs is false of Forgejo, whose version also names the Gitea that it is like, and of a Gitea before 1.25.
func (s *server) givesLogs(ctx context.Context) bool {
	version, _ := s.remembered(&s.version, func() (string, error) {
		version, _, err := s.api(ctx).ServerVersion()
		return version, err
	})
	var major, minor int
	_, unread := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return !strings.Contains(version, "gitea-") && (unread != nil || major > 1 || minor >= 25)
}

func (s *server) Log(ctx context.Context, pull forge.Pull, id string) (string, error) {
	noLog := api.Errorf(api.CodeNotFound, "%s has no log for that check. Follow the check's link.", s.url)
	commit, _, _ := strings.Cut(id, "-")
	statuses, err := s.statuses(ctx, pull, commit)
	at := slices.IndexFunc(statuses, func(status *sdk.Status) bool { return checkID(commit, status) == id && isJob(pull, status) })
	if _, noCommit := refusedWith(err, http.StatusBadRequest); noCommit || err == nil && at < 0 {
		return "", noLog
	}
	var job int64
	var log string
	if err == nil {
		job, err = s.findJob(ctx, pull, commit, statuses[at].TargetURL)
	}
	if err == nil && job != 0 {
		log, err = s.download(ctx, fmt.Sprintf("/api/v1/repos/%s/actions/jobs/%d/logs", pull.Repo, job), s.token)
	}
	// The API lists jobs only for administrators. A public repository's logs are among its web pages too, which take no token.
	if _, closed := refusedWith(err, http.StatusUnauthorized, http.StatusForbidden); closed && at >= 0 {
		if public, hidden := s.download(ctx, "/"+pull.Repo+jobPage().FindString(statuses[at].TargetURL)+"/logs", ""); hidden == nil {
			return public, nil
		}
	}
	if notFound(err) || err == nil && job == 0 {
		return "", noLog
	}
	return log, s.explain(ctx, err, "read the logs of Actions in "+pull.Repo)
}

// findJob returns the ID of the job at a page, or 0.
func (s *server) findJob(ctx context.Context, pull forge.Pull, commit, target string) (int64, error) {
	owner, name := split(pull.Repo)
	page := jobPage().FindStringSubmatch(target)
	runs, err := pages(func(list sdk.ListOptions) ([]*sdk.ActionWorkflowRun, *sdk.Response, error) {
		found, response, err := s.api(ctx).ListRepoActionRuns(owner, name, sdk.ListRepoActionRunsOptions{ListOptions: list, HeadSHA: commit})
		return cmp.Or(found, &sdk.ActionWorkflowRunsResponse{}).WorkflowRuns, response, err
	}, func(run *sdk.ActionWorkflowRun) int64 { return run.ID }, nil)
	at := slices.IndexFunc(runs, func(run *sdk.ActionWorkflowRun) bool { return strings.HasSuffix(run.HTMLURL, page[1]) })
	if at < 0 {
		return 0, err
	}
	jobs, err := pages(func(list sdk.ListOptions) ([]*sdk.ActionWorkflowJob, *sdk.Response, error) {
		found, response, err := s.api(ctx).ListRepoActionRunJobs(owner, name, runs[at].ID, sdk.ListRepoActionJobsOptions{ListOptions: list})
		return cmp.Or(found, &sdk.ActionWorkflowJobsResponse{}).Jobs, response, err
	}, func(job *sdk.ActionWorkflowJob) int64 { return job.ID }, nil)
	for _, job := range jobs {
		if strings.HasSuffix(job.HTMLURL, page[0]) {
			return job.ID, nil
		}
	}
	return 0, err
}

// download reads a log without the SDK, which would hold all of it.
func (s *server) download(ctx context.Context, path, token string) (string, error) {
	request, err := http.NewRequestWithContext(forge.Streamed(ctx), http.MethodGet, s.url+path, nil)
	if err != nil {
		return "", err
	}
	if token != "" {
		request.Header.Set("Authorization", "token "+token)
	}
	response, err := s.http.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") { // the page for signing in
		return "", errNoAnswer
	}
	log, err := forge.Tail(response.Body)
	return logStamp().ReplaceAllString(log, ""), err
}
