package transfer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/equip"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// maxCopies bounds how often a leg copies an agent that is changed meanwhile, as by the user's choice of another model.
const maxCopies = 4

var errChanged = api.Errorf(api.CodeChangedMeanwhile, "The agent kept changing while it was being copied, so it was not moved. Try again.")

func changedMeanwhile(err error) bool { return api.HasCode(err, api.CodeChangedMeanwhile) }

// leave copies the agent to the site, and lets go of it.
func (m *Mover) leave(ctx context.Context, j *journal) error {
	l, err := m.test(ctx, j, j.Site)
	if err != nil {
		return err
	}
	m.reached("target tested")
	for copies := 1; ; copies++ {
		tree, err := m.freezeHere(ctx, j)
		if err != nil {
			return err
		}
		if waits, err := m.sendForSubagent(ctx, j); err != nil || waits {
			return err
		}
		if err = m.copyOut(ctx, j, l, tree[0]); !changedMeanwhile(err) || copies == maxCopies {
			return err
		}
	}
}

// test connects to the site that the agent is to go to, and asks whether that has what its unfinished work needs.
func (m *Mover) test(ctx context.Context, j *journal, to host.Site) (*link.Link, error) {
	top, err := m.agent(ctx, j.Agent)
	if err != nil {
		return nil, err
	}
	under, err := m.parts.Agents.Descendants(ctx, j.Agent)
	if err != nil {
		return nil, err
	}
	l, err := m.parts.Fleet.Connect(ctx, to, m.progress(ctx, j))
	if err != nil {
		return nil, err
	}
	var needs []equip.Need
	for i, a := range slices.Concat([]api.Agent{top}, under) {
		need := equip.Need{Harness: a.Harness, Model: a.Model}
		if slices.Contains(needs, need) || (i > 0 && !a.InTurn() && a.Pause == nil) {
			continue
		}
		if err := m.parts.Equipper.Ready(ctx, to, l, need, m.progress(ctx, j)); err != nil {
			return nil, err
		}
		needs = append(needs, need)
	}
	return l, nil
}

func (m *Mover) freezeHere(ctx context.Context, j *journal) ([]api.Agent, error) {
	if a, err := m.agent(ctx, j.Agent); err == nil && !j.Starting && (a.InTurn() || a.Overseeing) {
		m.show(ctx, j, "Waiting for a safe point in its turn")
	}
	tree, err := m.freeze(ctx, j.Agent, j.Moving)
	if err == nil {
		m.reached("frozen")
		err = requireAtRest(tree[0], tree[1:])
	}
	return tree, err
}

// freeze brings all that this daemon runs for an agent and its subagents to rest.
func (m *Mover) freeze(ctx context.Context, id string, moving api.Moving) ([]api.Agent, error) {
	tree, err := m.parts.Agents.Freeze(ctx, id, moving)
	for _, a := range tree {
		if err == nil && a.Host == api.HostLocal {
			err = m.parts.Checks.Stop(ctx, a.ID)
		}
	}
	return tree, err
}

// sendForSubagent begins the leg that brings here the first of the agent's subagents that is on another host. This one waits for that.
func (m *Mover) sendForSubagent(ctx context.Context, j *journal) (waits bool, err error) {
	under, err := m.parts.Agents.Descendants(ctx, j.Agent)
	i := slices.IndexFunc(under, func(a api.Agent) bool { return agent.IsRemote(a) && a.Discarded == nil })
	if err != nil || i < 0 {
		return false, err
	}
	leg := &journal{
		ID: api.NewID(), Agent: under[i].ID, Lane: j.Lane, Phase: fetching, Site: siteOf(under[i]), Moving: j.Moving,
		From: under[i].Host, Automatic: true, Run: m.run,
	}
	_, err = m.parts.Agents.Freeze(ctx, leg.Agent, leg.Moving, leg.put)
	return true, err
}

