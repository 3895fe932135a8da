package spread

import (
	"context"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/plan"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/subagent"
)

// The plan and the task list of an agent on another host are read from there, and the latest of each is kept here. So both can
// be read offline, and reading them wakes no pod.

var errNoLink = api.Errorf(api.CodeHostUnreachable, "There is no link to the host.")

// linkTo returns the link to an agent's daemon, if that has the agent now.
func (s *Spreader) linkTo(a api.Agent) (*link.Link, error) {
	if !agent.IsRemote(a) || a.Moving != nil {
		return nil, errNoLink
	}
	if l := s.Fleet.Current(siteOf(a)); l != nil {
		return l, nil
	}
	return nil, errNoLink
}

// Plan returns an agent's plan, on whichever host it runs. It fails with api.CodeNotFound if there is none.
func (s *Spreader) Plan(ctx context.Context, id string) (api.Plan, error) {
	state, err := s.Agents.Get(ctx, id)
	if err != nil {
		return api.Plan{}, err
	}
	found, err := s.fetchPlan(ctx, state.Agent)
	if !link.Lost(err) {
		return found, err
	}
	found, err = s.Plans.Get(ctx, id)
	if api.HasCode(err, api.CodeNotFound) && state.Agent.Plan != nil && agent.IsRemote(state.Agent) {
		return found, api.Errorf(api.CodeHostUnreachable, "The plan is on %s, which cannot be reached, and was not read before that. Try again once it is back.", state.Agent.Host)
	}
	return found, err
}

func (s *Spreader) fetchPlan(ctx context.Context, parent api.Agent) (found api.Plan, err error) {
	l, err := s.linkTo(parent)
	if err != nil {
		return found, err
	}
	if found, err = l.Client().Plan(ctx, parent.ID); err == nil {
		err = plan.Check(found)
	}
	if err != nil {
		return api.Plan{}, err
	}
	found.Agent = parent.ID
	return found, nil
}

// keepViewsSoon is for when an event about them may have been missed. That leaves out an agent whose work is over.
func (s *Spreader) keepViewsSoon(a api.Agent) {
	if a.Settled {
		return
	}
	if a.Plan != nil {
		s.keepPlanSoon(a.ID)
	}
	if a.Parent == nil {
		s.keepTasksSoon(a.ID)
	}
}

func (s *Spreader) keepPlanSoon(id string) {
	s.keepSoon("plan", id, func(ctx context.Context, parent api.Agent) (func(*store.Tx) error, error) {
		found, err := s.fetchPlan(ctx, parent)
		if api.HasCode(err, api.CodeNotFound) {
			found, err = api.Plan{Agent: id}, nil
		}
		return func(tx *store.Tx) error { return plan.Keep(ctx, tx, found) }, err
	})
}

// Tasks reads the list of a top agent on another host. While that cannot be heard, it returns the one that was kept.
func (s *Spreader) Tasks(ctx context.Context, top api.Agent, kept api.TaskList) (api.TaskList, error) {
	list, err := s.fetchTasks(ctx, top)
	if link.Lost(err) {
		return kept, nil
	}
	return list, err
}

// UpdateTasks changes the list of a top agent on another host, for an agent or with no one named for the user.
func (s *Spreader) UpdateTasks(ctx context.Context, top api.Agent, by string, update api.UpdateTasks) (api.TaskList, error) {
	var list api.TaskList
	err := s.Mirror.Call(ctx, top, http.MethodPost, pathOf(top, "tasks"), taskChanges{By: by, Update: update}, &list)
	return checkedTasks(top, list, err)
}

func (s *Spreader) fetchTasks(ctx context.Context, top api.Agent) (api.TaskList, error) {
	l, err := s.linkTo(top)
	if err != nil {
		return api.TaskList{}, err
	}
	list, err := l.Client().Tasks(ctx, top.ID)
	return checkedTasks(top, list, err)
}

func checkedTasks(top api.Agent, list api.TaskList, err error) (api.TaskList, error) {
	if err != nil {
		return api.TaskList{}, err
	}
	if err := subagent.CheckTasks(list.Tasks); err != nil {
		return api.TaskList{}, api.Errorf(api.CodeHostFailed, "%s sent a task list that is not valid. %s", top.Host, api.AsError(err).Message)
	}
	return api.TaskList{Agent: top.ID, Tasks: append([]api.Task{}, list.Tasks...)}, nil
}

func (s *Spreader) keepTasksSoon(id string) {
	s.keepSoon("tasks", id, func(ctx context.Context, top api.Agent) (func(*store.Tx) error, error) {
		list, err := s.fetchTasks(ctx, top)
		lastID := 0
		for _, task := range list.Tasks {
			lastID = max(lastID, task.ID)
		}
		return func(tx *store.Tx) error { return subagent.PutTasks(ctx, tx, list, lastID) }, err
	})
}

// keepSoon stores what was fetched only if the agent is still there. Otherwise the rows may be the real ones, which came with it.
func (s *Spreader) keepSoon(what, id string, fetch func(context.Context, api.Agent) (func(*store.Tx) error, error)) {
	s.jobs.due(what+" "+id, func(ctx context.Context) error {
		state, err := s.Agents.Get(ctx, id)
		if err != nil {
			return err
		}
		write, err := fetch(ctx, state.Agent)
		if link.Lost(err) || api.HasCode(err, api.CodeHostFailed) || api.HasCode(err, api.CodeNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		return s.Store.Write(ctx, func(tx *store.Tx) error {
			now, err := tx.Agent(id)
			if err != nil || now.Epoch != state.Agent.Epoch || now.Moving != nil {
				return err
			}
			return write(tx)
		})
	})
}
