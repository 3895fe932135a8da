package agent

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/permit"
	"github.com/spinney-app/spinney/internal/store"
)

// Answer approves or denies an open approval, and adds the rules that are to do so always. The first answer wins.
func (m *Manager) Answer(ctx context.Context, id string, number int, answer api.AnswerApproval) (api.AgentState, error) {
	if err := normaliseAll(answer.Always); err != nil {
		return api.AgentState{}, err
	}
	state, err := m.answer(ctx, id, number, answer)
	if err != nil || len(answer.Always) == 0 {
		return state, err
	}
	m.followRules()
	return m.Get(ctx, state.Agent.ID)
}

// AnswerAll gives one answer to those of the approvals that are still open.
func (m *Manager) AnswerAll(ctx context.Context, answer api.AnswerApprovals) (api.AnsweredApprovals, error) {
	result := api.AnsweredApprovals{Answered: []api.ApprovalRef{}}
	err := normaliseAll(answer.Always)
	if err == nil {
		err = m.opts.Store.Read(ctx, func(tx *store.Tx) error {
			for _, ref := range answer.Requests {
				if _, err := storedApproval(tx, ref); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err != nil {
		return result, err
	}
	if len(answer.Always) > 0 {
		defer m.followRules()
	}
	var unreached error // it keeps no other agent from its answer
	for _, ref := range answer.Requests {
		state, err := m.answer(ctx, ref.Agent, ref.Item, answer.AnswerApproval)
		switch {
		case err == nil:
			result.Answered = append(result.Answered, api.ApprovalRef{Agent: state.Agent.ID, Item: ref.Item})
		case api.HasCode(err, api.CodeHostUnreachable):
			unreached = err
		case !api.HasCode(err, api.CodeRefused):
			return result, err
		}
	}
	return result, unreached
}

// answer adds the rules here too if the agent is on another host, since rules flow only outwards.
func (m *Manager) answer(ctx context.Context, id string, number int, answer api.AnswerApproval) (api.AgentState, error) {
	state, remote, err := m.there(ctx, id, http.MethodPost, "/approvals/"+strconv.Itoa(number), answer)
	if !remote {
		return m.call(ctx, id, func(r *runner) error { return r.answerApproval(ctx, number, answer) })
	}
	if err == nil && len(answer.Always) > 0 {
		err = m.opts.Store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error { return addAlways(tx, state.Agent.Workspace, answer) })
	}
	return state, err
}

func effectOf(answer api.AnswerApproval) api.Effect {
	if answer.Decision == api.DecisionDenied {
		return api.EffectDeny
	}
	return api.EffectAllow
}

func addAlways(tx *store.Tx, workspace string, answer api.AnswerApproval) (err error) {
	for _, pattern := range answer.Always {
		_, failed := tx.AddRule(api.AddRule{Workspace: workspace, Pattern: pattern, Effect: effectOf(answer)})
		err = errors.Join(err, failed)
	}
	return err
}

func normaliseAll(patterns []string) (err error) {
	for i := range patterns {
		if patterns[i], err = permit.Normalise(patterns[i]); err != nil {
			return err
		}
	}
	return nil
}

func storedApproval(tx *store.Tx, ref api.ApprovalRef) (*api.Approval, error) {
	agent, err := tx.Agent(ref.Agent)
	if err != nil {
		return nil, err
	}
	items, err := tx.Items(agent.ID, ref.Item, ref.Item)
	if err != nil {
		return nil, err
	}
	if len(items) == 0 || items[0].Approval == nil {
		return nil, api.Errorf(api.CodeNotFound, "Item %d of agent %s is not an approval.", ref.Item, agent.ID)
	}
	return items[0].Approval, nil
}

func (r *runner) answerApproval(ctx context.Context, number int, answer api.AnswerApproval) error {
	// Prove that the database takes writes before the harness acts on the answer.
	if err := r.save(); err != nil {
		return err
	}
	a := r.approvals[number]
	if a == nil {
		stored, err := store.Get(ctx, r.m.opts.Store, func(tx *store.Tx) (*api.Approval, error) {
			return storedApproval(tx, api.ApprovalRef{Agent: r.id, Item: number})
		})
		if err != nil {
			return err
		}
		return api.Errorf(api.CodeRefused, "That request was already %s.", stored.Decision)
	}
	verdict := harness.Verdict{Decision: answer.Decision}
	if answer.Decision == api.DecisionDenied {
		verdict.Reason = "The user denied this."
	}
	if len(answer.Always) > 0 {
		if err := r.ownTransaction(func(tx *store.Tx) error { return addAlways(tx, r.agent.Workspace, answer) }); err != nil {
			return err
		}
		a.item.Approval.Reason = "You chose to always " + string(effectOf(answer)) + " " + strings.Join(answer.Always, ", ") + "."
	}
	r.decide(a, verdict)
	return r.save()
}

// OpenApprovals returns every agent's open approvals, oldest first, with identical ones together.
func (m *Manager) OpenApprovals(ctx context.Context) (api.ApprovalGroups, error) {
	type request struct {
		api.Item
		agent string
	}
	var requests []request
	err := m.opts.Store.Read(ctx, func(tx *store.Tx) error {
		agents, err := tx.AgentsInTurn()
		for _, agent := range agents {
			items, err := tx.UnsettledItems(agent.ID)
			if err != nil {
				return err
			}
			for _, item := range items {
				if item.Kind == api.ItemApproval {
					requests = append(requests, request{item, agent.ID})
				}
			}
		}
		return err
	})
	slices.SortStableFunc(requests, func(a, b request) int { return a.CreatedAt.Compare(b.CreatedAt) })
	groups := []api.ApprovalGroup{}
	for _, r := range requests {
		at := slices.IndexFunc(groups, func(g api.ApprovalGroup) bool { return r.Approval.Key != "" && g.Approval.Key == r.Approval.Key })
		if at < 0 {
			at, groups = len(groups), append(groups, api.ApprovalGroup{Tool: *r.Tool, Approval: *r.Approval})
		}
		groups[at].Requests = append(groups[at].Requests, api.ApprovalRef{Agent: r.agent, Item: r.Number})
	}
	return api.ApprovalGroups{Groups: groups}, err
}