func (m *Mover) copyOut(ctx context.Context, j *journal, l *link.Link, top api.Agent) error {
	if err := m.enterWorktree(ctx, j, top); err != nil {
		return err
	}
	for _, prepare := range m.onLeaving {
		if err := prepare(ctx, j.Agent, j.Site); err != nil {
			return err
		}
	}
	f, err := store.Get(ctx, m.parts.Store, func(tx *store.Tx) (family, error) { return readFamily(tx, j.Agent) })
	if err != nil {
		return err
	}
	j.Reached = true
	if _, err := m.parts.Agents.Amend(ctx, j.Agent, func(a *api.Agent) error {
		a.Moving = new(*a.Moving)
		a.Moving.Activity = "Copying its files to " + j.Site.Host
		return nil
	}, j.put); err != nil {
		return err
	}
	if err := m.settleRelatives(ctx, j, l, f); err != nil {
		return err
	}
	if _, err := ask[struct{}](ctx, l, j, "open", guestRequest{Tree: idsOf(f.members)}); err != nil {
		return err
	}
	m.reached("opened")
	there, warnings, err := m.push(ctx, j, l, f)
	if err != nil {
		return err
	}
	m.reached("files sent")
	sent, err := m.packForSite(ctx, j, f, there)
	if err != nil {
		return err
	}
	staged, err := m.stage(ctx, j, l, sent)
	if err != nil {
		return err
	}
	m.reached("conversation sent")
	if !sameConversations(sent.marks(), staged.Marks) {
		return api.Errorf(api.CodeHostFailed, "The agent was not moved, because the conversation that %s stored is not the one that was sent. Try again.", j.Site.Host)
	}
	after := j.in(handed)
	after.Warnings = slices.Concat(j.Warnings, warnings, cleanWarnings(staged.Warnings))
	if top.Terminal { // of any other, the site says so itself
		after.Warnings = append(after.Warnings, m.withheld(top, j.Site)...)
	}
	if j.Starting { // it has had no preview
		after.Warnings = append(after.Warnings, personalLimits(top, j.Site)...)
	}
	return m.letGo(ctx, after, f, sent)
}

// enterWorktree gives an agent in the main checkout a worktree, which is what stays behind as its copy.
func (m *Mover) enterWorktree(ctx context.Context, j *journal, top api.Agent) error {
	if top.OwnsWorktrees() {
		return nil
	}
	m.show(ctx, j, "Taking its changes out of the main checkout")
	op, err := m.handoff().Move(ctx, top, j.Request)
	if err != nil {
		return err
	}
	j.Worktree, j.Warnings = op.ID, append(j.Warnings, op.Warnings...)
	return m.parts.Store.Write(context.WithoutCancel(ctx), j.put)
}

// push returns the site's checkouts for each agent that has worktrees. Both ends have compared what they hold.
func (m *Mover) push(ctx context.Context, j *journal, l *link.Link, f family) (there map[string][]api.Checkout, warnings []string, err error) {
	there = map[string][]api.Checkout{}
	for _, a := range f.owners() {
		request := carry.Request{Agent: a, With: f.lodgersOf(a), Moving: true, Force: true, Progress: m.progress(ctx, j)}
		if a.ID == j.Agent {
			request.Include = j.Request.Include
		}
		result, err := m.parts.Carrier.Push(ctx, l, request)
		if err != nil {
			return nil, nil, err
		}
		there[a.ID], warnings = result.There, append(warnings, leftBehind(result, api.HostLocal)...)
	}
	return there, warnings, nil
}

func leftBehind(result carry.Result, on string) []string {
	warnings := result.Warnings
	for _, skipped := range result.Skipped {
		warnings = append(warnings, fmt.Sprintf("%q stays on %s. %s", skipped.Path, spoken(on), skipped.Reason))
	}
	return cleanWarnings(warnings)
}

// withheld says which of a harness's variables do not go to a host.
func (m *Mover) withheld(a api.Agent, to host.Site) (warnings []string) {
	for _, name := range m.parts.Equipper.Withheld(to.Host, a.Harness) {
		warnings = append(warnings, fmt.Sprintf("%s, in the settings of %s, stays on this machine. If the harness needs it there, run `spinney host secret send %s %[1]s`.", name, a.Harness, to.Host))
	}
	return warnings
}

// personalLimits says which of the user's own deny and ask lists do not hold on a host.
func personalLimits(a api.Agent, to host.Site) (warnings []string) {
	home, err := os.UserHomeDir()
	if err != nil || a.Terminal {
		return nil
	}
	for _, file := range repoconfig.PersonalLimitFiles(home) {
		warnings = append(warnings, fmt.Sprintf("The deny and ask lists in %s stay on this machine, and do not hold on %s. Rules that you add with `spinney rules` hold on every host.", file, to.Host))
	}
	return warnings
}

