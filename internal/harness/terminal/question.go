package terminal

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	maxRecentBytes = 8 << 10
	// menuLines is how far above the last line a menu may begin, and how far above that its question.
	menuLines = 12
)

var (
	yesOrNo = regexp.MustCompile(`(?i)(\[y(es)?/no?\b[^\]]*\]|\(y(es)?/no?\b[^)]*\)|\(y\)es/\(n\)o\b.*)[\s:?>]*\w{0,3}$`)
	choice  = regexp.MustCompile(`^([❯›>●▶] ?)?\d[.)] ?(.+)`)
	agrees  = regexp.MustCompile(`^(Yes|Allow|Approve)\b`)
	refuses = regexp.MustCompile(`^(No|Deny|Reject)\b`)
)

// recent is the end of what a program has printed since it was last answered.
type recent []byte

func (r recent) with(text []byte) recent {
	r = append(r, text[max(0, len(text)-maxRecentBytes):]...)
	return r[max(0, len(r)-maxRecentBytes):]
}

// lastLine is the one with the cursor in it.
func (r recent) lastLine() recent { return r[bytes.LastIndexByte(r, '\n')+1:] }

// question returns a request for consent in one of two forms that prose does not end in: the cursor
// after "[y/n]", or a numbered menu that has a yes, a no and a pointer. Any other question is missed.
func (r recent) question() string {
	if last := r.lastLine().lines(); len(last) > 0 && yesOrNo.MatchString(last[len(last)-1]) {
		return api.Clip(last[len(last)-1], maxLineBytes)
	}
	lines := r.lines()
	var pointer, no bool
	for i := len(lines) - 1; i >= max(0, len(lines)-menuLines); i-- {
		parts := choice.FindStringSubmatch(lines[i])
		if parts == nil {
			continue
		}
		pointer, no = pointer || parts[1] != "", no || refuses.MatchString(parts[2])
		if pointer && no && agrees.MatchString(parts[2]) {
			return lastAsked(lines[max(0, i-menuLines):i])
		}
	}
	return ""
}

func lastAsked(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if strings.HasSuffix(line, "?") {
			return api.Clip(line, maxLineBytes)
		}
	}
	return "Shows a choice in its terminal"
}

// lines leaves out empty ones, and the frames that are drawn around them.
func (r recent) lines() (lines []string) {
	isFrame := func(c rune) bool { return c == ' ' || c >= '─' && c <= '▟' }
	for line := range strings.FieldsFuncSeq(strings.ToValidUTF8(string(r), ""), func(c rune) bool { return c == '\r' || c == '\n' }) {
		if line = strings.TrimFunc(strings.Join(strings.Fields(line), " "), isFrame); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
