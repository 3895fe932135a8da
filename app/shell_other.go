//go:build !linux

package main

import "github.com/wailsapp/wails/v2/pkg/runtime"

func (*Shell) attachToPlatform() {}

// Raise brings the window to the front.
func (s *Shell) Raise() {
	runtime.WindowUnminimise(s.attached())
	runtime.WindowShow(s.attached())
}
