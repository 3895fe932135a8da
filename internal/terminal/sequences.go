package terminal

import (
	"bytes"
	"strings"
	"unicode"
)

// treatment is what becomes of an escape sequence. Only those known to draw are passed on, so that
// a program cannot reach a viewer's clipboard, title or window, in the app or in the user's own terminal.
type treatment int

const (
	drop treatment = iota
	draw
	// ask is for a query. One viewer gets it, once, since each would type its answer into the program.
	ask
)

// splitControl takes a control sequence apart: "?25h" is "25" and "?h", and "2 q" is "2" and " q".
func splitControl(sequence []byte) (parameters []byte, name string) {
	start := 0
	if sequence[0] >= '<' && sequence[0] <= '?' {
		start = 1
	}
	end := start
	for sequence[end] >= '0' && sequence[end] <= ';' { // the final byte is past these
		end++
	}
	return sequence[start:end], string(sequence[:start]) + string(sequence[end:])
}

func treatControl(name string) treatment {
	switch name {
	case "c", ">c", "n", "?n", "$p", "?$p":
		return ask
	case "?h", "?l", "?J", "?K", " q", "!p", "\"q", " @", " A", "'}", "'~":
		return draw
	}
	if len(name) == 1 && strings.ContainsAny(name, "@ABCDEFGHIJKLMPSTXZ`abdefghlmrsu") {
		return draw
	}
	return drop
}

// movement is the white space that stands for a move of the cursor, with which many programs lay out their words.
func movement(name string) string {
	switch name {
	case "A", "B", "E", "F", "H", "d", "f":
		return "\r"
	case "C", "G":
		return " "
	}
	return ""
}

func treatEscape(sequence []byte) treatment {
	if len(sequence) == 1 && bytes.ContainsAny(sequence, "78=>DEHMc") || len(sequence) == 2 && bytes.ContainsAny(sequence[:1], "()#") {
		return draw
	}
	return drop
}

func treatCommand(sequence []byte) treatment {
	number, rest, _ := bytes.Cut(sequence, []byte(";"))
	switch string(number) {
	case "8": // a hyperlink
		if !bytes.ContainsFunc(rest, func(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }) {
			return draw
		}
	case "10", "11", "12": // the colours of the text, the background and the cursor
		if string(rest) == "?" {
			return ask
		}
	}
	return drop
}

// notice returns the text of a desktop notification, in the forms that iTerm2 and rxvt began.
func notice(sequence []byte) (text string, ok bool) {
	if text, ok = strings.CutPrefix(string(sequence), "777;notify;"); ok {
		return printable(strings.Replace(text, ";", ": ", 1)), true
	}
	if text, ok = strings.CutPrefix(string(sequence), "9;"); !ok {
		return "", false
	}
	if first, _, _ := strings.Cut(text, ";"); first != "" && strings.Trim(first, "0123456789") == "" { // ConEmu's commands, such as progress
		return "", false
	}
	return printable(text), true
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
}
