package files

import (
	"strings"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/rooted"
)

// A byte that is not UTF-8, in a file that otherwise is, travels as a private character, since JSON would lose it.
const strayBase = 0x10FF00

func isStray(char rune) bool { return char >= strayBase+utf8.RuneSelf }

// text is a file as the editor holds it. Encoding what is shown gives the bytes that were decoded.
type text struct {
	rooted.Text
	shown     string
	hasStrays bool
	onlyCR    bool
}

func decode(data []byte) (text, error) {
	decoded, err := rooted.Decode(data)
	t := text{Text: decoded, shown: decoded.Content, hasStrays: !utf8.ValidString(decoded.Content)}
	if err != nil || strings.HasPrefix(t.shown, "\x00") { // UTF-32 starts like UTF-16
		return t, rooted.ErrBinary
	}
	if t.hasStrays {
		if strings.ContainsFunc(t.shown, isStray) {
			return t, rooted.ErrBinary
		}
		t.shown = escapeStrays(t.shown)
	}
	if t.onlyCR = !strings.Contains(t.shown, "\n") && strings.Contains(t.shown, "\r"); t.onlyCR {
		t.shown = strings.ReplaceAll(t.shown, "\r", "\n")
	}
	return t, nil
}

func (t text) lineEndings() string {
	switch lf, crlf := t.Endings(); {
	case t.onlyCR:
		return "cr"
	case crlf == 0:
		return "lf"
	case lf == 0:
		return "crlf"
	}
	return "mixed"
}

func (t text) encode(shown string) ([]byte, error) {
	content := shown
	if t.lineEndings() != "lf" && !strings.Contains(t.shown, "\r\n") {
		content = rooted.LF(content) // a client that sends CRLF must not get two CRs
	}
	if t.onlyCR {
		content = strings.ReplaceAll(content, "\n", "\r")
	}
	if t.hasStrays {
		content = restoreStrays(content)
	}
	data, err := t.Encode(content)
	if err != nil {
		return nil, t.cannotHold(shown)
	}
	return data, nil
}

func (t text) cannotHold(shown string) error {
	line, culprit := 1, utf8.RuneError
	for _, char := range shown {
		if char == '\n' {
			line++
		} else if !t.Holds(char) {
			culprit = char
			break
		}
	}
	return api.Errorf(api.CodeInvalid, "The file was not saved: it is not UTF-8, and %s has no %q (line %d). Remove that character, or convert the file to UTF-8 in your IDE.", t.Encoding(), string(culprit), line)
}

func escapeStrays(content string) string {
	var out strings.Builder
	for len(content) > 0 {
		char, size := utf8.DecodeRuneInString(content)
		if char == utf8.RuneError && size == 1 {
			char = strayBase + rune(content[0])
		}
		out.WriteRune(char)
		content = content[size:]
	}
	return out.String()
}

func restoreStrays(shown string) string {
	var out strings.Builder
	for _, char := range shown {
		if isStray(char) {
			out.WriteByte(byte(char - strayBase))
		} else {
			out.WriteRune(char)
		}
	}
	return out.String()
}
