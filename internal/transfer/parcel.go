package transfer

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/harness/catalog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/workspace"
)

// direction is a parcel's. One that comes inwards is not trusted, and has no conversation, since the mirror has brought that.
type direction bool

const (
	outwards direction = true
	inwards  direction = false
)

// parcel is all of a family but its checkouts. This much heads the stream, and conversations, files and histories follow.
type parcel struct {
	Workspace *workspace.Entrusted `json:"workspace,omitempty"`
	// Agents starts with the one that was asked to move.
	Agents []*packed `json:"agents"`

	direction direction
	warnings  []string
}

// packed is one member of a family.
type packed struct {
	ID   string `json:"id"`
	Goes bool   `json:"goes,omitempty"`
	// Agent is as the site is to have it.
	Agent    *api.Agent             `json:"agent,omitempty"`
	Mark     mark                   `json:"mark"`
	Session  string                 `json:"session,omitempty"`
	Briefing string                 `json:"briefing,omitempty"`
	Rows     map[string][]store.Row `json:"rows,omitempty"`
	Stranded []agent.Delivery       `json:"stranded,omitempty"`

	// own is the agent as this end has it, and conversation its harness's session here.
	own          api.Agent
	conversation catalog.Conversation
	// mayReplace means that a history of that name here is this agent's own.
	mayReplace bool
	// away is the agent as this machine will have it once it has left.
	away api.Agent
}

// mark says how far an agent has got. Two ends that have the same hold the same conversation.
type mark struct {
	// Seq is the number of its last event.
	Seq   int64 `json:"seq"`
	Turns int   `json:"turns"`
	Items int   `json:"items"`
	// Rest stands for all else that was packed. Only the end that packed it can compare that.
	Rest string `json:"rest,omitempty"`
}

// marks goes by agent. Those that stay where they are have no conversation in theirs.
type marks map[string]mark

func sameMarks(a, b marks) bool { return maps.Equal(a, b) }

func sameConversations(a, b marks) bool {
	conversations := func(all marks) marks {
		only := marks{}
		for id, one := range all {
			if one.Rest = ""; one != (mark{}) {
				only[id] = one
			}
		}
		return only
	}
	return maps.Equal(conversations(a), conversations(b))
}

func (p *parcel) marks() marks {
	all := marks{}
	for _, one := range p.Agents {
		all[one.ID] = one.Mark
	}
	return all
}

func (p *parcel) find(id string) *packed {
	if i := slices.IndexFunc(p.Agents, func(one *packed) bool { return one.ID == id }); i >= 0 {
		return p.Agents[i]
	}
	return nil
}

func (p *parcel) warn(format string, args ...any) {
	p.warnings = append(p.warnings, fmt.Sprintf(format, args...))
}

func conversationMark(ctx context.Context, tx *store.Tx, id string) (found mark, err error) {
	if found.Seq, err = tx.Seq(id); err != nil {
		return found, err
	}
	turns, err := tx.TurnDocs(ctx, id)
	if found.Turns = len(turns); err == nil {
		found.Items, err = tx.ItemCount(id)
	}
	return found, err
}

// tablesOf lists the tables whose rows of one member are in a parcel.
func tablesOf(going direction, top, goes bool) []table {
	return slices.DeleteFunc(slices.Clone(carried), func(t table) bool {
		return (t.outwards && going == inwards) || (t.parents && top) || (!t.parents && !goes)
	})
}

func pack(ctx context.Context, tx *store.Tx, f family, going direction) (p *parcel, err error) {
	p = &parcel{direction: going}
	for i, a := range f.members {
		one := &packed{ID: a.ID, Goes: f.goes(a), Rows: map[string][]store.Row{}, own: a}
		for _, t := range tablesOf(going, i == 0, one.Goes) {
			if one.Rows[t.name], err = t.read(tx, a); err != nil {
				return nil, err
			}
		}
		if one.Goes {
			if err := one.readOwn(ctx, tx, going); err != nil {
				return nil, err
			}
		}
		rest, err := json.Marshal([]any{one, choicesOf(a, one.Goes)})
		if err != nil {
			return nil, err
		}
		one.Mark.Rest = fmt.Sprintf("%x", sha256.Sum256(rest))
		p.Agents = append(p.Agents, one)
	}
	return p, nil
}

func (one *packed) readOwn(ctx context.Context, tx *store.Tx, going direction) (err error) {
	if one.Mark, err = conversationMark(ctx, tx, one.ID); err != nil {
		return err
	}
	if going == inwards { // the user's own outbox stays, and is delivered afterwards
		if one.Stranded, err = agent.Stranded(tx, one.ID); err != nil {
			return err
		}
	}
	memory, err := tx.Session(ctx, one.ID)
	one.Session, one.Briefing = memory.SessionID, memory.Briefing
	one.conversation = catalog.Conversation{Harness: one.own.Harness, Session: memory.SessionID, Dir: one.own.Checkouts[0].Path}
	return err
}

