package github

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

// lineStart is the mark and the time that Actions puts before each line.
var lineStart = regexp.MustCompile(`^\x{feff}?(\d{4}-\d\d-\d\dT[\d:.]+Z )?`)

// Log returns a job's log, or else what a check run reported. A status has neither.
func (c *client) Log(ctx context.Context, pull forge.Pull, checkID string) (string, error) {
	t, err := aim(pull)
	if err != nil {
		return "", err
	}
	none := api.Errorf(api.CodeNotFound, "%s has no log of that check: it may still be running, or the log has expired. Follow the check's link.", c.host)
	digits, isRun := strings.CutPrefix(checkID, runPrefix)
	id, err := strconv.ParseInt(digits, 10, 64)
	if !isRun || err != nil {
		return "", none
	}
	run, _, err := c.rest.Checks.GetCheckRun(ctx, t.owner, t.name, id)
	if status(err) == http.StatusForbidden { // then it was listed as a job
		log, err := c.jobLog(ctx, t, id)
		if isMissing(err) || status(err) == http.StatusGone {
			return "", none
		}
		return log, c.explain(err, "read the log of that check of %s", t.Repo)
	} else if err != nil {
		return "", c.explain(err, "read that check of %s", t.Repo)
	}
	if isJob(run) {
		log, err := c.jobLog(ctx, t, id)
		if !isMissing(err) && status(err) != http.StatusGone {
			return log, c.explain(err, "read the log of %s", forge.Quote(run.GetName()))
		}
	}
	report, err := c.report(ctx, t, run)
	if err == nil && report == "" {
		return "", none
	}
	return report, c.explain(err, "read the report of %s", forge.Quote(run.GetName()))
}

// jobLog follows a redirect to storage on another host, which the token is not sent to. A job has its check run's ID.
func (c *client) jobLog(ctx context.Context, t target, id int64) (string, error) {
	request, err := c.rest.NewRequest(forge.Streamed(ctx), http.MethodGet, fmt.Sprintf("repos/%s/actions/jobs/%d/logs", t.Repo, id), nil)
	if err != nil {
		return "", err
	}
	resp, err := c.rest.BareDo(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	log, err := forge.Tail(resp.Body)
	var plain strings.Builder
	for line := range strings.Lines(log) {
		plain.WriteString(line[len(lineStart.FindString(line)):])
	}
	return plain.String(), err
}

// report is all that another CI tells GitHub of a run.
func (c *client) report(ctx context.Context, t target, run *gh.CheckRun) (string, error) {
	var report strings.Builder
	for _, text := range []string{run.GetOutput().GetSummary(), run.GetOutput().GetText()} {
		if text != "" {
			fmt.Fprintln(&report, text)
		}
	}
	if run.GetOutput().GetAnnotationsCount() > 0 {
		notes, err := collect(c.rest.Checks.ListCheckRunAnnotationsIter(ctx, t.owner, t.name, run.GetID(), &fullPages))
		if err != nil {
			return "", err
		}
		for _, note := range notes {
			fmt.Fprintf(&report, "%s:%d: %s: %s\n", note.GetPath(), note.GetStartLine(), note.GetAnnotationLevel(), note.GetMessage())
		}
	}
	return forge.Tail(strings.NewReader(report.String()))
}
