package spread

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/plan"
)

// These are the user's requests that can name a host. They pass through here for a parent on any host, so that this daemon sees the name.

// StartSubagent starts a subagent for the user, on its parent's daemon, from where it goes to any other.
func (s *Spreader) StartSubagent(ctx context.Context, parent api.Agent, request api.StartSubagent) (api.AgentState, error) {
	host, err := s.placeForUser(ctx, parent, request.Host)
	if err == nil && host != "" {
		err = s.grant(ctx, parent, []string{host})
	}
	if err != nil {
		return api.AgentState{}, err
	}
	if request.Host = host; !agent.IsRemote(parent) || parent.Moving != nil {
		return s.Subagents.Start(ctx, parent.ID, request)
	}
	var started api.AgentState
	if err := s.Mirror.Call(ctx, parent, http.MethodPost, "/v1/agents/"+parent.ID+"/subagents", request, &started); err != nil {
		return api.AgentState{}, err
	}
	state, err := s.Agents.Get(context.WithoutCancel(ctx), started.Agent.ID)
	if err != nil || state.Agent.Parent == nil || *state.Agent.Parent != parent.ID {
		return api.AgentState{}, api.Errorf(api.CodeHostFailed, "%s says that it started a subagent, but has not shown one. Look for it with `spinney subagent list %s`.", parent.Host, parent.ID)
	}
	return state, nil
}

// placeForUser is Place, but refuses what a workspace on a host cannot do.
func (s *Spreader) placeForUser(ctx context.Context, parent api.Agent, name string) (string, error) {
	host, err := s.Place(ctx, parent, name, false)
	if err != nil || host == "" {
		return "", err
	}
	bound, err := s.boundTo(ctx, parent)
	if bound != "" {
		return "", errHostWorkspace(bound)
	}
	return host, err
}

// ValidatePlan lists the problems for which SavePlan would refuse a plan.
func (s *Spreader) ValidatePlan(ctx context.Context, id string, request api.SavePlan) (found api.PlanProblems, err error) {
	state, err := s.Agents.Get(ctx, id)
	parent := state.Agent
	if err != nil || !agent.IsRemote(parent) {
		return s.Plans.Validate(ctx, id, request)
	}
	problems := plan.HostProblems(request.Plan, func(name string) error {
		_, err := s.placeForUser(ctx, parent, name)
		return err
	})
	if len(problems) > 0 {
		return api.PlanProblems{Problems: problems}, nil
	}
	if request, err = s.forItsHost(ctx, parent, request); err != nil {
		return found, err
	}
	err = s.Mirror.Call(ctx, parent, http.MethodPost, planPath(parent)+"/validate", request, &found)
	for _, problem := range found.Problems[:min(len(found.Problems), api.MaxPlanSteps)] {
		steps := slices.DeleteFunc(append([]string{}, problem.Steps...), func(id string) bool {
			return !slices.ContainsFunc(request.Plan.Steps, func(step api.StepSpec) bool { return step.ID == id })
		})
		problems = append(problems, api.PlanProblem{Steps: steps, Message: api.OneLine(problem.Message, 2000)})
	}
	return api.PlanProblems{Problems: problems}, err
}

// SavePlan edits an agent's plan for the user, or gives it a new one. A plan that is refused allows no host.
func (s *Spreader) SavePlan(ctx context.Context, parent api.Agent, request api.SavePlan) (saved api.Plan, err error) {
	if err := s.allowHostsOf(ctx, parent, request); err != nil {
		return saved, err
	}
	if !agent.IsRemote(parent) || parent.Moving != nil {
		return s.Plans.Save(ctx, parent.ID, request)
	}
	if request, err = s.forItsHost(ctx, parent, request); err != nil {
		return saved, err
	}
	save := func() error { return s.Mirror.Call(ctx, parent, http.MethodPost, planPath(parent), request, &saved) }
	if request.Start {
		err = s.Agents.PutToWorkThere(ctx, parent, save)
	} else {
		err = save()
	}
	if err != nil {
		return api.Plan{}, err
	}
	saved.Agent = parent.ID
	return saved, plan.Check(saved)
}

func (s *Spreader) allowHostsOf(ctx context.Context, parent api.Agent, request api.SavePlan) error {
	names := request.Plan.Hosts()
	if len(names) == 0 {
		return nil
	}
	found, err := s.ValidatePlan(ctx, parent.ID, request)
	if err = cmp.Or(err, plan.Refusal(found.Problems)); err != nil {
		return err
	}
	if bound, err := s.boundTo(ctx, parent); bound != "" || err != nil {
		return err
	}
	return s.grant(ctx, parent, names)
}

// forItsHost takes the hosts out of a plan for a workspace on a host, whose daemon does not know its own name.
func (s *Spreader) forItsHost(ctx context.Context, parent api.Agent, request api.SavePlan) (api.SavePlan, error) {
	bound, err := s.boundTo(ctx, parent)
	if bound != "" {
		request.Plan.Steps = slices.Clone(request.Plan.Steps)
		for i := range request.Plan.Steps {
			request.Plan.Steps[i].Host = ""
		}
	}
	return request, err
}

func planPath(parent api.Agent) string { return "/v1/agents/" + parent.ID + "/plan" }
