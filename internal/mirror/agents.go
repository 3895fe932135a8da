package mirror

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// maxAdopted bounds the subagents that a site can add under one agent. Its own limits are far lower, but let archived ones off.
const maxAdopted = 2000

// view is what a site last said of the fields of an agent that differ here, or that both daemons change.
// A change of the site's is taken, and one made here stands until the site has heard of it.
type view struct {
	Roots    []string       `json:"roots"`
	Origins  []oplog.Origin `json:"origins"`
	Rewound  []int          `json:"rewound,omitempty"`
	Settled  bool           `json:"settled,omitempty"`
	Archived bool           `json:"archived,omitempty"`
	Linked   []int          `json:"linked,omitempty"`
	// Brought is what the agent had spent when it came, which is not the site's to change.
	Brought api.Usage `json:"brought,omitzero"`
}

func viewOf(theirs api.Agent) view {
	v := view{Rewound: theirs.RewoundTurns, Settled: theirs.Settled, Archived: theirs.Archived, Linked: linkedIn(theirs)}
	for _, c := range theirs.Checkouts {
		v.Roots, v.Origins = append(v.Roots, c.Root), append(v.Origins, oplog.Origin{Base: c.Base, Start: c.Start})
	}
	return v
}

// readView is nil until the site has said anything of the agent.
func readView(ctx context.Context, tx *store.Tx, a api.Agent) (v *view, err error) {
	docs, err := tx.SiteViewDocs(ctx, db.SiteViewDocsParams{AgentID: a.ID, Epoch: int64(a.Epoch)})
	if err == nil && len(docs) > 0 {
		err = json.Unmarshal([]byte(docs[0]), &v)
	}
	return v, err
}

func (b *batch) putView(a api.Agent, v view) error {
	doc, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return b.tx.PutSiteView(b.ctx, db.PutSiteViewParams{AgentID: a.ID, Epoch: int64(a.Epoch), Doc: string(doc)})
}

func (b *batch) takeAgent(tx *store.Tx, mine, theirs api.Agent, seq int64, at time.Time) error {
	if seq == 0 && (theirs.Host != api.HostLocal || theirs.Epoch != mine.Epoch) { // it was being staged, or has been let go
		return nil
	}
	if !b.changeable[mine.ID] {
		return errOwnerChanged
	}
	theirs = agent.Unmasked(theirs)
	if err := checkAgent(theirs); err != nil {
		return err
	}
	if len(theirs.Checkouts) != len(mine.Checkouts) {
		return invalid("an agent with the wrong checkouts")
	}
	onHost, err := hosted(tx, mine)
	if err != nil {
		return err
	}
	was, err := readView(b.ctx, tx, mine)
	if err != nil {
		return err
	}
	now := viewOf(theirs)
	if now.Brought = mine.Usage; was != nil {
		now.Brought = was.Brought
	}
	heard := merge(mine, tidy(theirs), *cmp.Or(was, &now), onHost)
	above, err := tx.Ancestors(mine)
	if err != nil {
		return err
	}
	if !onHost && (len(above) == 0 || !b.owns(above[0])) { // it is discarded by coming here first
		heard.Discarded = mine.Discarded
	}
	if heard.Usage, err = credible(tx, heard, now.Brought); err != nil {
		return err
	}
	b.troubles[tenancyOf(mine)] = nil
	return errors.Join(b.m.opts.Agents.PutHeard(tx, mine, heard), b.putView(mine, now), b.count(heard, mine.Usage, at))
}

// merge is an agent as its site has it, but for the fields that are this daemon's.
func merge(mine, theirs api.Agent, was view, onHost bool) api.Agent {
	a := theirs
	a.ID, a.Host, a.Epoch, a.Parent, a.Workspace, a.CreatedAt = mine.ID, mine.Host, mine.Epoch, mine.Parent, mine.Workspace, mine.CreatedAt
	a.Remote, a.Moving, a.MoveError, a.SubagentHosts = mine.Remote, mine.Moving, mine.MoveError, mine.SubagentHosts
	a.Title, a.Pinned, a.SnoozedUntil, a.Unread = mine.Title, mine.Pinned, mine.SnoozedUntil, mine.Unread
	a.Settled, a.Archived = either(mine.Settled, was.Settled, theirs.Settled), either(mine.Archived, was.Archived, theirs.Archived)
	if slices.Equal(theirs.RewoundTurns, was.Rewound) {
		a.RewoundTurns = mine.RewoundTurns
	}
	if !onHost {
		a.Clashes, a.Landing, a.Candidate, a.Promotion = mine.Clashes, mine.Landing, mine.Candidate, nil
		a.Autopilot = heardAutopilot(mine.Autopilot, theirs.Autopilot)
		a.PullRequests, a.PullRequestPolicy, a.Issue, a.Upstream = mergeLinks(mine, theirs, was.Linked), mine.PullRequestPolicy, mine.Issue, mine.Upstream
	}
	if a.Subagent = mine.Subagent; mine.Subagent != nil && theirs.Subagent != nil {
		a.Subagent = new(*mine.Subagent)
		a.Subagent.Bound, a.Subagent.StoppedWithParent = theirs.Subagent.Bound, theirs.Subagent.StoppedWithParent
	}
	a.Checkouts = slices.Clone(theirs.Checkouts)
	for i, own := range mine.Checkouts {
		c := &a.Checkouts[i]
		if c.Root, c.Copy, c.NotIsolated = own.Root, own.Copy, own.NotIsolated; !onHost {
			c.Path, c.Kind, c.BaseBranch = own.Path, own.Kind, own.BaseBranch
		}
		if was.Origins[i] == (oplog.Origin{Base: c.Base, Start: c.Start}) {
			c.Base, c.Start = own.Base, own.Start
		}
	}
	roots := rootNames{there: viewOf(theirs).Roots, here: rootsOf(mine)}
	a.Checks = slices.Clone(a.Checks)
	for i, check := range a.Checks {
		a.Checks[i].Root = roots.inward(check.Root)
	}
	followTurns(mine, &a, theirs.Unread, onHost)
	return a
}

