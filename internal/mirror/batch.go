package mirror

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/workspace"
)

// eventRefused takes the place, and the sequence number, of an event that was not valid.
const eventRefused api.EventKind = "event.refused"

// maxUnknownBytes bounds an event of a kind that this build does not know.
const maxUnknownBytes = 1 << 20

var kindShape = regexp.MustCompile(`^[a-z][a-zA-Z0-9._-]{0,63}$`)

// aboutTheDaemon holds the kinds of event that are never one agent's, and that only this daemon may raise.
var aboutTheDaemon = []api.EventKind{
	api.EventWorkspaceUpdated, api.EventWorkspaceRemoved, api.EventOperationUpdated, api.EventHarnessUpdated,
	api.EventSettingsUpdated, api.EventUsageUpdated, api.EventRulesUpdated, api.EventHostsUpdated,
}

// invalid is why an event is refused. It is found before anything of the event is written.
type invalid string

func (why invalid) Error() string { return string(why) }

// errOwnerChanged has a batch begun again, since an agent came to the site while it was prepared.
var errOwnerChanged = errors.New("an agent changed hosts")

// batch is one transaction's worth of a site's events.
type batch struct {
	*follower
	ctx context.Context
	tx  *store.Tx
	// changeable holds the agents whose runners wait for the batch, or that have none yet.
	changeable map[string]bool
	troubles   map[tenancy]*api.Error
	fetches    bool
}

func (f *follower) store(ctx context.Context, logID string, events []envelope) error {
	for {
		b, err := f.prepare(ctx, events)
		if err != nil {
			return err
		}
		err = f.m.opts.Agents.Replace(ctx, slices.Collect(maps.Keys(b.changeable)), func(tx *store.Tx) error {
			b.tx = tx
			for _, event := range events {
				if err := b.take(event); err != nil {
					return err
				}
			}
			return tx.PutSiteCursor(ctx, db.PutSiteCursorParams{Host: f.site.Host, Pod: f.site.Pod, LogID: logID, Cursor: events[len(events)-1].Cursor})
		})
		if errors.Is(err, errOwnerChanged) || api.HasCode(err, api.CodeBusy) { // one that was taken over has begun a turn here
			continue
		} else if err != nil {
			return err
		}
		for stay, trouble := range b.troubles {
			f.setTrouble(api.Agent{ID: stay.id, Epoch: stay.epoch}, trouble)
		}
		if b.fetches {
			f.fetchDue.raise()
		}
		return nil
	}
}

func (f *follower) prepare(ctx context.Context, events []envelope) (*batch, error) {
	b := &batch{follower: f, ctx: ctx, changeable: map[string]bool{}, troubles: map[tenancy]*api.Error{}}
	return b, f.m.opts.Store.Read(ctx, func(tx *store.Tx) error {
		for _, event := range events {
			if event.Kind != api.EventAgentUpdated || b.changeable[event.AgentID] {
				continue
			}
			if found, err := find(tx, event.AgentID); err != nil {
				return err
			} else if found != nil && f.owns(*found) {
				b.changeable[found.ID] = true
			}
		}
		return nil
	})
}

// find returns the agent that has exactly this ID, as its owner last had it, or nil.
func find(tx *store.Tx, id string) (*api.Agent, error) {
	if !agent.IsID(id) {
		return nil, nil
	}
	found, err := tx.Agent(id)
	if api.HasCode(err, api.CodeNotFound) {
		return nil, nil
	}
	return new(agent.Unmasked(found)), err
}

// take passes over what is about an agent that the site does not own. That is ordinary: it may
// be one that has moved on, one that has yet to be handed over, or one of the host's own user's.
func (b *batch) take(e envelope) error {
	if e.AgentID == "" {
		return b.takeGeneral(e)
	}
	mine, err := find(b.tx, e.AgentID)
	if err != nil {
		return err
	}
	if mine == nil {
		return b.adopt(e)
	}
	if !b.owns(*mine) {
		return nil
	}
	last, err := b.tx.Seq(mine.ID)
	switch {
	case err != nil, e.Seq < 0, e.Seq > 0 && e.Seq <= last:
		return err
	case e.Seq > last+1:
		b.troubles[tenancyOf(*mine)] = api.Errorf(api.CodeHostFailed,
			"Part of this agent's history is missing from the log on %s, so what came after it is not shown. Take the agent over to carry on from what is here.", b.site.Host)
		return nil
	}
	at := timeOf(e)
	tx := b.tx.Relaying(mine.ID, e.Seq, at)
	err = b.takeAbout(tx, *mine, e, at)
	why, refused := errors.AsType[invalid](err)
	if !refused {
		return err
	}
	slog.Warn("refused an event from a host", "host", b.site.Host, "agent", mine.ID, "seq", e.Seq, "reason", why)
	b.troubles[tenancyOf(*mine)] = api.Errorf(api.CodeHostFailed, "%s sent something about this agent that cannot be right, and that was left out: %s. Check that it runs the same Spinney.", b.site.Host, why)
	if e.Seq == 0 {
		return nil
	}
	return tx.Emit(api.Event{Kind: eventRefused, AgentID: mine.ID})
}

