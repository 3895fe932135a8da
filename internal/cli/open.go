package cli

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

type openOptions struct{ print, window, browser bool }

func (inv *invocation) openCommand() *cobra.Command {
	var opts openOptions
	cmd := inv.command("open [ID]", "Open an agent: the one named, or the one whose worktree you are in", cobra.MaximumNArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			id, err := agentToOpen(ctx, c, args)
			if err != nil {
				return err
			}
			if !opts.window {
				opts.window = !opts.print && !opts.browser && hasDisplay() && findWindow() != ""
			}
			if opts.window && (!hasDisplay() || findWindow() == "") {
				return api.Errorf(api.CodeUnavailable, "The window needs a display, and spinney-desktop beside spinney or on the PATH. Leave out --window to use a browser.")
			}
			link, err := c.LoginLink(ctx, id)
			if err != nil {
				return err
			}
			return inv.result(link, func() { inv.open(link, id, opts) })
		})
	cmd.Flags().BoolVar(&opts.print, "print", false, "only print the address")
	cmd.Flags().BoolVar(&opts.window, "window", false, "insist on the desktop window")
	cmd.Flags().BoolVar(&opts.browser, "browser", false, "use a browser even if there is a desktop window")
	cmd.MarkFlagsMutuallyExclusive("print", "window", "browser")
	return cmd
}

// agentToOpen returns the ID of the agent that is named, or else of the one whose worktree holds this folder, or "".
func agentToOpen(ctx context.Context, c *client.Client, args []string) (string, error) {
	if len(args) > 0 {
		state, err := c.Agent(ctx, args[0])
		return state.Agent.ID, err
	}
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err != nil {
		return "", nil //nolint:nilerr // a folder that is gone is in no worktree
	}
	agents, err := c.Agents(ctx, true)
	for _, agent := range agents {
		for _, checkout := range agent.Checkouts {
			if checkout.Kind == api.CheckoutWorktree && agent.Discarded == nil && lexical.Within(topOf(checkout.Path), here) {
				return agent.ID, nil
			}
		}
	}
	return "", err
}

// topOf returns the top of the worktree that a folder is in, since a root can be a subfolder of its repository.
func topOf(dir string) string {
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		if info, err := os.Lstat(filepath.Join(above, ".git")); err == nil && info.Mode().IsRegular() {
			return above
		}
	}
	return dir
}

func (inv *invocation) demoCommand() *cobra.Command {
	var opts openOptions
	cmd := inv.command("demo", "Try Spinney with scripted agents on a scratch repository", cobra.NoArgs,
		func(ctx context.Context, c *client.Client, _ []string) error {
			demo, err := c.Demo(ctx)
			if err != nil {
				return err
			}
			parallel, err := c.ParallelDemo(ctx)
			if err != nil {
				return err
			}
			link, err := c.LoginLink(ctx, demo.Agents[0].ID)
			if err != nil {
				return err
			}
			inv.note("The demo has %s in %s. They call no model.", lexical.Count(len(demo.Agents), "scripted agent"), demo.Workspace.Roots[0])
			inv.note("A plan, a best of 3 and two agents that clash are in %s.", parallel.Workspace.Roots[0])
			opts.window = findWindow() != ""
			return inv.result(struct {
				api.Demo
				api.LoginLink
				Parallel api.Demo `json:"parallel"`
			}{demo, link, parallel}, func() { inv.open(link, demo.Agents[0].ID, opts) })
		})
	cmd.Flags().BoolVar(&opts.print, "print", false, "only print the address for a browser")
	return cmd
}

// open shows the UI where it can. Short of the window, it also prints the address, since a browser may fail unseen.
func (inv *invocation) open(link api.LoginLink, agentID string, opts openOptions) {
	if !opts.print && hasDisplay() {
		command := browserCommand(link.URL)
		if opts.window {
			command = []string{findWindow()}
			if agentID != "" {
				command = append(command, agentID)
			}
		}
		if err := client.StartDetached(exec.Command(command[0], command[1:]...)); err != nil {
			inv.note("Cannot run %s: %v.", command[0], err)
		} else if opts.window {
			return
		}
	}
	inv.note("This address signs one browser in, and works for 15 minutes:")
	inv.printf("%s\n", link.URL)
}

func hasDisplay() bool {
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows" || os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
}

func browserCommand(url string) []string {
	switch runtime.GOOS {
	case "darwin":
		return []string{"open", url}
	case "windows":
		return []string{"rundll32", "url.dll,FileProtocolHandler", url}
	default:
		return []string{"xdg-open", url}
	}
}

// findWindow returns the path of spinney-desktop, or "".
func findWindow() string {
	const name = "spinney-desktop"
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil {
			return path
		}
	}
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	return ""
}
