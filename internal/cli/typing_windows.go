package cli

import "golang.org/x/sys/windows"

// hideTyping turns a console's echo off, and leaves its line editing and Ctrl-C as they are.
func hideTyping(console int) error {
	var mode uint32
	if err := windows.GetConsoleMode(windows.Handle(console), &mode); err != nil {
		return err
	}
	return windows.SetConsoleMode(windows.Handle(console), mode&^windows.ENABLE_ECHO_INPUT)
}
