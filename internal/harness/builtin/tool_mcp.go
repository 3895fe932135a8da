package builtin

import (
	"context"
	"errors"
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/mcp"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/model"
)

// mcpTools starts the servers at the first turn, so that a session costs nothing until then.
func (t *turn) mcpTools(ctx context.Context) (tools []*tool) {
	s := t.s
	if len(s.spec.Config.MCP) == 0 {
		return nil
	}
	if s.servers == nil {
		s.update(harness.Alive{Activity: "Starting MCP servers"})
		s.servers = mcp.Start(mcp.Options{
			Servers: s.spec.Config.MCP, Roots: s.spec.Dirs, Env: t.shell.Env, Tracker: s.h.opts.Tracker, Sandbox: s.spec.Sandbox,
			Notify: func(notice harness.Notice) { s.notice(notice.Level, "%s", notice.Text) },
		})
	}
	for _, offered := range s.servers.Tools(ctx) {
		tools = append(tools, &tool{
			Tool: model.Tool{Name: offered.Name, Description: t.keys.From(offered.Description), Schema: offered.Schema},
			kind: api.ToolOther,
			run:  runMCP,
			describe: func(c *call) {
				c.hook.Tool, c.hook.Server, c.hook.Name = hook.MCP, offered.Server, offered.Original
				c.view.MCP = offered.Server + ":" + offered.Original
				c.view.Title, c.view.Input = c.view.MCP, string(c.hook.Arguments)
				c.view.Title = harness.TitleOf(c.view.Tool)
			},
		})
	}
	return tools
}

func runMCP(ctx context.Context, c *call) (string, error) {
	c.view.Input = string(c.hook.Arguments)
	if err := c.approve(ctx); err != nil {
		return "", err
	}
	result := c.t.s.servers.Call(ctx, c.tool.Name, c.hook.Arguments)
	if result.Failed {
		return result.Text, errors.New("the call failed")
	}
	for _, image := range result.Images {
		if fitted, err := model.FitImage(image.Data); err != nil {
			result.Text += fmt.Sprintf("\n[An image was left out, because %v.]", err)
		} else {
			c.result.Images = append(c.result.Images, fitted)
		}
	}
	return result.Text, nil
}
