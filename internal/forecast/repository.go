package forecast

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/worktree"
)

// repository is what is remembered of one repository from one forecast to the next, so that an edit costs only its own trials.
type repository struct {
	opts Options
	dir  string    // its scratch folder
	git  *git.Repo // it writes there

	roots    map[string]bool
	sides    map[string]measured // by agent
	changes  memo[[2]string, *changes]
	verdicts memo[git.Trial, git.Verdict]
}

// member is an agent's checkout of a repository.
type member struct {
	agent    api.Agent
	checkout api.Checkout
}

// memo forgets what a whole forecast did not ask for.
type memo[K comparable, V any] struct{ now, before map[K]V }

func (m *memo[K, V]) turn() { m.now, m.before = map[K]V{}, m.now }

func (m *memo[K, V]) get(key K) (value V, known bool) {
	if value, known = m.now[key]; !known {
		if value, known = m.before[key]; known {
			m.now[key] = value
		}
	}
	return value, known
}

// group sorts the checkouts that take part by repository, oldest agent first.
func (f *Forecaster) group(ctx context.Context, agents []api.Agent, found *findings) map[*repository][]member {
	members := map[*repository][]member{}
	for _, a := range agents {
		for i, c := range a.Checkouts {
			switch {
			case c.NotIsolated || worktree.First(a.Checkouts, i) != i:
			case c.Changes.Error != nil:
				found.warn(fmt.Sprintf("%q", a.Title), c.Changes.Error)
			case c.Changes.Files > 0:
				repo, err := f.open(ctx, c.Root)
				if err != nil {
					found.warn(fmt.Sprintf("%q", a.Title), err)
				} else if !slices.ContainsFunc(members[repo], func(m member) bool { return m.agent.ID == a.ID }) {
					members[repo] = append(members[repo], member{agent: a, checkout: c})
				}
			}
		}
	}
	return members
}

func (f *Forecaster) open(ctx context.Context, root string) (*repository, error) {
	for _, repo := range f.repos {
		if repo.roots[root] {
			return repo, nil
		}
	}
	main, err := git.Open(ctx, root)
	if err != nil {
		return nil, err
	}
	repo := f.repos[main.CommonDir]
	if repo == nil {
		repo = &repository{opts: f.opts, dir: filepath.Join(f.opts.Dir, api.NewID()), roots: map[string]bool{}, sides: map[string]measured{}}
		if repo.git, err = main.InScratch(repo.dir); err != nil {
			return nil, err
		}
		f.repos[main.CommonDir] = repo
	}
	repo.roots[root] = true
	return repo, nil
}

// briefly gives use a repository whose new objects are deleted when it returns. Merges write far more than is worth keeping.
func (r *repository) briefly(use func(*git.Repo) error) error {
	dir := filepath.Join(r.dir, "trials")
	defer func() { _ = os.RemoveAll(dir) }()
	repo, err := r.git.InScratch(dir)
	if err != nil {
		return err
	}
	return use(repo)
}

// try makes, in one batch, those of the merges whose verdicts it does not remember.
func (r *repository) try(ctx context.Context, trials []git.Trial) error {
	trials = slices.DeleteFunc(trials, func(t git.Trial) bool { _, known := r.verdicts.get(t); return known })
	if len(trials) == 0 {
		return nil
	}
	return r.briefly(func(repo *git.Repo) error {
		verdicts, err := repo.TryMerges(ctx, trials)
		for i, verdict := range verdicts {
			r.verdicts.now[trials[i]] = verdict
		}
		return err
	})
}
