package equip

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/settings"
)

const tidyPatience = 2 * time.Minute

// Ready fails unless a site could run an agent now, and says what it lacks and the fix. A pod is first given a preset that it lacks. Progress may be nil.
func (e *Equipper) Ready(ctx context.Context, site host.Site, l *link.Link, need Need, progress func(activity string)) error {
	e.askKeyringAgain()
	if err := e.Refresh(ctx, site); err != nil {
		return err
	}
	findings, err := e.examine(ctx, site, l, need, progress)
	if err != nil {
		return err
	}
	for _, finding := range findings {
		if finding.Level == api.LevelError {
			message := fmt.Sprintf("%s is not ready for this agent. %s %s", site.Host, finding.Detail, finding.Fix)
			return &api.Error{Code: finding.Code, Message: strings.TrimSpace(message), Output: finding.Output}
		}
	}
	return nil
}

func (e *Equipper) examine(ctx context.Context, site host.Site, l *link.Link, need Need, progress func(string)) ([]api.HostFinding, error) {
	current := e.current()
	need.Harness = cmp.Or(need.Harness, current.DefaultHarness)
	survey, err := link.Call[Survey](ctx, l, http.MethodPost, SurveyPath, need)
	var unprepared error
	if h := survey.Harness; err == nil && site.Pod != "" && h != nil && wantsPreparing(*h) {
		unprepared = prepare(ctx, l, need.Harness, progress)
		survey, err = link.Call[Survey](ctx, l, http.MethodPost, SurveyPath, need)
	}
	if err != nil {
		return nil, err
	}
	w := &wording{e: e, current: current, site: site, need: need, survey: survey, unprepared: unprepared}
	return w.findings(), nil
}

func prepare(ctx context.Context, l *link.Link, harness string, progress func(string)) error {
	steps, err := l.Stream(ctx, http.MethodPost, PreparePath+"?harness="+url.QueryEscape(harness), nil)
	if err != nil {
		return err
	}
	defer func() { _ = steps.Close() }()
	lines := bufio.NewScanner(steps)
	for lines.Scan() {
		if progress != nil {
			progress(said(lines.Text()))
		}
	}
	return lines.Err()
}

// Check sets a host up if need be, and says what it lacks for a harness. In a cluster it does so in a pod that it then removes.
func (e *Equipper) Check(ctx context.Context, name string, request api.CheckHost) (api.HostCheck, error) {
	name, target, err := e.find(name)
	if err != nil {
		return api.HostCheck{}, err
	}
	check := api.HostCheck{Host: name, Harness: cmp.Or(request.Harness, e.current().DefaultHarness), Findings: []api.HostFinding{}}
	if _, err := e.opts.Harnesses.Describe(ctx, check.Harness); err != nil {
		return check, err
	}
	e.askKeyringAgain()
	report := e.reporter(name)
	defer report("")
	if target.Kubernetes != nil {
		report("Asking the cluster what you may do")
		for _, finding := range e.opts.CheckCluster(ctx, *target.Kubernetes) {
			if check.Findings = append(check.Findings, api.HostFinding{Finding: finding}); finding.Level == api.LevelError {
				check.Findings[len(check.Findings)-1].Code = api.CodeHostRefused
			}
		}
	}
	if !slices.ContainsFunc(check.Findings, isError) {
		e.visit(ctx, &check, target, Need{Harness: check.Harness, Model: request.Model, Thorough: true, Forges: true}, report)
	}
	check.OK = !slices.ContainsFunc(check.Findings, isError)
	return check, ctx.Err()
}

func isError(finding api.HostFinding) bool { return finding.Level == api.LevelError }