func either(mine, theirsBefore, theirs bool) bool {
	if theirs != theirsBefore {
		return theirs
	}
	return mine
}

// followTurns does to an agent's place in the inbox what the start and the end of a turn do to a local one's.
// The site's own unread mark is never cleared, so it counts only at those moments.
func followTurns(mine api.Agent, a *api.Agent, unreadThere, onHost bool) {
	began := a.Turns > mine.Turns
	if began {
		a.Settled, a.Archived, a.Unread = false, false, a.Unread || (mine.InTurn() && unreadThere)
		if l := a.Landing; !onHost && l != nil && (l.State == api.LandingLanded || l.State == api.LandingRefused) {
			a.Landing = nil
		}
	}
	if a.InTurn() || a.Status.Busy() || (!began && a.Status == mine.Status && a.StatusAt.Equal(mine.StatusAt)) {
		return
	}
	if a.Unread = unreadThere && a.Status != api.StatusStopped; a.Status == api.StatusDone && (began || mine.InTurn()) {
		agent.ForgetFailedMove(a)
	}
}

// adopt takes the first event of an agent that a site has started: a subagent of one of its
// own, or an agent in a workspace that is on that host. It passes over any other.
func (b *batch) adopt(e envelope) error {
	var event api.Event
	if e.Kind != api.EventAgentUpdated || e.Seq != 1 || !agent.IsID(e.AgentID) || json.Unmarshal(e.doc, &event) != nil || event.Agent == nil {
		return nil
	}
	theirs := agent.Unmasked(*event.Agent)
	if theirs.Host != api.HostLocal || checkAgent(theirs) != nil {
		return nil
	}
	theirs = tidy(theirs)
	mine := api.Agent{
		ID: e.AgentID, Title: cmp.Or(api.OneLine(theirs.Title, maxTitleRunes), "Untitled"), Host: b.site.Host, Epoch: 1,
		Remote: &api.Remote{Pod: b.site.Pod, Link: api.LinkConnected}, Harness: theirs.Harness, Mode: theirs.Mode, Permissions: theirs.Permissions,
		Budget: theirs.Budget, CreatedAt: timeOf(e), Checkouts: slices.Clone(theirs.Checkouts),
	}
	place := b.placeInWorkspace
	if theirs.Parent != nil {
		place = b.placeUnderParent
	}
	if placed, err := place(&mine, theirs); err != nil || !placed {
		return err
	}
	onHost, err := hosted(b.tx, mine)
	if err != nil {
		return err
	}
	heard := merge(mine, theirs, viewOf(theirs), onHost)
	if heard.Usage, err = credible(b.tx, heard, api.Usage{}); err != nil {
		return err
	}
	b.changeable[mine.ID] = true
	if err := b.m.opts.Agents.PutHeard(b.tx.Relaying(mine.ID, e.Seq, mine.CreatedAt), mine, heard); err != nil {
		return err
	}
	return errors.Join(b.putView(mine, viewOf(theirs)), b.count(heard, api.Usage{}, mine.CreatedAt))
}

func (b *batch) placeUnderParent(mine *api.Agent, theirs api.Agent) (bool, error) {
	parent, err := find(b.tx, *theirs.Parent)
	if err != nil || parent == nil || !b.owns(*parent) || theirs.Subagent == nil || b.m.opts.Agents.InTerminal(theirs.Harness) || len(parent.Checkouts) != len(mine.Checkouts) {
		return false, err
	}
	above, err := b.tx.Ancestors(*parent)
	if err != nil || len(above) >= api.MaxSubagentDepth {
		return false, err
	}
	if family, err := b.tx.Descendants(append([]api.Agent{*parent}, above...)[len(above)].ID); err != nil || len(family) >= maxAdopted {
		return false, err
	}
	told := theirs.Subagent
	mine.Parent, mine.Workspace, mine.Moving = &parent.ID, parent.Workspace, parent.Moving
	mine.Subagent = &api.Subagent{Depth: len(above) + 1, Shared: told.Shared, Step: name(told.Step), Definition: name(told.Definition), Host: name(told.Host), Permissions: told.Permissions}
	for i, parents := range parent.Checkouts {
		c := &mine.Checkouts[i]
		c.Root, c.Copy, c.NotIsolated, c.BaseBranch, c.Kind = parents.Root, "", parents.NotIsolated, parents.BaseBranch, api.CheckoutWorktree
		if told.Shared || parents.NotIsolated {
			c.Kind, c.Path = parents.Kind, parents.Path
		}
	}
	return true, nil
}

func (b *batch) placeInWorkspace(mine *api.Agent, theirs api.Agent) (bool, error) {
	place, err := b.tx.Workspace(theirs.Workspace)
	if api.HasCode(err, api.CodeNotFound) {
		return false, nil
	}
	if err != nil || place.Host != b.site.Host || b.site.Pod != "" || !place.Trusted || !slices.Equal(place.Roots, rootsOf(theirs)) {
		return false, err
	}
	mine.Workspace = place.ID
	for i := range mine.Checkouts {
		mine.Checkouts[i].Copy = ""
	}
	return true, nil
}
