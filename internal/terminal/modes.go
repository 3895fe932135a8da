package terminal

import (
	"bytes"
	"slices"
)

// switches are the private modes that outlast the output which set them, in the order in which they are restored.
var switches = [...]string{"1049", "1047", "47", "1", "5", "6", "7", "25", "45", "66", "9", "1000", "1002", "1003", "1004", "1006", "2004"}

// rivals are switches of which only one is on at a time: the other screens, and the ways to follow the mouse.
var rivals = [][]string{{"1049", "1047", "47"}, {"9", "1000", "1002", "1003"}}

// isKnownMode leaves out the private modes that could not be undone, or that make some terminals type or resize themselves.
func isKnownMode(name string) bool {
	const blinking, savedCursor, wholeFrames = "12", "1048", "2026"
	return slices.Contains(switches[:], name) || name == blinking || name == savedCursor || name == wholeFrames
}

func knownModes(parameters []byte) []byte {
	each := bytes.Split(parameters, []byte(";"))
	return bytes.Join(slices.DeleteFunc(each, func(name []byte) bool { return !isKnownMode(string(name)) }), []byte(";"))
}

// plainPen undoes what is not tracked: colours, a link, line drawing, inserting, and the cursor's shape.
const plainPen = "\x1b[m\x1b]8;;\x1b\\\x0f\x1b(B\x1b[4;20l\x1b[0 q"

// modes is what a replay must set first when the output that set it is gone. The zero value is a fresh terminal.
type modes struct {
	// flipped marks the switches that are not as they start.
	flipped [len(switches)]bool
	keypad  bool
	region  string
}

func startsOn(name string) bool { return name == "7" || name == "25" } // wrapping, and the cursor

func (m *modes) on(name string) bool {
	return m.flipped[slices.Index(switches[:], name)] != startsOn(name)
}

func (m *modes) fullScreen() bool     { return slices.ContainsFunc(rivals[0], m.on) }
func (m *modes) bracketedPaste() bool { return m.on("2004") }
func (m *modes) reportsFocus() bool   { return m.on("1004") }

func (m *modes) set(name string, on bool) {
	for _, group := range rivals {
		if slices.Contains(group, name) {
			for _, rival := range group {
				m.flipped[slices.Index(switches[:], rival)] = false
			}
		}
	}
	if i := slices.Index(switches[:], name); i >= 0 {
		m.flipped[i] = on != startsOn(name)
	}
}

func (m *modes) noteControl(parameters []byte, name string) {
	switch name {
	case "?h", "?l":
		for parameter := range bytes.SplitSeq(parameters, []byte(";")) {
			m.set(string(parameter), name == "?h")
		}
	case "r":
		m.region = string(parameters)
	case "!p": // a soft reset, which leaves the screen and the mouse
		for _, name := range []string{"1", "6", "7", "25", "45", "66", "1004", "2004"} {
			m.set(name, startsOn(name))
		}
		m.keypad, m.region = false, ""
	}
}

func (m *modes) noteEscape(sequence []byte) {
	switch string(sequence) {
	case "=", ">":
		m.keypad = sequence[0] == '='
	case "c":
		*m = modes{}
	}
}

// restore takes a fresh terminal to these modes.
func (m *modes) restore() (out []byte) {
	out = m.setSwitches(true)
	if m.keypad {
		out = append(out, "\x1b="...)
	}
	if m.region != "" {
		out = append(out, "\x1b["+m.region+"r"...)
	}
	return out
}

// undo takes a terminal in these modes back to how it starts, and leaves its text.
func (m *modes) undo() (out []byte) {
	if m.region != "" {
		out = append(out, "\x1b7\x1b[r\x1b8"...) // setting the region moves the cursor
	}
	out = append(out, m.setSwitches(false)...)
	if m.keypad {
		out = append(out, "\x1b>"...)
	}
	return append(out, plainPen...)
}

func (m *modes) setSwitches(flip bool) (out []byte) {
	for i, name := range switches {
		if !m.flipped[i] {
			continue
		}
		final := "l"
		if flip != startsOn(name) {
			final = "h"
		}
		out = append(out, "\x1b[?"+name+final...)
	}
	return out
}
