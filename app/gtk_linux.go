package main

// #include "gtk_linux.h"
import "C"

import (
	"runtime/cgo"
	"sync/atomic"
)

// gtkShell is the shell that GTK's signals go to.
var gtkShell atomic.Pointer[Shell]

func (s *Shell) attachToPlatform() {
	gtkShell.Store(s)
	onMainThread(func() { C.accept_drops() })
}

// Raise brings the window to the front.
func (*Shell) Raise() { onMainThread(func() { C.present_window() }) }

// onMainThread has GTK's thread run do, and does not wait for it.
func onMainThread(do func()) { C.on_main_thread(C.uintptr_t(cgo.NewHandle(do))) }

//export runOnMainThread
func runOnMainThread(number C.uintptr_t) {
	handle := cgo.Handle(number)
	defer handle.Delete()
	handle.Value().(func())()
}

//export dragMoved
func dragMoved(x, y C.int) { gtkShell.Load().dragMoved(int(x), int(y)) }

//export dragLeft
func dragLeft() { gtkShell.Load().dragLeft() }

//export urisDropped
func urisDropped(list *C.char) { gtkShell.Load().urisDropped(C.GoString(list)) }
