package catalog

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

const modelsLifetime = time.Hour

type cachedModels struct {
	list  api.ModelList
	setup string
	at    time.Time
}

// setup changes with anything that may change a harness's models.
func (e entry) setup() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", []any{e.Name, e.command, e.env.list(), e.Account})))
}

// Models returns a harness's own list. Unless one was seen lately, it starts the harness in an empty folder to ask.
func (c *Catalog) Models(ctx context.Context, name string) (api.ModelList, error) {
	e, err := c.startable(ctx, name)
	if err != nil {
		return api.ModelList{}, err
	}
	if e.Terminal {
		return api.ModelList{Models: []api.Model{}}, nil
	}
	if e.Builtin {
		return c.opts.Builtin.Models(ctx)
	}
	select {
	case result := <-c.listing.DoChan(e.setup(), func() (any, error) { return c.listModels(e) }):
		list, _ := result.Val.(api.ModelList)
		return list, result.Err
	case <-ctx.Done():
		return api.ModelList{}, ctx.Err()
	}
}

func (c *Catalog) listModels(e entry) (api.ModelList, error) {
	c.mu.Lock()
	cached, err := c.models[e.Name], c.begin()
	c.mu.Unlock()
	if err != nil {
		return api.ModelList{}, err
	}
	defer c.work.Done()
	if cached.setup == e.setup() && time.Since(cached.at) < modelsLifetime {
		return cached.list, nil
	}
	var list api.ModelList
	err = c.inEmptyFolder(func(dir string) error {
		session, err := c.start(c.ctx, e, harness.Spec{Dirs: []string{dir}}) // no prompt, so no sink
		if err == nil {
			list = session.Models()
			session.Close()
		}
		return err
	})
	return list, err
}

func (c *Catalog) rememberModels(e entry, list api.ModelList) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.models[e.Name] = cachedModels{list: list, setup: e.setup(), at: time.Now()}
}