// choicesOf is the part of an agent that must not change between its copying and its letting go, or the change would be lost.
func choicesOf(a api.Agent, goes bool) []any {
	if !goes {
		return nil
	}
	choices := []any{
		a.Harness, a.Model, a.Mode, a.Permissions, a.Budget, a.Queue, a.Pause, a.InTurn(), a.RewoundTurns,
		a.Subagent, a.Outstanding, a.Plan, a.Promotion, a.Discarded, a.SubagentHosts, a.PullRequestPolicy,
	}
	for _, c := range a.Checkouts {
		choices = append(choices, c.Base, c.Start)
	}
	return choices
}

// unpack writes one member's rows, as a is here. It has no session until its harness's history has arrived.
func (one *packed) unpack(ctx context.Context, tx *store.Tx, a api.Agent, tables []table) error {
	for _, t := range tables {
		if err := t.write(tx, a, one.Rows[t.name]); err != nil {
			return err
		}
	}
	if one.own = a; !one.Goes {
		return nil
	}
	one.conversation = catalog.Conversation{Harness: a.Harness, Session: one.Session, Dir: a.Checkouts[0].Here().Path}
	briefing := api.Clip(one.Briefing, api.MaxInlineBytes)
	if one.Session != "" || strings.Contains(briefing, movedBriefing) {
		briefing += describeMove(a)
	}
	return errors.Join(tx.PutSession(a.ID, "", ""), tx.ClearBriefing(ctx, a.ID), tx.AddBriefing(ctx, db.AddBriefingParams{ID: a.ID, More: briefing}))
}

const movedBriefing = "You have been moved to another machine, with your files and changes."

func describeMove(a api.Agent) string {
	text := movedBriefing + " Paths from earlier in this conversation are out of date, what you had running has ended, and files that git ignores may be missing."
	for _, c := range a.Checkouts {
		if !c.NotIsolated {
			text += fmt.Sprintf(" Work in %q now.", c.Here().Path)
		}
	}
	return text + "\n"
}

// unpackAtHome takes from a site's parcel only rows of the family that this daemon already knows to be there.
func unpackAtHome(ctx context.Context, tx *store.Tx, id string, p *parcel) error {
	f, err := readFamily(tx, id)
	if err != nil {
		return err
	}
	// A site may still know of a subagent that is no longer in the family.
	p.Agents = slices.DeleteFunc(p.Agents, func(one *packed) bool { return !one.Goes && f.find(one.ID).ID == "" })
	for _, one := range p.Agents {
		if a := f.find(one.ID); a.ID == "" || one.Goes != f.goes(a) {
			return errChanged
		}
	}
	for i, a := range f.members {
		one := p.find(a.ID)
		if one == nil && f.goes(a) {
			return errChanged
		} else if one == nil {
			continue
		}
		tables := tablesOf(inwards, i == 0, one.Goes)
		for _, t := range tables {
			if err := t.validate(f, a, one.Rows[t.name]); err != nil {
				return err
			}
		}
		known, err := tx.Session(ctx, a.ID)
		if one.mayReplace = known.SessionID == one.Session; err != nil {
			return err
		}
		if err := errors.Join(one.unpack(ctx, tx, a, tables), inheritConfig(tx, f, a)); err != nil {
			return err
		}
		if one.mayReplace && one.Goes { // so that it is still known if this attempt gets no further
			if err := tx.PutSession(a.ID, known.SessionID, known.SessionDir); err != nil {
				return err
			}
		}
	}
	return nil
}

// inheritConfig holds a subagent that was born on a site to the limits that this machine remembers for its parent.
func inheritConfig(tx *store.Tx, f family, a api.Agent) error {
	own, err := tx.RowsOf(configTable, a.ID)
	if err != nil || len(own) > 0 || a.Parent == nil || !f.goes(a) {
		return err
	}
	parents, err := tx.RowsOf(configTable, *a.Parent)
	return errors.Join(err, tx.ReplaceRows(configTable, a.ID, parents))
}

func errDamaged(what string) error {
	return api.Errorf(api.CodeHostFailed, "The agent was not moved, because what the other host sent cannot be used: %s. Check that both run the same version of Spinney.", what)
}

// cleanWarnings bounds what a site has to say.
func cleanWarnings(warnings []string) (clean []string) {
	const most, longest = 20, 500
	for _, warning := range warnings[:min(len(warnings), most)] {
		clean = append(clean, api.OneLine(warning, longest))
	}
	return clean
}
