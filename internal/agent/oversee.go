package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

// SetOutstanding is for use in Amend. It replaces the work from one source, or removes it if summary is empty.
func SetOutstanding(agent *api.Agent, work api.Outstanding) {
	all := slices.DeleteFunc(slices.Clone(agent.Outstanding), func(o api.Outstanding) bool { return o.Source == work.Source })
	if work.Summary != "" {
		all = append(all, work)
	}
	slices.SortFunc(all, func(a, b api.Outstanding) int { return cmp.Compare(a.Source, b.Source) })
	if agent.Outstanding = all; len(all) == 0 {
		agent.Outstanding = nil
	}
}

// oversee comes before each save, so that no client ever sees an agent done with work outstanding under it.
func (r *runner) oversee() {
	r.forgoPublishing()
	defer r.publishIfFinished()
	a := &r.agent
	open := len(a.Outstanding) > 0 && !a.Archived && a.Discarded == nil
	switch {
	case a.Pause != nil:
		a.Overseeing = false
	case open && (a.Overseeing || a.Status == api.StatusDone || (a.Status == api.StatusStopped && r.takenUpAgain())):
		r.showOutstanding()
	case a.Overseeing:
		if r.stopOverseeing(); len(a.Outstanding) == 0 && r.finished() {
			a.Status, a.Unread = api.StatusDone, true
		}
	}
}

// takenUpAgain reports whether work has just begun under a stopped agent, as when a step is retried.
func (r *runner) takenUpAgain() bool {
	return r.stops == 0 && slices.ContainsFunc(r.agent.Outstanding, func(now api.Outstanding) bool {
		if !moving(now) || slices.ContainsFunc(r.saved.Outstanding, func(was api.Outstanding) bool { return was.Source == now.Source && moving(was) }) {
			return false
		}
		if now.Source != api.OutstandingSubagents {
			return true
		}
		// Those that were stopped with it are outstanding for a moment more, while they are written up.
		under, _ := r.m.Descendants(context.Background(), r.id)
		return slices.ContainsFunc(under, underWay)
	})
}

func moving(work api.Outstanding) bool { return work.Status() == api.StatusWaiting }

func (r *runner) showOutstanding() {
	a := &r.agent
	if !a.Overseeing { // the end of its own turn is no news yet
		a.Overseeing, a.Unread, a.Settled, a.StatusAt = true, r.saved.Unread, false, r.saved.StatusAt
		mark(a, func(s *api.Subagent) { s.StoppedWithParent = false })
	}
	status, summary := sumUp(a.Outstanding)
	if a.Status, a.Activity, a.Error = status, "", nil; status == api.StatusFailed {
		a.Error = api.Errorf(api.CodeWorkFailed, "%s", summary)
	} else if status != api.StatusStopped {
		a.Activity = api.OneLine(summary, maxActivityRunes)
	}
	if status != r.saved.Status {
		a.Unread = a.Unread || isStuck(*a)
		if !underWay(*a) || !underWay(r.saved) {
			a.StatusAt = time.Now().UTC()
		}
	}
}

// sumUp goes by the work that most calls for attention, and shows none as ended while some goes on.
func sumUp(outstanding []api.Outstanding) (status api.Status, summary string) {
	var summaries []string
	for _, status = range []api.Status{api.StatusNeedsYou, api.StatusWaiting, api.StatusFailed, api.StatusStopped} {
		for _, work := range outstanding {
			if work.Status() == status {
				summaries = append(summaries, work.Summary)
			}
		}
		if summaries != nil {
			break
		}
	}
	return status, strings.Join(summaries, " · ")
}

// underWay reports whether an agent is in a turn, or oversees work that goes on.
func underWay(agent api.Agent) bool {
	return agent.Pause == nil && (agent.Status.Busy() || agent.Status == api.StatusNeedsYou)
}

func overseeing(agent api.Agent) bool { return agent.Overseeing && underWay(agent) }

// stopOverseeing leaves the agent stopped, whatever then becomes of the work under it.
func (r *runner) stopOverseeing() {
	if a := &r.agent; a.Overseeing {
		a.Status, a.StatusAt, a.Activity, a.Error, a.Overseeing = api.StatusStopped, time.Now().UTC(), "", nil, false
	}
}

// finished reports whether an agent that is between turns has nothing of its own left to do.
func (r *runner) finished() bool {
	last, err := store.Get(context.Background(), r.m.opts.Store, func(tx *store.Tx) (*api.Turn, error) { return tx.LastTurn(r.id) })
	return err == nil && last != nil && len(r.agent.Queue) == 0 && (last.Status == api.StatusDone || slices.Contains(r.agent.RewoundTurns, last.Number))
}
