// Package window drives the real spinney-desktop in tests, on Linux. Input is real X input, sent by
// xdotool; the page is read through WebKit's inspector. Each Desktop has its own X server, window
// manager and session bus, never the user's, and everything it starts ends with the test.
// A daemon that the window starts is meant to outlive it, so the test must stop that.
package window
