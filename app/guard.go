package main

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/wailsapp/wails/v2/pkg/runtime"
)

//go:embed guard.js
var guardScript string

// guardPage keeps the window on the UI, since Wails has no navigation hook.
// On Linux the web view itself refuses to leave as well.
func guardPage(window context.Context) {
	runtime.WindowExecJS(window, fmt.Sprintf("(%s)(%q)", guardScript, appURL))
}