func (m *Mover) packForSite(ctx context.Context, j *journal, f family, there map[string][]api.Checkout) (*parcel, error) {
	entrusted, err := workspace.Export(ctx, m.parts.Store, f.members[0].Workspace)
	if err != nil {
		return nil, err
	}
	return store.Get(ctx, m.parts.Store, func(tx *store.Tx) (*parcel, error) {
		now, err := readFamily(tx, j.Agent)
		if err != nil {
			return nil, err
		}
		if !now.samePlaces(f) {
			return nil, errChanged
		}
		p, err := pack(ctx, tx, now, outwards)
		if err != nil {
			return nil, err
		}
		p.Workspace = &entrusted
		return p, placeOnSite(tx, j, now, there, p)
	})
}

// receipt is what the site has stored of a parcel.
type receipt struct {
	Marks    marks    `json:"marks"`
	Warnings []string `json:"warnings,omitempty"`
}

func (m *Mover) stage(ctx context.Context, j *journal, l *link.Link, p *parcel) (staged receipt, err error) {
	body, into := io.Pipe()
	written := make(chan struct{})
	go func() {
		defer close(written)
		_ = into.CloseWithError(m.writeParcel(ctx, into, p, nil))
	}()
	defer func() { _ = body.Close(); <-written }()
	answer, err := l.Stream(ctx, http.MethodPost, guestPath(j, "stage"), body)
	if err != nil {
		return staged, err
	}
	defer func() { _ = answer.Close() }()
	text, err := io.ReadAll(io.LimitReader(answer, link.MaxMessageBytes))
	if err == nil && json.Unmarshal(text, &staged) != nil {
		err = errDamaged("its receipt cannot be read")
	}
	return staged, err
}

// letGo is the moment at which an outward leg is decided.
func (m *Mover) letGo(ctx context.Context, j *journal, f family, sent *parcel) error {
	remote := &api.Remote{Pod: j.Site.Pod, Link: api.LinkConnected}
	place := func(a *api.Agent) {
		placeAway(a, f, sent.find(a.ID).Agent)
		a.Moving = new(*a.Moving)
		a.Moving.Committed, a.Moving.Activity = true, "Starting it on "+j.Site.Host
	}
	decide := func(tx *store.Tx) error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		ctx := context.WithoutCancel(ctx)
		now, err := readFamily(tx, j.Agent)
		if err != nil {
			return err
		}
		if again, err := pack(ctx, tx, now, outwards); err != nil {
			return err
		} else if !sameMarks(again.marks(), sent.marks()) {
			return errChanged
		}
		for _, a := range now.going() {
			err = errors.Join(err, noteDeparture(ctx, tx, a, sent.find(a.ID).Agent.Permissions))
		}
		return errors.Join(err, j.record(ctx, tx), j.put(tx))
	}
	err := m.parts.Agents.HandOver(context.WithoutCancel(ctx), idsOf(f.going()), j.Site.Host, remote, place, decide)
	if err == nil {
		m.reached("let go")
	}
	return err
}

// activate has the site take the agent that this daemon has let go of.
func (m *Mover) activate(ctx context.Context, j *journal) error {
	l, err := m.reconnect(ctx, j.Site)
	if err != nil {
		return err
	}
	outcome := j.Failure
	switch _, err := ask[struct{}](ctx, l, j, "activate", guestRequest{Notice: j.notice(j.Site)}); {
	case api.HasCode(err, api.CodeNotFound):
		outcome = api.Errorf(api.CodeHostFailed, "%s no longer has the agent that was sent there, as if Spinney's folder there had been deleted. "+
			"All its work is still here: carry on with `spinney move %s --take-over`.", j.Site.Host, j.Agent)
	case err != nil:
		return err
	default:
		m.reached("activated")
		_ = m.parts.Mirror.CatchUp(ctx, j.Site) // the agent runs there now, whether or not that can be seen yet
	}
	m.noteFailure(ctx, j, j.Failure)
	if err := m.parts.Agents.Thaw(ctx, j.Agent, outcome, j.end); err != nil {
		return err
	}
	m.conclude(j, outcome)
	return nil
}

// notice is what the agent's conversation is to say once it is at a site.
func (j *journal) notice(at host.Site) string {
	var moved string
	switch {
	case j.Returning || j.Lane != j.Agent || (at == here && j.Onward != nil):
		return ""
	case at == here:
		moved = "This agent moved back from " + j.From + ", with its files and conversation."
	case !j.Starting:
		moved = "This agent moved to " + at.Host + ", with its files and conversation."
	}
	return strings.TrimSpace(moved + " " + strings.Join(j.Warnings, " "))
}
