package main

/*
#cgo pkg-config: gtk+-3.0 webkit2gtk-4.1
void confine_web_views(const char *prefix);
*/
import "C"

import (
	"os"
	"path/filepath"

	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
)

const appURL = "wails://wails/"

func configurePlatform(window *options.App, _ *Shell) {
	window.Linux = &linux.Options{Icon: icon, ProgramName: "spinney", WebviewGpuPolicy: linux.WebviewGpuPolicyNever}
	if useGPU() {
		window.Linux.WebviewGpuPolicy = linux.WebviewGpuPolicyAlways
	}
	C.confine_web_views(C.CString(appURL)) // used for as long as the process lives
}

// useGPU avoids NVIDIA's own driver, on which WebKitGTK is known to leave the window blank.
func useGPU() bool {
	switch os.Getenv("SPINNEY_GPU") {
	case "on":
		return true
	case "off":
		return false
	}
	devices, _ := filepath.Glob("/dev/dri/renderD*")
	_, err := os.Stat("/sys/module/nvidia")
	return len(devices) > 0 && err != nil
}
