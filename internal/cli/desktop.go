package cli

import (
	"bytes"
	"context"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) desktopCommands() []*cobra.Command {
	one := cobra.ExactArgs(1)
	return []*cobra.Command{parent("desktop", "Give an agent an X display of its own",
		inv.startDesktopCommand(),
		inv.command("status ID", "Say whether an agent's desktop is running", one, func(ctx context.Context, c *client.Client, args []string) error {
			return inv.printDesktop(c.Desktop(ctx, args[0]))
		}),
		inv.command("stop ID", "End an agent's desktop, and the programs on it", one, func(ctx context.Context, c *client.Client, args []string) error {
			return inv.printDesktop(c.StopDesktop(ctx, args[0]))
		}),
		inv.screenshotCommand(),
		parent("record", "Make a video of an agent's desktop", inv.startRecordingCommand(),
			inv.captureCommand("stop ID", "End the video, and save it as an artifact", (*client.Client).StopRecording)))}
}

func (inv *invocation) startDesktopCommand() *cobra.Command {
	var size string
	cmd := inv.command("start ID", "Start an agent's desktop, unless it is running", cobra.ExactArgs(1), func(ctx context.Context, c *client.Client, args []string) error {
		across, down, _ := strings.Cut(size, "x")
		width, _ := strconv.Atoi(across)
		height, _ := strconv.Atoi(down)
		if size != "" && (width <= 0 || height <= 0) {
			return api.Errorf(api.CodeInvalid, "%q is not a size. Write one like 1280x800.", size)
		}
		started, err := c.StartDesktop(ctx, args[0], api.StartDesktop{Width: width, Height: height})
		if err == nil && size != "" && (started.Width != width || started.Height != height) {
			inv.note("It was already running, and keeps its size. Stop it first to change that.")
		}
		return inv.printDesktop(started, err)
	})
	cmd.Flags().StringVar(&size, "size", "", "its size in pixels, as `WIDTHxHEIGHT` (default 1280x800)")
	return cmd
}

func (inv *invocation) printDesktop(desktop api.Desktop, err error) error {
	if err != nil {
		return err
	}
	return inv.result(desktop, func() {
		line := string(desktop.State)
		if desktop.State == api.DesktopRunning {
			line += " on " + desktop.Display + ", at " + strconv.Itoa(desktop.Width) + "x" + strconv.Itoa(desktop.Height)
		}
		if desktop.Recording {
			line += ", and being recorded"
		}
		if inv.printf("%s\n", oneLine(line)); desktop.Error != nil {
			inv.printf("%s\n", oneLine(desktop.Error.Message))
		}
		if desktop.Install != "" {
			inv.printf("  %s\n", oneLine(desktop.Install))
		}
	})
}

func (inv *invocation) screenshotCommand() *cobra.Command {
	var request api.CaptureDesktop
	cmd := inv.captureCommand("screenshot ID", "Save a picture of an agent's desktop as an artifact", func(c *client.Client, ctx context.Context, id string) (api.Artifact, error) {
		return c.ScreenshotDesktop(ctx, id, request)
	})
	cmd.Flags().StringVar(&request.Caption, "caption", "", "what it shows")
	return cmd
}

func (inv *invocation) startRecordingCommand() *cobra.Command {
	var request api.CaptureDesktop
	cmd := inv.command("start ID", "Begin a video, which ends by itself after five minutes", cobra.ExactArgs(1), func(ctx context.Context, c *client.Client, args []string) error {
		return inv.printDesktop(c.StartRecording(ctx, args[0], request))
	})
	cmd.Flags().StringVar(&request.Caption, "caption", "", "what it shows")
	return cmd
}

func (inv *invocation) captureCommand(use, short string, capture func(*client.Client, context.Context, string) (api.Artifact, error)) *cobra.Command {
	var output string
	cmd := inv.command(use, short, cobra.ExactArgs(1), func(ctx context.Context, c *client.Client, args []string) error {
		saved, err := capture(c, ctx, args[0])
		if err != nil {
			return err
		}
		if output != "" {
			var content bytes.Buffer
			if err = c.Attachment(ctx, args[0], saved.ID, &content); err == nil {
				err = os.WriteFile(output, content.Bytes(), 0o666)
			}
			if err != nil {
				return api.Errorf(api.AsError(err).Code, "It was saved as the artifact %s, but not written to %s: %v", saved.Name, output, err)
			}
		}
		return inv.result(saved, func() { inv.printf("Saved %s.\n", oneLine(saved.Name)) })
	})
	cmd.Flags().StringVarP(&output, "output", "o", "", "also write it to this `file`")
	return cmd
}
