package subagent

import (
	"cmp"
	"context"
	"errors"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/plan"
	"github.com/spinney-app/spinney/internal/store"
)

// Hosts reaches the parts of a tree that other daemons run.
type Hosts interface {
	plan.Hosts
	// Allowed lists the other hosts that an agent may choose.
	Allowed(ctx context.Context, a api.Agent) ([]string, error)
	// Ask has the user's daemon run an errand, and returns the answer for the model. The writes are stored with the request.
	Ask(ctx context.Context, errand Errand, writes ...func(*store.Tx) error) (string, error)
	// Tasks reads the list of a top agent on another host. While that cannot be heard, it returns the one that was kept.
	Tasks(ctx context.Context, top api.Agent, kept api.TaskList) (api.TaskList, error)
	UpdateTasks(ctx context.Context, top api.Agent, by string, update api.UpdateTasks) (api.TaskList, error)
}

// ErrandKind says what an errand is for.
type ErrandKind string

// The kinds of errand.
const (
	ErrandMessage  ErrandKind = "message"
	ErrandSiblings ErrandKind = "siblings"
	ErrandTasks    ErrandKind = "tasks"
	ErrandStop     ErrandKind = "stop"
)

// Errand is what an agent on another host wants of relatives that are not there. Only the user's daemon reaches them all.
type Errand struct {
	ID   string     `json:"id"`
	From string     `json:"from"`
	Kind ErrandKind `json:"kind"`
	// To names the receiver of a message, or the subagent to stop.
	To   string `json:"to,omitempty"`
	Text string `json:"text,omitempty"`
	// Resumable means that a stop does not give the subagent up.
	Resumable bool `json:"resumable,omitempty"`
	// Tasks holds the changes to make before the list is read.
	Tasks *api.UpdateTasks `json:"tasks,omitempty"`
}

// Lasts reports whether the errand is still worth running once its agent has stopped waiting for the answer.
func (e Errand) Lasts() bool { return e.Kind == ErrandMessage || e.Kind == ErrandStop }

var errNoRelatives = api.Errorf(api.CodeRefused, "You have no parent and no siblings.")

// isApart reports whether this daemon runs a subagent whose parent is on another.
func isApart(a api.Agent) bool {
	return a.Subagent != nil && a.Parent == nil && agent.TermsOf(a) != nil
}

// RunErrand gives an agent on another host no more than its own tools would here. done is stored before, or with, what cannot be repeated.
func (s *Service) RunErrand(ctx context.Context, from api.Agent, errand Errand, done func(*store.Tx) error) (string, error) {
	switch errand.Kind {
	case ErrandMessage:
		return s.message(ctx, from, messageInput{To: errand.To, Text: errand.Text}, done)
	case ErrandSiblings:
		return s.describeSiblings(ctx, from)
	case ErrandTasks:
		if errand.Tasks != nil {
			if err := s.opts.Store.Write(ctx, done); err != nil {
				return "", err
			}
		}
		return s.useTasks(ctx, from, errand.Tasks)
	case ErrandStop:
		children, err := s.opts.Agents.Children(ctx, from.ID)
		if err != nil {
			return "", err
		}
		child, err := pick(children, errand.To, "subagent")
		if err != nil {
			return "", err
		}
		return "", errors.Join(s.opts.Hosts.Stop(ctx, child.ID, errand.Resumable), s.opts.Store.Write(ctx, done))
	}
	return "", api.Errorf(api.CodeInvalid, "The user's daemon does not know this kind of request.")
}

// messageElsewhere is for a receiver on another host. If this daemon has never heard of it, to is empty.
func (s *Service) messageElsewhere(ctx context.Context, from, to api.Agent, in messageInput) (string, error) {
	if len(in.Text) > maxNoteBytes {
		return "", errNoteTooLarge
	}
	errand := Errand{From: from.ID, Kind: ErrandMessage, To: cmp.Or(to.ID, in.To), Text: in.Text}
	if !loose(to) || *to.Parent != from.ID {
		return s.opts.Hosts.Ask(ctx, errand)
	}
	return s.opts.Hosts.Ask(ctx, errand, func(tx *store.Tx) error { return await(ctx, tx, to.ID) })
}

// Freeze returns once nothing more is told to an agent that has begun to move.
func (s *Service) Freeze(context.Context, api.Agent) error {
	s.telling.Lock() // after which each look sees that it is moving
	defer s.telling.Unlock()
	return nil
}

func writeAll(tx *store.Tx, writes []func(*store.Tx) error) error {
	for _, write := range writes {
		if err := write(tx); err != nil {
			return err
		}
	}
	return nil
}
