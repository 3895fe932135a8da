package main

import (
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/windows"
)

const appURL = "http://wails.localhost/"

func configurePlatform(window *options.App, _ *Shell) {
	window.Windows = &windows.Options{Theme: windows.SystemDefault}
	window.DragAndDrop.DisableWebViewDrop = false // the page takes drops as it does in a browser
}