// timeOf is when an event happened, unless its site's clock says what cannot be.
func timeOf(e envelope) time.Time {
	var stamped struct{ Time time.Time }
	now := time.Now().UTC()
	if json.Unmarshal(e.doc, &stamped) != nil || stamped.Time.After(now) || stamped.Time.Before(now.AddDate(-1, 0, 0)) {
		return now
	}
	return stamped.Time.UTC()
}

func (b *batch) takeAbout(tx *store.Tx, mine api.Agent, e envelope, at time.Time) error {
	var event api.Event
	readable := json.Unmarshal(e.doc, &event) == nil
	switch kind := e.Kind; {
	case !kindShape.MatchString(string(kind)), slices.Contains(aboutTheDaemon, kind):
		return invalid("an event of a kind that no agent has")
	case kind == api.EventAgentUpdated && readable && event.Agent != nil:
		return b.takeAgent(tx, mine, *event.Agent, e.Seq, at)
	case kind == api.EventTurnUpdated && readable && event.Turn != nil && e.Seq > 0:
		return b.takeTurn(tx, mine, *event.Turn)
	case kind == api.EventItemUpdated && readable && event.Item != nil && e.Seq > 0:
		return b.takeItem(tx, mine, *event.Item)
	case kind == api.EventItemAppended && readable && event.Appended != nil && e.Seq > 0:
		return b.takeAppended(tx, mine, *event.Appended)
	case slices.Contains([]api.EventKind{api.EventAgentUpdated, api.EventTurnUpdated, api.EventItemUpdated, api.EventItemAppended}, kind):
		return invalid(fmt.Sprintf("an event of the kind %s that cannot be read", kind))
	case len(e.doc) > maxUnknownBytes:
		return invalid("an event that is too large")
	case kind == api.EventLandingUpdated:
		if err := b.want(mine.ID, fetchLandings, ""); err != nil {
			return err
		}
	}
	return tx.EmitWith(api.Event{Kind: e.Kind, AgentID: mine.ID}, unknownFields(e.doc))
}

// unknownFields returns the fields of an event that this build does not know. Clients
// act on some of the others whatever the kind, and match their names whatever the case.
func unknownFields(doc []byte) (fields map[string]json.RawMessage) {
	_ = json.Unmarshal(doc, &fields) // it was read as an object before
	for _, known := range reflect.VisibleFields(reflect.TypeFor[api.Event]()) {
		name, _, _ := strings.Cut(known.Tag.Get("json"), ",")
		maps.DeleteFunc(fields, func(key string, _ json.RawMessage) bool { return strings.EqualFold(key, name) })
	}
	return fields
}

// takeGeneral takes an event that names no agent. Few of those are any business of this daemon's.
func (b *batch) takeGeneral(e envelope) error {
	var event api.Event
	if (e.Kind != api.EventOperationUpdated && e.Kind != api.EventWorkspaceUpdated) || json.Unmarshal(e.doc, &event) != nil {
		return nil
	}
	switch {
	case e.Kind == api.EventOperationUpdated && event.Operation != nil && len(e.doc) <= maxUnknownBytes:
		return b.takeOperation(*event.Operation)
	case e.Kind == api.EventWorkspaceUpdated && event.Workspace != nil && b.site.Pod == "":
		return workspace.HearOf(b.tx, b.site.Host, *event.Workspace)
	default:
		return nil
	}
}

// hosted reports whether an agent's workspace is on its host, so that nothing of it is on this machine.
func hosted(tx *store.Tx, a api.Agent) (bool, error) {
	place, err := tx.Workspace(a.Workspace)
	return place.Host != "", err
}
