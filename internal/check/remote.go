package check

import (
	"context"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/lexical"
)

// The checks of an agent on another host are run by the daemon there. Their results reach this one with the agent.

func checksPath(of api.Agent) string { return "/v1/agents/" + of.ID + "/checks" }

func (r *Runner) connected(of api.Agent) bool { return r.opts.Fleet.Current(host.SiteOf(of)) != nil }

func (r *Runner) runThere(ctx context.Context, of api.Agent, request api.RunChecks) ([]api.Check, error) {
	if err := r.opts.Mirror.Call(ctx, of, http.MethodPost, checksPath(of)+"/run", request, &struct{}{}); err != nil {
		return nil, err
	}
	state, err := r.opts.Agents.Get(ctx, of.ID)
	if err != nil {
		return nil, err
	}
	r.fetchFailures(ctx, state.Agent)
	return state.Agent.Checks, nil
}

// stopThere leaves a host alone, and so a pod asleep, unless there is something to stop.
func (r *Runner) stopThere(ctx context.Context, of api.Agent) error {
	if !r.connected(of) && api.VerdictOf(of.Checks) != api.VerdictPending {
		return nil
	}
	return r.opts.Mirror.Call(ctx, of, http.MethodPost, checksPath(of)+"/stop", nil, &struct{}{})
}

// fetchFailures gets the output that Failures quotes. A log that does not come is reported there as missing.
func (r *Runner) fetchFailures(ctx context.Context, of api.Agent) {
	for _, check := range of.Checks {
		if check.Failed() {
			_, _ = r.outputThere(ctx, of, check.ID, 1)
		}
	}
}

// outputThere keeps the output of a check that has ended, so that it can be read again without the host.
func (r *Runner) outputThere(ctx context.Context, of api.Agent, checkID string, tail int) (string, error) {
	if text, err := r.readLog(of.ID, checkID, tail); err == nil {
		return text, nil
	}
	if !validID.MatchString(checkID) {
		return "", errNoOutput
	}
	link, err := r.opts.Fleet.Connect(ctx, host.SiteOf(of), nil)
	if err != nil {
		return "", err
	}
	var output strings.Builder
	if slices.ContainsFunc(of.Checks, func(c api.Check) bool { return c.ID == checkID && c.State.Pending() }) {
		err := link.Client().CheckOutput(ctx, of.ID, checkID, tail, &output)
		return lexical.PlainText([]byte(output.String())), err
	}
	if err := link.Client().CheckOutput(ctx, of.ID, checkID, 0, &output); err != nil {
		return "", err
	}
	if err := r.keepLog(of.ID, checkID, output.String()); err != nil {
		return "", err
	}
	return r.readLog(of.ID, checkID, tail)
}

// keepLog writes under another name first, so that part of a log is never taken for all of it.
func (r *Runner) keepLog(agentID, checkID, output string) error {
	partial := newID()
	log, err := r.createLog(agentID, partial)
	if err != nil {
		return err
	}
	_, _ = log.Write([]byte(output))
	log.Close()
	return os.Rename(r.logPath(agentID, partial), r.logPath(agentID, checkID))
}
