package catalog

import (
	"os"

	"github.com/spinney-app/spinney/backend/api"
)

// task is the state of a harness's latest install or login.
type task struct {
	// state is empty once it has ended.
	state   api.HarnessState
	detail  string
	failure *api.Error
}

func (c *Catalog) taskOf(name string) task {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tasks[name]
}

func (c *Catalog) setTask(name string, state task) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tasks[name] = state
}

// startTask runs work in the background, unless the harness has some under way. Changed hears of its start and its end.
func (c *Catalog) startTask(e entry, work func(entry) *api.Error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tasks[e.Name].state != "" {
		return nil
	}
	if err := c.begin(); err != nil {
		return err
	}
	c.tasks[e.Name] = task{state: e.State, detail: e.Detail}
	go func() {
		defer c.work.Done()
		c.opts.Changed(e.Harness)
		c.setTask(e.Name, task{failure: work(e)})
		if e, err := c.find(c.ctx, e.Name); err == nil && c.ctx.Err() == nil {
			c.opts.Changed(e.Harness)
		}
	}()
	return nil
}

// inEmptyFolder does not use the shared temp folder, as harnesses read configuration from the folders above their own.
func (c *Catalog) inEmptyFolder(work func(dir string) error) error {
	if err := os.MkdirAll(c.opts.Dir, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(c.opts.Dir, "empty-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	return work(dir)
}
