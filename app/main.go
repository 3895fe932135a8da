// Command spinney-desktop is Spinney's window: the UI in a native web view, with the few things
// that a page cannot do for itself. It holds no state, so closing or killing it stops nothing.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"

	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/frontend"
)

const usage = `Usage: spinney-desktop [AGENT_ID]

Opens Spinney's window, or raises it if it is open. For everything else, see spinney --help.`

func main() {
	args := os.Args[1:]
	if len(args) == 1 && (args[0] == "-h" || args[0] == "--help") {
		fmt.Println(usage)
		return
	}
	agent := strings.Join(args, "")
	if len(args) > 1 || strings.HasPrefix(agent, "-") {
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	}
	if err := run(agent); err != nil {
		fmt.Fprintln(os.Stderr, "spinney-desktop:", err)
		os.Exit(1)
	}
}

func run(agent string) error {
	home, err := client.Home()
	if err != nil {
		return err
	}
	only, err := claimInstance(home)
	if errors.Is(err, errAlreadyOpen) {
		fmt.Println("Spinney's window is already open.")
		return askToRaise(home, agent)
	}
	if err != nil {
		return err
	}
	defer only.release()

	shell := &Shell{home: home, agent: agent}
	return runWindow(windowOptions(shell, func(ctx context.Context) {
		shell.attach(ctx)
		only.serve(shell.raise)
	}))
}

func windowOptions(shell *Shell, onStartup func(context.Context)) *options.App {
	window := &options.App{
		Title:            "Spinney",
		Width:            1440,
		Height:           900,
		MinWidth:         900,
		MinHeight:        560,
		BackgroundColour: options.NewRGB(0x17, 0x1a, 0x18),
		AssetServer:      &assetserver.Options{Assets: frontend.Assets()},
		Bind:             []any{shell},
		ErrorFormatter:   describe,
		OnStartup:        onStartup,
		OnDomReady:       guardPage,
		// A web view would otherwise open a file or link that is dropped on it.
		DragAndDrop: &options.DragAndDrop{DisableWebViewDrop: true},
	}
	configurePlatform(window, shell)
	return window
}

// runWindow turns Wails' panic on an absent or unreachable display into advice.
func runWindow(window *options.App) (err error) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		if fmt.Sprint(cause) != "failed to init GTK" {
			panic(cause)
		}
		err = fmt.Errorf("there is no display to open the window on (DISPLAY=%q, WAYLAND_DISPLAY=%q). "+
			"Run \"spinney open --print\" to use Spinney in a browser", os.Getenv("DISPLAY"), os.Getenv("WAYLAND_DISPLAY"))
	}()
	return wails.Run(window)
}
