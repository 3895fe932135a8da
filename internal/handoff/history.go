package handoff

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/store"
)

const itemPage = 500

// history is an agent's turns, and those of other agents that ran in the same checkouts at the same time.
type history struct {
	turns    []api.Turn
	overlaps map[int][]overlap // by the number of the agent's own turn
	edited   editedFiles       // read only if there are overlaps
}

// overlap is another agent's turn in one checkout.
type overlap struct {
	title      string
	checkpoint api.Checkpoint
	edited     editedFiles
}

// editedFiles holds the full paths that an agent's tool calls say they changed. What its commands changed is not known.
type editedFiles map[string]bool

func (m Mover) historyOf(ctx context.Context, a api.Agent) (history, error) {
	return store.Get(ctx, m.Store, func(tx *store.Tx) (h history, err error) {
		if h.turns, err = tx.Turns(a.ID); err != nil {
			return h, err
		}
		all, err := tx.Agents(nil, "", math.MaxInt32)
		if err != nil {
			return h, err
		}
		h.overlaps = map[int][]overlap{}
		for _, other := range all.Agents {
			if other.ID != a.ID && (other.InTurn() || other.StatusAt.After(a.CreatedAt)) {
				if err := h.addOverlaps(tx, other); err != nil {
					return h, err
				}
			}
		}
		if len(h.overlaps) > 0 {
			h.edited, err = filesEditedBy(tx, a.ID, h.turns)
		}
		return h, err
	})
}

func (h *history) addOverlaps(tx *store.Tx, other api.Agent) error {
	theirs, err := tx.Turns(other.ID)
	if err != nil {
		return err
	}
	var edited editedFiles
	for _, own := range h.turns {
		for _, turn := range theirs {
			if !turn.StartedAt.Before(endOf(own)) || !own.StartedAt.Before(endOf(turn)) {
				continue
			}
			for _, checkpoint := range turn.Checkpoints {
				if !slices.ContainsFunc(own.Checkpoints, func(c api.Checkpoint) bool { return sameCheckout(c.Path, checkpoint.Path) }) {
					continue
				}
				if edited == nil {
					if edited, err = filesEditedBy(tx, other.ID, theirs); err != nil {
						return err
					}
				}
				h.overlaps[own.Number] = append(h.overlaps[own.Number], overlap{title: other.Title, checkpoint: checkpoint, edited: edited})
			}
		}
	}
	return nil
}

func endOf(turn api.Turn) time.Time {
	if turn.EndedAt == nil {
		return time.Now()
	}
	return *turn.EndedAt
}

func sameCheckout(a, b string) bool {
	topA, err := git.FindTop(a)
	topB, _ := git.FindTop(b)
	return err == nil && a != "" && b != "" && topA == topB
}

func filesEditedBy(tx *store.Tx, agentID string, turns []api.Turn) (editedFiles, error) {
	workedIn := map[int]string{}
	for _, turn := range turns {
		if len(turn.Checkpoints) > 0 {
			workedIn[turn.Number] = turn.Checkpoints[0].Path
		}
	}
	edited := editedFiles{}
	for first := 1; ; first += itemPage {
		items, err := tx.Items(agentID, first, first+itemPage-1)
		if err != nil || len(items) == 0 {
			return edited, err
		}
		for _, item := range items {
			if item.Kind != api.ItemTool || !slices.Contains([]api.ToolKind{api.ToolEdit, api.ToolDelete, api.ToolMove}, item.Tool.Kind) || item.Tool.Status == api.ToolFailed {
				continue
			}
			paths := slices.Clone(item.Tool.Paths)
			for _, edit := range item.Tool.Edits {
				paths = append(paths, edit.Path)
			}
			for _, path := range paths {
				if !filepath.IsAbs(path) {
					path = filepath.Join(workedIn[item.Turn], path)
				}
				edited[filepath.Clean(path)] = true
			}
		}
	}
}
