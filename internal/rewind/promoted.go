package rewind

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/review"
)

// leaveUsersIgnored keeps the rewind away from the files that only the user's branch ignores. A promote
// leaves them in the main checkout, where the snapshots of a promoted agent hold them as if they were its own.
func (c *checkout) leaveUsersIgnored(ctx context.Context) error {
	if promotion := c.plan.agent.Promotion; promotion != nil {
		if err := c.leaveIgnoredAt(ctx, promotion.Operation); err != nil {
			return err
		}
	}
	h, turn := c.plan.history, max(c.plan.request.Turn, 1)
	i := slices.IndexFunc(h.promotes, func(e event) bool { return e.after < turn })
	if then, _ := review.CheckpointOf(h.turns[turn-1], c.Root); i < 0 || then.Path != c.Root {
		return nil
	}
	err := c.leaveIgnoredAt(ctx, h.promotes[i].id)
	if api.HasCode(err, api.CodeNeedsRepair) {
		return nil // that promote has expired; the preview still lists what would be written
	}
	return err
}

func (c *checkout) leaveIgnoredAt(ctx context.Context, promote string) error {
	users, err := c.plan.Log.ParkedBy(ctx, promote, c.Main.Top)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(c.changes, func(change git.Change) bool { return users.LeftOut(change.Path) }) {
		return nil
	}
	// The agent's branch may track files in a folder that the user's ignores.
	tracked, err := c.Repo.Entries(ctx, c.then.Index)
	c.leave("Not rewound, because your own branch ignores them: %s.", func(change git.Change) bool {
		return users.LeftOut(change.Path) && !tracked[change.Path].Exists()
	})
	return err
}
