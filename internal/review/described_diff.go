package review

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// DescribedDiff is Diff with each file's size and kind, by which a client judges what it can draw.
func (g Grouping) DescribedDiff(ctx context.Context, from, to string) ([]api.FileChange, []api.Range, error) {
	files, ranges, err := g.Diff(ctx, from, to)
	if err == nil {
		err = describeFiles(ctx, g.repo, files)
	}
	return files, ranges, err
}
