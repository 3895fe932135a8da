package cloud

import (
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
)

const (
	defaultIdleTime = 10 * time.Minute
	// spareTime is how long a pod with no agent stays up, for the end of a move or another try.
	spareTime = time.Minute
)

type chore int

const (
	noChore chore = iota
	tellOfKill
	renewSecrets
	putToSleep
	remove
)

// situation is what decides a pod's next chore.
type situation struct {
	// tenants are the agents on it. owner is the one that it was made for, wherever that is now, or nil for a host's test.
	tenants []api.Agent
	owner   *api.Agent
	// moving is set while an agent may be on its way in or out.
	moving, linked bool
	// idle is 0 if it is never to sleep under an agent.
	idle, retention time.Duration
}

func podOf(a api.Agent) string {
	if a.Remote == nil {
		return ""
	}
	return a.Remote.Pod
}

// isOn leaves out a discarded subagent, which may stay behind when its parent leaves.
func isOn(site host.Site, a api.Agent) bool {
	return podOf(a) == site.Pod && a.Host == site.Host && (a.Discarded == nil || site.IsFor(a.ID))
}

func situationOf(site host.Site, agents map[string]api.Agent) (s situation) {
	for _, a := range agents {
		owns, on := site.IsFor(a.ID), isOn(site, a)
		if owns {
			s.owner = &a
		}
		if on {
			s.tenants = append(s.tenants, a)
		}
		s.moving = s.moving || a.Moving != nil && (owns || on || a.Parent != nil && isOn(site, agents[*a.Parent]))
	}
	return s
}

func idleTime(spec *api.KubernetesSpec) time.Duration {
	if spec == nil || spec.IdleMinutes == nil {
		return defaultIdleTime
	}
	const year = 365 * 24 * 60
	return time.Duration(min(*spec.IdleMinutes, year) * float64(time.Minute))
}

// pending reports whether an agent needs its daemon: for a turn, an answer, a resume that is set, a move, a check or autopilot.
func pending(a api.Agent) bool {
	checking := slices.ContainsFunc(a.Checks, func(c api.Check) bool { return c.State.Pending() })
	return a.InTurn() || a.Status.Busy() || a.Moving != nil || checking || a.Autopilot.Working()
}

func sameFiles(a, b api.Agent) bool {
	return slices.EqualFunc(a.Checkouts, b.Checkouts, func(x, y api.Checkout) bool {
		return x.Changes.Tree == y.Changes.Tree && x.Changes.Head == y.Changes.Head
	})
}

// note records the comings and goings of agents.
func (p *pod) note(s situation) {
	if len(s.tenants) > 0 {
		p.Used, p.LeftAt = true, time.Time{}
	} else if p.Used && p.LeftAt.IsZero() {
		p.LeftAt, p.Notice = time.Now().UTC(), ""
	}
}

// nextChore says what is to be done for a pod, and when.
func (p pod) nextChore(s situation) (next chore, at time.Time) {
	if next, at = p.wanted(s); at.Before(p.notBefore) {
		at = p.notBefore
	}
	return next, at
}

func (p pod) wanted(s situation) (chore, time.Time) {
	var now time.Time
	switch {
	case p.busy > 0 || s.moving:
		return noChore, now
	case p.Notice != "" && len(s.tenants) > 0:
		return tellOfKill, now
	case p.StaleSecrets:
		return renewSecrets, now
	case len(s.tenants) == 0:
		return p.wantedWhenEmpty(s)
	// It goes by the ledger and not the link. Nothing else dials a pod whose agent is archived, or whose sleep was cut short by a crash.
	case s.idle == 0 || p.Asleep || slices.ContainsFunc(s.tenants, pending):
		return noChore, now
	default:
		return putToSleep, p.activeAt.Add(s.idle)
	}
}

// wantedWhenEmpty keeps a volume that an agent has left, since its ignored files are still there.
func (p pod) wantedWhenEmpty(s situation) (chore, time.Time) {
	spare := p.activeAt.Add(spareTime)
	if s.idle > 0 {
		spare = p.activeAt.Add(min(s.idle, spareTime))
	}
	switch {
	case s.owner == nil && s.linked: // whoever is testing the host removes it
		return noChore, spare
	case s.owner != nil && s.owner.Discarded != nil:
		return remove, time.Time{}
	case s.owner == nil && !p.Used:
		return remove, p.activeAt.Add(spareTime)
	case !p.Used:
		return remove, spare
	case !p.Asleep:
		return putToSleep, spare
	default:
		return remove, p.LeftAt.Add(s.retention)
	}
}
