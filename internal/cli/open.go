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
)

type openOptions struct{ print, window bool }

func (inv *invocation) openCommand() *cobra.Command {
	var opts openOptions
	cmd := inv.command("open [ID]", "Open Spinney in your browser", cobra.MaximumNArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			id := ""
			if len(args) > 0 {
				state, err := c.Agent(ctx, args[0])
				if err != nil {
					return err
				}
				id = state.Agent.ID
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
	cmd.Flags().BoolVar(&opts.window, "window", false, "open the desktop window instead")
	cmd.MarkFlagsMutuallyExclusive("print", "window")
	return cmd
}

func (inv *invocation) demoCommand() *cobra.Command {
	var opts openOptions
	cmd := inv.command("demo", "Try Spinney with scripted agents on a scratch repository", cobra.NoArgs,
		func(ctx context.Context, c *client.Client, _ []string) error {
			demo, err := c.Demo(ctx)
			if err != nil {
				return err
			}
			link, err := c.LoginLink(ctx, demo.Agents[0].ID)
			if err != nil {
				return err
			}
			inv.note("The demo has %s in %s. They call no model.", count(len(demo.Agents), "scripted agent"), demo.Workspace.Roots[0])
			opts.window = findWindow() != ""
			return inv.result(struct {
				api.Demo
				api.LoginLink
			}{demo, link}, func() { inv.open(link, demo.Agents[0].ID, opts) })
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
