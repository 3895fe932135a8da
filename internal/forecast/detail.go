package forecast

import (
	"context"
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/integrate"
)

const (
	mostDescribed = 100
	longestTitle  = 60
)

// Of describes the conflicts that are forecast for one agent, after a fresh look at its files.
func (f *Forecaster) Of(ctx context.Context, a api.Agent) (api.AgentForecast, error) {
	details, err := f.describe(ctx, a, func(*side) bool { return true })
	return api.AgentForecast{Clashes: details}, err
}

// describe gives an agent's conflicts with the sides that are wanted.
func (f *Forecaster) describe(ctx context.Context, a api.Agent, wanted func(other *side) bool) ([]api.ClashDetail, error) {
	if !a.Archived {
		f.refresh(ctx, []api.Agent{a})
	}
	details := []api.ClashDetail{}
	err := f.locked(ctx, func() error {
		found, err := f.run(ctx)
		if err != nil {
			return err
		}
		for _, c := range found.clashes {
			own, other := c.first, c.second
			if other.agent.ID == a.ID {
				own, other = other, own
			}
			if own.agent.ID != a.ID || !wanted(other) {
				continue
			}
			detail, err := c.describe(ctx, own, other)
			if err != nil {
				return err
			}
			details = append(details, detail)
		}
		return nil
	})
	return details, err
}

func (c clash) describe(ctx context.Context, own, other *side) (api.ClashDetail, error) {
	paths := c.paths[:min(len(c.paths), mostDescribed)]
	detail := api.ClashDetail{With: other.agent.ID, Branch: other.branch, Root: own.checkout.Root, More: len(c.paths) - len(paths)}
	err := c.repo.briefly(func(repo *git.Repo) error {
		// Roots are told apart from the top of the agent's own main checkout, which need not be the one that was opened.
		top, err := git.FindTop(own.checkout.Root)
		if err != nil {
			return err
		}
		detail.Conflicts, err = integrate.Describe(ctx, repo, integrate.Described{
			Trial: git.Trial{Base: c.bases[0], Ours: other.files, Theirs: own.files}, Agent: own.agent, Checkout: own.checkout, Top: top,
			OursName: other.name(), TheirsName: own.name(), Paths: paths,
		})
		return err
	})
	return detail, err
}

func (s *side) name() string {
	if s.branch != "" {
		return "the base branch"
	}
	return fmt.Sprintf("“%s”", api.OneLine(s.agent.Title, longestTitle))
}
