package artifact

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	sniffedBytes = 4 << 10
	plainText    = "text/plain"
)

// mediaTypeOf goes by how a file starts. All text is plain text, markup too, so that no reader is led to run it.
func mediaTypeOf(start []byte) string {
	if isText(start) && !bytes.HasPrefix(start, []byte("%PDF-")) { // first, since a log can start as a bitmap or a font does
		return plainText
	}
	if len(start) >= 12 && string(start[4:8]) == "ftyp" { // net/http knows only a few of its brands
		switch brand := string(start[8:12]); {
		case brand == "qt  ":
			return "video/quicktime"
		case slices.Contains([]string{"iso", "mp4", "avc", "M4V"}, brand[:3]):
			return "video/mp4"
		}
	}
	if detected := http.DetectContentType(start); !strings.HasPrefix(detected, "text/") {
		return detected
	}
	return "application/octet-stream"
}

// isText allows for a terminal's codes, a cut character at the end, and a few bytes in another encoding.
func isText(start []byte) bool {
	odd := 0
	for _, c := range string(start) {
		switch {
		case c == 0:
			return false
		case c == utf8.RuneError, unicode.IsControl(c) && !strings.ContainsRune("\a\b\t\n\v\f\r\x1b", c):
			odd++
		}
	}
	return odd*20 <= len(start)
}
