package oplog

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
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
	differ := diffmatchpatch.New()
	oldRunes, nextRunes, _ := differ.DiffLinesToRunes(string(toLF(old)), string(toLF(next)))
	rawLines, nextLines := slices.Collect(bytes.Lines(raw)), slices.Collect(bytes.Lines(toLF(next)))
	var result []byte
	for _, run := range differ.DiffMainRunes(oldRunes, nextRunes, false) {
		lines := utf8.RuneCountInString(run.Text)
		switch run.Type {
		case diffmatchpatch.DiffEqual:
			result = append(result, bytes.Join(rawLines[:lines], nil)...)
			rawLines, nextLines = rawLines[lines:], nextLines[lines:]
		case diffmatchpatch.DiffDelete:
			rawLines = rawLines[lines:]
		case diffmatchpatch.DiffInsert:
			result = append(result, bytes.ReplaceAll(bytes.Join(nextLines[:lines], nil), lf, ending)...)
			nextLines = nextLines[lines:]
		}
	}
	return result, bytes.Equal(toLF(result), toLF(next))
}

func toLF(text []byte) []byte { return bytes.ReplaceAll(text, crlf, lf) }
