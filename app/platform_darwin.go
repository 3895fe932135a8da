package main

import (
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/mac"

	"github.com/spinney-app/spinney/backend/api"
)

const appURL = "wails://wails/"

func configurePlatform(window *options.App, shell *Shell) {
	window.Mac = &mac.Options{About: &mac.AboutInfo{Title: "Spinney", Message: "Version " + api.Version, Icon: icon}}
	window.Menu = shell.macMenu(MenuBar{})
	window.DragAndDrop.DisableWebViewDrop = false // the page takes drops as it does in a browser
}
