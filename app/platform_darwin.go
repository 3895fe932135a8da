package main

import (
	"github.com/wailsapp/wails/v2/pkg/menu"
	"github.com/wailsapp/wails/v2/pkg/menu/keys"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/mac"
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"github.com/spinney-app/spinney/backend/api"
)

const appURL = "wails://wails/"

func configurePlatform(window *options.App, shell *Shell) {
	window.Mac = &mac.Options{About: &mac.AboutInfo{Title: "Spinney", Message: "Version " + api.Version, Icon: icon}}

	tellPage := func(command string) menu.Callback {
		return func(*menu.CallbackData) { runtime.EventsEmit(shell.attached(), "spinney:menu", command) }
	}
	file := menu.NewMenu()
	file.AddText("New Agent", keys.CmdOrCtrl("n"), tellPage("new-agent"))
	file.AddText("Add Workspace…", keys.CmdOrCtrl("o"), tellPage("add-workspace"))
	file.AddSeparator()
	file.AddText("Settings…", keys.CmdOrCtrl(","), tellPage("settings"))
	// Copy and paste reach the web view only through the Edit menu.
	window.Menu = menu.NewMenuFromItems(menu.AppMenu(), menu.SubMenu("File", file), menu.EditMenu(), menu.WindowMenu())
}