func (e *Equipper) visit(ctx context.Context, check *api.HostCheck, target settings.Host, need Need, report func(string)) {
	connection := api.HostFinding{Finding: api.Finding{Name: "Connection", Level: api.LevelInfo}}
	site, err := e.opts.Fleet.SiteFor(check.Host, "check"+api.NewID()[:6])
	if err == nil && target.Kubernetes != nil {
		connection.Name = "Trial pod"
		defer e.removeTrial(ctx, site, report)
	}
	var l *link.Link
	var findings []api.HostFinding
	if err == nil {
		l, err = e.opts.Fleet.Connect(ctx, site, report)
	}
	if err == nil {
		report("Looking at what it has")
		err = e.Refresh(ctx, site)
	}
	if err == nil {
		findings, err = e.examine(ctx, site, l, need, report)
	}
	if check.Reached = err == nil; check.Reached {
		about := l.About()
		connection.Detail = said(fmt.Sprintf("Spinney %s runs there, on %s, in %s.", about.Version, about.Platform, about.Home))
	} else {
		failure := api.AsError(err)
		connection.Level, connection.Detail, connection.Code, connection.Output = api.LevelError, failure.Message, failure.Code, failure.Output
	}
	check.Findings = slices.Concat(check.Findings, []api.HostFinding{connection}, findings)
}

func (e *Equipper) removeTrial(ctx context.Context, site host.Site, report func(string)) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyPatience)
	defer cancel()
	report("Removing the trial pod")
	if err := e.opts.Fleet.Remove(ctx, site); err != nil {
		slog.Warn("cannot remove a trial pod yet", "host", site.Host, "pod", site.Pod, "error", err)
	}
}

// Install returns once a harness is installed on an SSH host. If ctx ends first, the host carries on with it.
func (e *Equipper) Install(ctx context.Context, name, harness string) (api.Harness, error) {
	name, l, err := e.machine(ctx, name, "Each pod is given its harness when it starts, so there is nothing to install in %s.")
	if err != nil {
		return api.Harness{}, err
	}
	report := e.reporter(name)
	defer report("")
	if err := prepare(ctx, l, harness, report); err != nil {
		return api.Harness{}, err
	}
	survey, err := link.Call[Survey](ctx, l, http.MethodPost, SurveyPath, Need{Harness: harness})
	if err != nil || survey.Harness == nil {
		return api.Harness{}, cmp.Or(err, errors.New("the host no longer knows that harness"))
	}
	h := survey.Harness // its commands and paths are for that machine
	return api.Harness{Name: harness, Label: said(h.Label), State: api.HarnessState(said(string(h.State))), Detail: said(h.Detail), Account: said(h.Account)}, nil
}

// OpenTerminal starts a shell, or a harness's login, on an SSH host.
func (e *Equipper) OpenTerminal(ctx context.Context, name string, request api.OpenHostTerminal) (api.Terminal, error) {
	_, l, err := e.machine(ctx, name, noTerminal)
	if err != nil {
		return api.Terminal{}, err
	}
	return link.Call[api.Terminal](ctx, l, http.MethodPost, TerminalPath, request)
}

const noTerminal = "Each agent in %s has a pod of its own, so a login or a change there would not last. Send a key, or change the image."

// Link reaches an SSH host for a terminal that it has. A viewer tries again by itself, so a host that has refused is left alone.
func (e *Equipper) Link(ctx context.Context, name string) (*link.Link, error) {
	site, err := e.machineSite(name, noTerminal)
	if err != nil {
		return nil, err
	}
	return e.opts.Fleet.Reconnect(ctx, site)
}

// machineSite fails for a cluster with the refusal, which takes the name.
func (e *Equipper) machineSite(name, refusal string) (host.Site, error) {
	name, target, err := e.find(name)
	if err == nil && target.Kubernetes != nil {
		err = api.Errorf(api.CodeRefused, refusal, name)
	}
	return host.Site{Host: name}, err
}

// machine connects to an SSH host, and brings it up to date.
func (e *Equipper) machine(ctx context.Context, name, refusal string) (string, *link.Link, error) {
	site, err := e.machineSite(name, refusal)
	if err != nil {
		return "", nil, err
	}
	l, err := e.opts.Fleet.Connect(ctx, site, nil)
	if err == nil {
		err = e.Refresh(ctx, site)
	}
	return site.Host, l, err
}
