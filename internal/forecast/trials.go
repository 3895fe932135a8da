package forecast

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/internal/git"
)

// clash is two sides that may conflict and, once they are tried, the paths at which they do.
//
// Sides that started from different trees have no one true base. From the older, whatever the newer inherited looks like
// its own change; from the newer, the older seems to take that back. So a path counts only if it conflicts from every base.
type clash struct {
	repo          *repository
	first, second *side // the older agent first, and a branch last
	bases         []string
	paths         []string
}

func (r *repository) pair(first, second *side, bases ...string) clash {
	c := clash{repo: r, first: first, second: second}
	for _, base := range bases {
		if !slices.Contains(c.bases, base) {
			c.bases = append(c.bases, base)
		}
	}
	return c
}

func (c clash) trial(base string) git.Trial {
	return git.Trial{Base: base, Ours: c.second.files, Theirs: c.first.files}
}

// forecast adds the conflicts of a repository's agents, with their base branches and then with one another.
func (r *repository) forecast(ctx context.Context, members []member, all family, found *findings) error {
	r.changes.turn()
	r.verdicts.turn()
	maps.DeleteFunc(r.sides, func(id string, _ measured) bool { _, lives := all[id]; return !lives })
	var sides []*side
	byAgent := map[string]*side{}
	for _, m := range members {
		s, err := r.sideOf(ctx, m)
		if err != nil {
			found.warn(fmt.Sprintf("%q", m.agent.Title), err)
		} else if byAgent[m.agent.ID] = s; len(s.own.paths) > 0 && !s.wasAppliedAndCommitted() {
			sides = append(sides, s)
		}
	}
	withBranches, sides, err := r.againstBranches(ctx, sides)
	if err != nil {
		return err
	}
	pairs, err := r.pairs(ctx, sides, byAgent, all)
	if err == nil {
		pairs, err = r.judge(ctx, pairs)
	}
	found.clashes = slices.Concat(found.clashes, pairs, withBranches)
	return err
}

// wasAppliedAndCommitted holds however the user has changed that work since, which a merge would take for a conflict.
func (s *side) wasAppliedAndCommitted() bool {
	return s.applied == s.files && s.base != nil && s.own.within(s.base.own)
}

// againstBranches also returns the sides whose work is not on their base branch yet.
func (r *repository) againstBranches(ctx context.Context, sides []*side) (clashes []clash, unmerged []*side, err error) {
	var tried []clash
	for _, s := range sides {
		if s.base != nil && s.own.overlaps(s.base.own) {
			tried = append(tried, r.pair(s, s.base, s.ground, s.base.ground, s.applied))
		}
	}
	if clashes, err = r.judge(ctx, tried); err != nil {
		return nil, nil, err
	}
	return clashes, slices.DeleteFunc(sides, func(s *side) bool {
		if s.base == nil {
			return false
		}
		verdict, known := r.verdicts.get(git.Trial{Base: s.ground, Ours: s.base.files, Theirs: s.files})
		return known && len(verdict.Conflicts) == 0 && verdict.Tree == s.base.files
	}), nil
}

// pairs lists the agents that are worth trying against each other.
func (r *repository) pairs(ctx context.Context, sides []*side, byAgent map[string]*side, all family) (pairs []clash, err error) {
	for i, second := range sides {
		parent, err := r.parentOf(ctx, second, all)
		if err != nil {
			return nil, err
		}
		if parent != nil && parent.own.overlaps(second.own) {
			pairs = append(pairs, r.pair(parent, second, second.ground))
		}
		for _, first := range sides[:i] {
			isParent := parent != nil && first.agent.ID == parent.agent.ID
			bothUsers := first.checkout.Here().Path == second.checkout.Here().Path || isUsers(first.agent, first.checkout) && isUsers(second.agent, second.checkout)
			if !isParent && !bothUsers && first.own.overlaps(second.own) && !all.rivals(first.agent, second.agent) {
				pairs = append(pairs, r.pair(first, second, slices.Concat(basesOf(first, second, byAgent, all), basesOf(second, first, byAgent, all))...))
			}
		}
	}
	return pairs, nil
}

// basesOf lists the trees that hold what one side inherited, or has already given to the other.
func basesOf(s, other *side, byAgent map[string]*side, all family) []string {
	bases := []string{s.ground}
	if isUsers(other.agent, other.checkout) {
		bases = append(bases, s.applied)
	}
	for _, ancestor := range all.ancestors(s.agent) {
		if above := byAgent[ancestor.ID]; above != nil && above.ground != "" && ancestor.Parent != nil {
			bases = append(bases, above.ground)
		}
	}
	return bases
}

// parentOf returns a subagent's parent as a merge would meet it: with what it changed since the subagent last had its files.
func (r *repository) parentOf(ctx context.Context, child *side, all family) (*side, error) {
	line := all.ancestors(child.agent)
	if len(line) == 0 || line[0].Archived {
		return nil, nil
	}
	for _, c := range line[0].Checkouts {
		if c.Root == child.checkout.Root && c.Changes.Tree != "" && c.Changes.Error == nil {
			own, err := r.changesBetween(ctx, child.ground, c.Changes.Tree)
			return &side{member: member{agent: line[0], checkout: c}, files: c.Changes.Tree, ground: child.ground, own: own}, err
		}
	}
	return nil, nil
}

// judge returns the clashes that are real. Each further base is tried only for those that still conflict.
func (r *repository) judge(ctx context.Context, clashes []clash) ([]clash, error) {
	for round := 0; ; round++ {
		var trials []git.Trial
		for _, c := range clashes {
			if round < len(c.bases) {
				trials = append(trials, c.trial(c.bases[round]))
			}
		}
		if len(trials) == 0 {
			break
		}
		if err := r.try(ctx, trials); err != nil {
			return nil, err
		}
		for i, c := range clashes {
			if round < len(c.bases) {
				verdict, _ := r.verdicts.get(c.trial(c.bases[round]))
				clashes[i].paths = slices.DeleteFunc(slices.Clone(verdict.Conflicts), func(path string) bool {
					_, before := slices.BinarySearch(c.paths, path)
					return round > 0 && !before || !c.first.answersFor(path) || !c.second.answersFor(path)
				})
			}
		}
		clashes = slices.DeleteFunc(clashes, func(c clash) bool { return len(c.paths) == 0 })
	}
	return clashes, nil
}
