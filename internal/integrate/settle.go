package integrate

import (
	"context"
	"math"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/review"
)

// settleAll turns every merge's result into one without conflicts, or fails with those that the request leaves open.
func settleAll(ctx context.Context, merges []*merge, markers bool) error {
	var names, paths []string
	onlyUnmarkable := true
	for _, m := range merges {
		open, unmarkable, err := m.settle(ctx, markers)
		if err != nil {
			return err
		}
		if len(open) > 0 {
			names, paths = append(names, m.name(open)), append(paths, open...)
			onlyUnmarkable = onlyUnmarkable && unmarkable
		}
	}
	if len(paths) == 0 {
		return nil
	}
	format := "The agent's changes conflict with yours in %s, so nothing was applied. Ask the agent to resolve them, pick a side for each file, or apply with markers."
	if onlyUnmarkable {
		format = "Markers cannot show the conflicts in %s, so nothing was applied. Pick a side for each of those, or ask the agent to resolve them."
	}
	err := api.Errorf(api.CodeConflict, format, strings.Join(names, " and "))
	err.Paths = paths
	return err
}

// settle returns the conflicting paths that stay open, and whether that is only because they cannot take markers.
func (m *merge) settle(ctx context.Context, markers bool) (open []string, unmarkable bool, err error) {
	if len(m.result.Conflicts) == 0 || len(m.sides) == 0 && !markers {
		return m.result.Conflicts, false, nil
	}
	all, err := m.conflicts(ctx)
	if err != nil {
		return nil, false, err
	}
	entries := all.withoutDisplaced()
	unmarkable = true
	for _, c := range all.clashes {
		side, err := m.sideOf(c)
		if err != nil {
			return nil, false, err
		}
		if side == "" && markers {
			side = api.SideMarkers
		}
		if side == "" || side == api.SideMarkers && !c.markable() {
			open, unmarkable = append(open, c.conflicted...), unmarkable && side != ""
			continue
		}
		if err := all.take(ctx, c, side, entries); err != nil {
			return nil, false, err
		}
		m.settled[side] = append(m.settled[side], c.path)
	}
	if len(open) == 0 {
		m.result.Tree, err = m.Main.EditTree(ctx, m.result.Tree, entries)
	}
	return open, unmarkable, err
}

// withoutDisplaced returns the entries that remove each file that git moved out of the way of a folder or link, to a name that ends in its side's label.
func (all *conflicts) withoutDisplaced() map[string]git.Entry {
	entries := map[string]git.Entry{}
	for path := range all.merged {
		if strings.HasSuffix(path, "~"+all.m.result.OursLabel) || strings.HasSuffix(path, "~"+all.m.result.TheirsLabel) {
			entries[path] = git.Entry{}
		}
	}
	return entries
}

// sideOf returns the side that the request picks for a clash, or "". A choice for one
// of its paths beats one for a folder, and an inner folder's beats an outer one's.
func (m *merge) sideOf(c clash) (api.Side, error) {
	var best, rival api.SideChoice
	nearest := -1
	for _, choice := range m.sides {
		for _, path := range c.paths {
			nearness := strings.Count(choice.Path, "/") + 1
			if choice.Path == "." {
				nearness = 0
			} else if choice.Path == review.AsSent(path) {
				nearness = math.MaxInt
			}
			switch {
			case !review.Covers(choice.Path, path):
			case nearness > nearest:
				best, rival, nearest = choice, api.SideChoice{}, nearness
			case nearness == nearest && choice.Side != best.Side:
				rival = choice
			}
		}
	}
	if rival.Side != "" {
		err := api.Errorf(api.CodeInvalid, "The conflict in %s was given two sides, %s and %s, so nothing was applied. Pick one.", m.name(c.paths), best.Side, rival.Side)
		err.Paths = c.paths
		return "", err
	}
	return best.Side, nil
}

// take sets the entries that settle a clash. In text, a side wins only the lines that clash; otherwise it wins every path.
func (all *conflicts) take(ctx context.Context, c clash, side api.Side, entries map[string]git.Entry) (err error) {
	if side == api.SideMarkers {
		entries[c.path], err = all.withMarkers(ctx, c, "yours", strings.Join(strings.Fields("agent: "+all.m.agent.Title), " "))
		return err
	}
	files, own, option := all.ours, c.ours, "--ours"
	if side == api.SideAgent {
		files, own, option = all.theirs, c.theirs, "--theirs"
	}
	if !c.markable() {
		for _, path := range c.paths {
			entries[path] = files[path]
		}
		return nil
	}
	text, _, err := mergeText(ctx, all.m.Main, c.versions, option)
	if err != nil {
		return err
	}
	entry := all.merged[c.path]
	if !c.base.Exists() {
		entry.Mode = own.Mode // there is no earlier mode to merge from
	}
	entry.ID, err = all.m.Main.StoreBlob(ctx, text)
	entries[c.path] = entry
	return err
}
