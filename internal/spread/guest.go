package spread

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/subagent"
)

// This file is what a daemon does on another host, where it cannot call the user's.

const (
	errandsPath = link.Prefix + "tree/errands"
	agentsPath  = link.Prefix + "tree/agents/"

	maxErrands = 200
	// answerPatience is how long a tool call waits for the user's daemon, which may be off.
	answerPatience = 20 * time.Second
)

type answer struct {
	Text  string     `json:"text,omitempty"`
	Error *api.Error `json:"error,omitempty"`
}

type newTerms struct {
	Terms  api.Terms `json:"terms"`
	Resume bool      `json:"resume,omitempty"`
}

type unbinding struct {
	Turn    int        `json:"turn"`
	Failure *api.Error `json:"failure,omitempty"`
}

type taskChanges struct {
	By     string          `json:"by,omitempty"`
	Update api.UpdateTasks `json:"update"`
}

func pathOf(a api.Agent, route string) string { return agentsPath + a.ID + "/" + route }

// LinkRoutes returns what the user's daemon calls on this one, by pattern.
func (s *Spreader) LinkRoutes() map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"GET " + errandsPath: link.Handle(func(r *http.Request, _ struct{}) ([]subagent.Errand, error) { return s.listErrands(r.Context()) }),
		"POST " + errandsPath + "/{id}": command(func(ctx context.Context, id string, given answer) error {
			return s.closeErrand(ctx, id, given)
		}),
		"POST " + agentsPath + "{id}/terms": command(func(ctx context.Context, id string, in newTerms) error {
			return s.Agents.SetTerms(ctx, id, in.Terms, in.Resume)
		}),
		"POST " + agentsPath + "{id}/news": command(func(ctx context.Context, id string, news agent.News) error {
			return s.Agents.HearOf(ctx, id, news)
		}),
		"POST " + agentsPath + "{id}/unbind": command(func(ctx context.Context, id string, in unbinding) error {
			return s.Agents.Unbind(ctx, id, in.Turn, in.Failure)
		}),
		"POST " + agentsPath + "{id}/tasks": link.Handle(func(r *http.Request, in taskChanges) (api.TaskList, error) {
			return s.Subagents.UpdateTasksFor(r.Context(), r.PathValue("id"), in.By, in.Update)
		}),
	}
}

// command is a route that answers with nothing, and is not cut short with its link.
func command[In any](run func(ctx context.Context, id string, in In) error) http.HandlerFunc {
	return link.Handle(func(r *http.Request, in In) (struct{}, error) {
		return struct{}{}, run(context.WithoutCancel(r.Context()), r.PathValue("id"), in)
	})
}

// Ask has the user's daemon run an errand, and returns the answer for the model. The writes are stored with the request.
func (s *Spreader) Ask(ctx context.Context, errand subagent.Errand, writes ...func(*store.Tx) error) (string, error) {
	errand.ID = api.NewID()
	answered := make(chan answer, 1)
	s.mu.Lock()
	s.waiting[errand.ID] = answered
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.waiting, errand.ID)
	}()
	if err := s.file(ctx, errand, writes...); err != nil {
		return "", err
	}
	patience := time.NewTimer(answerPatience)
	defer patience.Stop()
	select {
	case given := <-answered:
		if given.Error != nil {
			return "", given.Error
		}
		return given.Text, nil
	case <-patience.C:
	case <-ctx.Done():
	}
	if errand.Lasts() {
		return "The user's machine, which passes messages between hosts, cannot be reached now. This one is delivered once it can, so do not send it again.", nil
	}
	return "", api.Errorf(api.CodeHostUnreachable, "The rest of your tree is on other hosts, which cannot be reached now. Carry on with your own task, and look again later.")
}

func (s *Spreader) file(ctx context.Context, errand subagent.Errand, writes ...func(*store.Tx) error) error {
	doc, _ := json.Marshal(errand) // plain fields
	if waiting, err := s.listErrands(ctx); err != nil {
		return err
	} else if len(waiting) >= maxErrands && errand.Kind != subagent.ErrandStop {
		return api.Errorf(api.CodeRefused, "%d requests already wait for the user's machine, which is the limit. Finish with what you have.", maxErrands)
	}
	return s.Store.Write(ctx, func(tx *store.Tx) error {
		err := tx.InsertTreeRequest(ctx, db.InsertTreeRequestParams{ID: errand.ID, Doc: string(doc)})
		for _, write := range writes {
			err = errors.Join(err, write(tx))
		}
		return errors.Join(err, tx.Emit(api.Event{Kind: api.EventTreeRequested, AgentID: errand.From}))
	})
}

// listErrands drops those that nobody waits for, unless they last.
func (s *Spreader) listErrands(ctx context.Context) (errands []subagent.Errand, err error) {
	docs, err := store.Get(ctx, s.Store, func(tx *store.Tx) ([]string, error) { return tx.TreeRequests(ctx, 2*maxErrands) })
	for _, doc := range docs {
		var errand subagent.Errand
		if err := json.Unmarshal([]byte(doc), &errand); err != nil {
			return nil, err
		}
		s.mu.Lock()
		awaited := s.waiting[errand.ID] != nil
		s.mu.Unlock()
		if awaited || errand.Lasts() {
			errands = append(errands, errand)
		} else if err := s.closeErrand(ctx, errand.ID, answer{}); err != nil {
			return nil, err
		}
	}
	return errands, err
}

func (s *Spreader) closeErrand(ctx context.Context, id string, given answer) error {
	if err := s.Store.Write(ctx, func(tx *store.Tx) error { return tx.DeleteTreeRequest(ctx, id) }); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if answered := s.waiting[id]; answered != nil && len(answered) == 0 {
		answered <- given
	}
	return nil
}

// Stop stops a subagent wherever it is. With resumable, it does not count as given up.
func (s *Spreader) Stop(ctx context.Context, id string, resumable bool) error {
	state, err := s.Agents.Get(ctx, id)
	switch child := state.Agent; {
	case err != nil:
	case agent.IsAway(child):
		err = s.file(ctx, subagent.Errand{ID: api.NewID(), From: *child.Parent, Kind: subagent.ErrandStop, To: id, Resumable: resumable})
	case resumable && (child.Epoch > 1 || child.Moving != nil):
		err = s.Agents.StopWithParent(ctx, id)
	default:
		_, err = s.Agents.Stop(ctx, id)
	}
	return err
}

// stopAway passes a stop on to the subagents that are at work on other hosts.
func (s *Spreader) stopAway(ctx context.Context, parent api.Agent) error {
	children, err := s.Agents.Children(ctx, parent.ID)
	for _, child := range children {
		if agent.IsAway(child) && atWork(child) {
			err = errors.Join(err, s.Stop(ctx, child.ID, true))
		}
	}
	return err
}
