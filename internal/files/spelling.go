package files

import (
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/spinney-app/spinney/backend/api"
)

var encodings = map[string]encoding.Encoding{
	"utf-16le":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"utf-16be":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	"windows-1252": charmap.Windows1252,
	"iso-8859-1":   charmap.ISO8859_1,
}

func (t text) spelling() api.Spelling {
	spelling := api.Spelling{Encoding: t.Encoding(), BOM: t.HasBOM(), LineEndings: t.lineEndings(), StrayBytes: t.hasStrays}
	if spelling.LineEndings == "mixed" {
		spelling.CRLFLines = t.CRLFLines()
	}
	return spelling
}

// bytesOf gives the bytes that a text was read from, for when its file has gone.
func bytesOf(was api.SpeltText) ([]byte, error) {
	var content strings.Builder
	if was.BOM {
		content.WriteRune('\ufeff')
	}
	number, crlf := 0, was.CRLFLines
	for line := range strings.Lines(was.Text) {
		ending := "\n"
		switch number++; {
		case was.LineEndings == "cr":
			ending = "\r"
		case was.LineEndings == "crlf":
			ending = "\r\n"
		case len(crlf) > 0 && crlf[0] == number:
			ending, crlf = "\r\n", crlf[1:]
		}
		content.WriteString(strings.Replace(line, "\n", ending, 1))
	}
	other := encodings[was.Encoding]
	switch {
	case was.StrayBytes:
		return []byte(restoreStrays(content.String())), nil
	case other == nil:
		return []byte(content.String()), nil
	}
	data, err := other.NewEncoder().Bytes([]byte(content.String()))
	if err != nil {
		return nil, api.Errorf(api.CodeInvalid, "The text in was cannot be spelt in %s. Send the text and the spelling as they were read.", was.Encoding)
	}
	return data, nil
}
