package oplog

import (
	"bytes"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/internal/lexical"
)

var (
	crlf = []byte("\r\n")
	lf   = []byte("\n")
)

// keepLineEndings makes the edit from old to next in raw, which must be old with other line endings.
// Untouched lines keep theirs, and new lines get the commoner kind.
func keepLineEndings(raw, old, next []byte) ([]byte, bool) {
	if !bytes.Equal(toLF(raw), toLF(old)) || bytes.IndexByte(next, 0) >= 0 {
		return nil, false
	}
	ending := lf
	if 2*bytes.Count(raw, crlf) > bytes.Count(raw, lf) {
		ending = crlf
	}
	linesOf := func(text []byte) []string { return slices.Collect(strings.Lines(string(toLF(text)))) }
	rawLines, nextLines := slices.Collect(bytes.Lines(raw)), linesOf(next)
	var result []byte
	for j, i := range lexical.PairLines(linesOf(old), nextLines) {
		if i >= 0 {
			result = append(result, rawLines[i]...)
		} else {
			result = append(result, bytes.ReplaceAll([]byte(nextLines[j]), lf, ending)...)
		}
	}
	return result, bytes.Equal(toLF(result), toLF(next))
}

func toLF(text []byte) []byte { return bytes.ReplaceAll(text, crlf, lf) }
