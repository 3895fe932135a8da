package catalog

import (
	"context"

	"github.com/spinney-app/spinney/backend/api"
)

// Describe looks afresh at one harness.
func (c *Catalog) Describe(ctx context.Context, name string) (api.Harness, error) {
	e, err := c.find(ctx, name)
	return e.Harness, err
}
