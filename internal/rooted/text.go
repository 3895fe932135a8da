package rooted

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/spinney-app/spinney/internal/lexical"
)

// ErrBinary is the error for a file that is not text.
var ErrBinary = errors.New("it is a binary file")

// Text is a file's content, and how the file spells it.
type Text struct {
	// Content has no byte order mark, and LF for each line ending.
	Content string

	asSaved  string // with its own line endings
	bom      string
	encoding encoding.Encoding // nil for UTF-8
}

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

var marks = []struct {
	bom      string
	encoding encoding.Encoding
}{
	{"\xef\xbb\xbf", nil},
	{"\xff\xfe", utf16LE},
	{"\xfe\xff", utf16BE},
}

// Decode reads UTF-8, UTF-16 with a byte order mark, and anything else as one character a byte.
// Whichever it is, encoding the same content gives the same bytes.
func Decode(data []byte) (Text, error) {
	var text Text
	for _, mark := range marks {
		if rest, ok := bytes.CutPrefix(data, []byte(mark.bom)); ok {
			text.bom, text.encoding, data = mark.bom, mark.encoding, rest
			break
		}
	}
	if text.encoding == nil && LooksBinary(data) {
		return Text{}, ErrBinary
	}
	if text.bom == "" && !mostlyUTF8(data) {
		if text.encoding = charmap.Windows1252; !survives(text.encoding, data) {
			text.encoding = charmap.ISO8859_1
		}
	}
	if text.encoding != nil {
		if !survives(text.encoding, data) {
			return Text{}, ErrBinary
		}
		data, _ = text.encoding.NewDecoder().Bytes(data)
	}
	text.asSaved = string(data)
	text.Content = LF(text.asSaved)
	return text, nil
}

// Encoding names how the file spells its characters: utf-8, utf-16le, utf-16be, windows-1252 or iso-8859-1.
func (t Text) Encoding() string {
	switch t.encoding {
	case nil:
		return "utf-8"
	case utf16LE:
		return "utf-16le"
	case utf16BE:
		return "utf-16be"
	case charmap.Windows1252:
		return "windows-1252"
	}
	return "iso-8859-1"
}

// Holds reports whether the file's encoding has a character.
func (t Text) Holds(char rune) bool {
	single, limited := t.encoding.(*charmap.Charmap)
	if !limited {
		return true
	}
	_, held := single.EncodeRune(char)
	return held
}

// HasBOM reports whether the file starts with a byte order mark.
func (t Text) HasBOM() bool { return t.bom != "" }

// Endings counts the file's line endings.
func (t Text) Endings() (lf, crlf int) {
	crlf = strings.Count(t.asSaved, "\r\n")
	return strings.Count(t.asSaved, "\n") - crlf, crlf
}

// CRLFLines numbers, from 1, the lines that end in CRLF.
func (t Text) CRLFLines() (numbers []int) {
	number := 0
	for line := range strings.Lines(t.asSaved) {
		if number++; strings.HasSuffix(line, "\r\n") {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// LooksBinary judges the start of a file as git does.
func LooksBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 }

// mostlyUTF8 keeps a stray byte from turning every accent in a file into two characters.
func mostlyUTF8(data []byte) bool {
	if utf8.Valid(data) {
		return true
	}
	balance := 0
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if data = data[size:]; size > 1 {
			balance++
		} else if r == utf8.RuneError {
			balance--
		}
	}
	return balance >= 0
}

func survives(enc encoding.Encoding, data []byte) bool {
	decoded, err := enc.NewDecoder().Bytes(data)
	if err != nil {
		return false
	}
	again, err := enc.NewEncoder().Bytes(decoded)
	return err == nil && bytes.Equal(again, data)
}

// LF returns text with LF for each CRLF.
func LF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// Encode spells new content as the file does. Lines that it keeps have their old endings, and others their neighbour's.
func (t Text) Encode(content string) ([]byte, error) {
	switch lf, crlf := t.Endings(); {
	case crlf == 0:
	case lf == 0:
		content = strings.ReplaceAll(content, "\n", "\r\n")
	default:
		content = t.withMixedEndings(content)
	}
	if t.encoding != nil {
		var err error
		if content, err = t.encoding.NewEncoder().String(content); err != nil {
			return nil, fmt.Errorf("the file is not UTF-8, and was read as %v, which lacks a character of the new text", t.encoding)
		}
	}
	return []byte(t.bom + content), nil
}

func (t Text) withMixedEndings(content string) string {
	saved, lines := strings.SplitAfter(t.asSaved, "\n"), strings.SplitAfter(content, "\n")
	places := lexical.PairLines(strings.SplitAfter(t.Content, "\n"), lines)
	// A new line ends like the last that it replaces, or the one before it. The file's last piece has no ending.
	nextKept := len(saved) - 1
	for i, place := range slices.Backward(places) {
		if place >= 0 {
			lines[i], nextKept = saved[place], place
		} else if strings.HasSuffix(saved[max(nextKept-1, 0)], "\r\n") {
			lines[i] = strings.Replace(lines[i], "\n", "\r\n", 1)
		}
	}
	return strings.Join(lines, "")
}
