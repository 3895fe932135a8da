package agent

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/permit"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/store"
)

// approval is a request that a harness is waiting on.
type approval struct {
	call    harness.ToolCall
	item    *api.Item // nil unless the user is asked
	decided chan harness.Verdict
}

func (s sink) Approve(ctx context.Context, call harness.ToolCall) harness.Verdict {
	a := &approval{call: call, decided: make(chan harness.Verdict, 1)}
	s.r.post(func() { s.r.openApproval(a) })
	select {
	case verdict := <-a.decided:
		return verdict
	case <-ctx.Done():
		s.r.post(func() { s.r.cancelApproval(a) })
	case <-s.r.quit:
	}
	return harness.Verdict{Decision: api.DecisionCancelled}
}

// Unreadable reports whether a listing or a search must leave a file out, by the rules as they were at the latest request.
func (s sink) Unreadable(path string) bool { return s.r.guard.unreadable.test(path) }

// pathFilter is a judge's Unreadable, for any goroutine, and prepared only if it is used.
type pathFilter struct {
	prepare atomic.Pointer[func() func(string) bool]
}

func (f *pathFilter) follow(j permit.Judge) { f.prepare.Store(new(sync.OnceValue(j.Unreadable))) }

func (f *pathFilter) test(path string) bool {
	prepare := f.prepare.Load()
	return prepare != nil && (*prepare)()(path)
}

func (m *Manager) judgeFor(ctx context.Context, agent api.Agent, config repoconfig.AgentConfig) (permit.Judge, error) {
	own, err := store.Get(ctx, m.opts.Store, func(tx *store.Tx) ([]api.Rule, error) { return tx.RulesFor(agent.Workspace) })
	var roots []string
	for _, checkout := range agent.Checkouts {
		roots = append(roots, checkout.Root)
	}
	return permit.Judge{
		Permissions: agent.Permissions, Mode: agent.Mode, Dirs: pathsOf(agent), Roots: roots, Rules: permit.Compile(own, config.Permissions),
		Private: m.privateFrom(agent), Readable: config.Readable, Ignored: config.Ignored, Artifacts: m.ArtifactDir(agent.ID),
	}, err
}

// judge decides a call as things stand, or as they would with other permissions.
func (r *runner) judge(call harness.ToolCall, permissions api.Permissions) api.Approval {
	j, err := r.m.judgeFor(context.Background(), r.agent, r.config)
	if err != nil {
		return api.Approval{Decision: api.DecisionDenied, Reason: "Your rules could not be read: " + err.Error()}
	}
	j.Permissions, j.Confined = permissions, r.guard.confinement.eachCommand
	r.guard.readOnly.Store(permit.ChangesNothing(r.agent.Permissions, r.agent.Mode))
	r.guard.unreadable.follow(j)
	if r.isOwnTool(call) { // rules and hooks still hold
		j.Permissions, j.Mode = api.PermissionsAuto, ""
	}
	judged := j.Decide(call)
	if judged.Decision == api.DecisionOpen {
		judged.Key = permit.Key(r.agent.Workspace, r.agent.Checkouts, call.Tool)
	}
	return judged
}

func (r *runner) openApproval(a *approval) {
	if r.turn != nil && r.turn.ctx.Err() != nil {
		a.decided <- harness.Verdict{Decision: api.DecisionCancelled}
		return
	}
	r.followParent()
	judged := r.judge(a.call, r.agent.Permissions)
	if judged.Decision != api.DecisionDenied && r.outgrewSandbox(a.call, judged) {
		a.decided <- r.startAgainConfined()
		return
	}
	if judged.Decision == api.DecisionOpen && r.turn == nil {
		judged = api.Approval{Decision: api.DecisionDenied, Reason: "It asked between turns. Send a message to let it ask again."}
	}
	var item *api.Item
	if judged.Reason != "" || judged.Decision != api.DecisionApproved { // what the permissions alone let through is no news
		item = r.transcript.add(api.Item{Kind: api.ItemApproval, Tool: inline(a.call.Tool), Approval: &judged})
	}
	if judged.Decision != api.DecisionOpen {
		a.decided <- harness.Verdict{Decision: judged.Decision, Reason: judged.Reason}
		return
	}
	a.item, r.approvals[item.Number] = item, a
	r.showWaiting()
}

func (r *runner) decide(a *approval, verdict harness.Verdict) {
	a.item.Approval.Decision = verdict.Decision
	r.transcript.edited(a.item)
	delete(r.approvals, a.item.Number)
	a.decided <- verdict
	r.showWaiting()
}

func (r *runner) cancelApproval(a *approval) {
	if a.item != nil && r.approvals[a.item.Number] == a {
		r.decide(a, harness.Verdict{Decision: api.DecisionCancelled})
	}
}

// rejudgeApprovals answers the open requests that new permissions, a new mode or new rules no longer ask about.
func (r *runner) rejudgeApprovals() {
	r.showSandbox()
	for _, a := range r.openApprovals() {
		judged := r.judge(a.call, r.agent.Permissions)
		if reflect.DeepEqual(judged, *a.item.Approval) {
			continue
		}
		a.item.Approval = &judged
		if judged.Decision == api.DecisionOpen {
			r.transcript.edited(a.item)
		} else {
			r.decide(a, harness.Verdict{Decision: judged.Decision, Reason: judged.Reason})
		}
	}
}

// openApprovals returns the unanswered requests, oldest first.
func (r *runner) openApprovals() []*approval {
	return slices.SortedFunc(maps.Values(r.approvals), func(a, b *approval) int { return a.item.Number - b.item.Number })
}

// Approve lets a side question do only what a read-only agent may without asking.
func (a *aside) Approve(ctx context.Context, call harness.ToolCall) harness.Verdict {
	j, err := a.m.judgeFor(ctx, a.agent, a.spec.Config)
	if err != nil {
		return harness.Verdict{Decision: api.DecisionDenied, Reason: err.Error()}
	}
	a.unreadable.follow(j)
	return j.Unattended(call.Tool)
}

// Unreadable is as for the agent's own sink.
func (a *aside) Unreadable(path string) bool { return a.unreadable.test(path) }
