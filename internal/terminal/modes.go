package terminal

import (
	"bytes"
	"slices"
)

// switches are the private modes that outlast the output which set them, in the order in which they are restored.
var switches = [...]string{"1049", "1047", "47", "1", "7", "25", "1000", "1002", "1003", "1004", "1006", "2004"}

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

func (m *modes) fullScreen() bool     { return m.on("1049") || m.on("1047") || m.on("47") }
func (m *modes) bracketedPaste() bool { return m.on("2004") }

func (m *modes) noteControl(parameters []byte, name string) {
	switch name {
	case "?h", "?l":
		for parameter := range bytes.SplitSeq(parameters, []byte(";")) {
			if i := slices.Index(switches[:], string(parameter)); i >= 0 {
				m.flipped[i] = (name == "?h") != startsOn(switches[i])
			}
		}
	case "r":
		m.region = string(parameters)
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
	return append(out, "\x1b[m"...)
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
