package spread

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
)

// tend has the subagents of a tree go where they must, and tells each host that can hear what has changed on the others.
func (s *Spreader) tend(ctx context.Context, top string) error {
	t, _, err := s.readTree(ctx, top)
	if err == nil && s.note(t) {
		t, _, err = s.readTree(ctx, top)
	}
	if api.HasCode(err, api.CodeNotFound) || err == nil && t.isGuest() {
		return nil
	} else if err != nil {
		return err
	}
	bound, err := s.boundTo(ctx, t.top())
	for _, a := range t {
		if t.mustGo(a) || t.mustReturn(a) {
			s.travelSoon(a.ID)
		}
		switch {
		case bound != "" || a.Moving != nil:
		case !agent.IsRemote(a) && a.Terms != nil: // of a move that failed
			err = errors.Join(err, s.setTerms(ctx, a.ID, agent.RunsHere, nil))
		case agent.IsRemote(a) && a.Discarded == nil && (a.Parent == nil || t.isApart(a)):
			err = errors.Join(err, s.sendTerms(ctx, t, a))
		}
		if t.isApart(a) && a.Moving == nil {
			err = errors.Join(err, s.sendNews(ctx, t, a))
		}
	}
	return err
}

func (s *Spreader) setTerms(ctx context.Context, id string, due func(api.Agent) bool, terms *api.Terms) error {
	_, err := s.Agents.Amend(ctx, id, func(a *api.Agent) error {
		if due(*a) {
			a.Terms = terms
		}
		return nil
	})
	return err
}

// giveTerms runs as an agent leaves this machine, so that it never works on a host without them.
func (s *Spreader) giveTerms(ctx context.Context, id string, to host.Site) error {
	t, a, err := s.readTree(ctx, id)
	if err != nil {
		return err
	}
	var terms *api.Terms
	if a.Parent == nil || siteOf(t.above(a)[0]) != to {
		terms = new(s.termsFor(ctx, t, a, to.Host))
		terms.Epoch++
	}
	return s.setTerms(ctx, id, func(api.Agent) bool { return true }, terms)
}

func (s *Spreader) termsFor(ctx context.Context, t tree, a api.Agent, here string) api.Terms {
	terms := s.namesFor(ctx, t.top(), here)
	if terms.Epoch = a.Epoch; a.Parent != nil {
		current, _ := s.Settings() // the last good ones
		terms.Ceiling, terms.Shares = agent.Ceiling(t.above(a)), t.sharesFor(a, current.Unpriced)
	}
	return terms
}

// sendTerms wakes no pod. A subagent at rest is spared each change to its shares, and gets them as its next turn begins.
func (s *Spreader) sendTerms(ctx context.Context, t tree, a api.Agent) error {
	l := s.Fleet.Current(siteOf(a))
	if l == nil {
		return nil
	}
	terms := s.termsFor(ctx, t, a, a.Host)
	current, _ := s.Settings() // the last good ones
	resume := t.mayResume(a, terms, current.Unpriced)
	if a.Terms != nil && !resume && (reflect.DeepEqual(*a.Terms, terms) || !atWork(a) && reflect.DeepEqual(limitsOf(*a.Terms), limitsOf(terms))) {
		return nil
	}
	_, err := link.Call[struct{}](ctx, l, http.MethodPost, pathOf(a, "terms"), newTerms{Terms: terms, Resume: resume})
	return err
}

// limitsOf leaves out what changes as the tree spends.
func limitsOf(terms api.Terms) api.Terms {
	terms.Shares = slices.Clone(terms.Shares)
	for i := range terms.Shares {
		terms.Shares[i].Withheld = api.Budget{}
	}
	return terms
}

// sendNews tells the host of a subagent's parent how the subagent stands.
func (s *Spreader) sendNews(ctx context.Context, t tree, a api.Agent) error {
	parent := t.above(a)[0]
	if !agent.IsRemote(parent) || parent.Moving != nil || parent.Discarded != nil {
		return nil
	}
	news := agent.News{Status: a.Status, Pause: a.Pause, Usage: t.from(a).usage(), Terms: a.Terms, Discarded: a.Discarded}
	s.mu.Lock()
	before := s.told[a.ID]
	s.mu.Unlock()
	l := s.Fleet.Current(siteOf(parent))
	if l == nil || reflect.DeepEqual(before, news) {
		return nil
	}
	if _, err := link.Call[struct{}](ctx, l, http.MethodPost, pathOf(a, "news"), news); err != nil && !api.HasCode(err, api.CodeNotFound) {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.told[a.ID] = news
	return nil
}
