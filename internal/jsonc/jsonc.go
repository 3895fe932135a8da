// Package jsonc reads JSON files as people save them: with comments, trailing commas, a BOM, UTF-16
// or any line endings. Its errors give the line and column, and its edits keep all of that.
package jsonc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spinney-app/spinney/backend/api"
)

const maxDepth = 64

// Document is a parsed JSON file that may have comments and trailing commas.
type Document struct {
	text []byte
	root hujson.Value
}

// ReadText reads a configuration file in UTF-8 or UTF-16, and returns it in UTF-8 with plain line endings.
func ReadText(path string) ([]byte, error) {
	raw, err := readRaw(path)
	if err != nil {
		return nil, err
	}
	return decodeText(raw)
}

func readRaw(path string) ([]byte, error) {
	// Opening a pipe would block, and a repository can link to one.
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return readWithinLimit(file)
}

func readWithinLimit(from io.Reader) ([]byte, error) {
	raw, err := io.ReadAll(io.LimitReader(from, api.MaxSettingsBytes+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > api.MaxSettingsBytes {
		return nil, errors.New("it is larger than the limit of 1 MiB")
	}
	return raw, nil
}

func decodeText(raw []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), err
}

// Read parses a file. An empty one counts as an empty object.
func Read(path string) (*Document, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return parse(text)
}

// ReadFrom is Read for what the user hands over, which may be a pipe.
func ReadFrom(from io.Reader) (*Document, error) {
	text, err := readWithinLimit(from)
	if err == nil {
		text, err = decodeText(text)
	}
	if err != nil {
		return nil, err
	}
	return parse(text)
}

// Parse is Read for a text from ReadText, which it leaves as it is.
func Parse(text []byte) (*Document, error) { return parse(bytes.Clone(text)) }

func parse(text []byte) (*Document, error) {
	doc := &Document{text: text}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		doc.text = append(doc.text, '\n') // the parser wants a last comment to end in one
	}
	empty, err := doc.scan()
	if err != nil {
		return nil, err
	}
	if empty {
		doc.text = append(doc.text, "{}\n"...)
	}
	if doc.root, err = hujson.Parse(doc.text); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return doc, nil
}

// scan checks what the parser does not: depth, and that strings are UTF-8. It also
// turns the no-break spaces that come with text copied from a web page into plain ones.
func (d *Document) scan() (empty bool, err error) {
	empty, depth := true, 0
	for i := 0; i < len(d.text); i++ {
		switch rest := d.text[i:]; {
		case bytes.HasPrefix(rest, []byte("//")):
			i += bytes.IndexByte(rest, '\n')
		case bytes.HasPrefix(rest, []byte("/*")):
			end := bytes.Index(rest[2:], []byte("*/"))
			if end < 0 {
				return false, d.errorAtOffset(i, "this comment is never closed")
			}
			i += end + 3
		case bytes.HasPrefix(rest, []byte("\u00a0")):
			copy(rest, "  ")
		case rest[0] == '"':
			length := stringLength(rest)
			if !utf8.Valid(rest[:length]) {
				return false, d.errorAtOffset(i, "this text is not UTF-8; save the file in that encoding")
			}
			i, empty = i+length-1, false
		case rest[0] == '{' || rest[0] == '[':
			if depth, empty = depth+1, false; depth > maxDepth {
				return false, d.errorAtOffset(i, fmt.Sprintf("it is nested deeper than the limit of %d levels", maxDepth))
			}
		case rest[0] == '}' || rest[0] == ']':
			depth, empty = depth-1, false
		case rest[0] > ' ':
			empty = false
		}
	}
	return empty, nil
}

// stringLength measures the quoted string that text starts with. An unclosed one ends with its line.
func stringLength(text []byte) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"', '\n':
			return i + 1
		}
	}
	return len(text)
}

// Decode fills a struct, and ignores unknown keys.
func (d *Document) Decode(into any) error {
	standard := d.root.Clone()
	standard.Standardize() // keeps every offset
	err := json.Unmarshal(standard.Pack(), into)
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	name := wrong.Field
	if name == "" {
		name = "the file"
	}
	return d.errorAtOffset(d.valueStart(int(wrong.Offset)), fmt.Sprintf("%s needs %s here", name, describe(wrong.Type)))
}

// Names lists the members of the object under one of the file's keys, each once, in the order in which they are written.
func (d *Document) Names(key string) (names []string) {
	file, ok := d.root.Value.(*hujson.Object)
	if !ok {
		return nil
	}
	for _, outer := range file.Members {
		object, ok := outer.Value.Value.(*hujson.Object)
		if !ok || outer.Name.Value.(hujson.Literal).String() != key {
			continue
		}
		names = nil // of repeated keys, Decode takes the last
		seen := map[string]bool{}
		for _, member := range object.Members {
			if name := member.Name.Value.(hujson.Literal).String(); !seen[name] {
				names, seen[name] = append(names, name), true
			}
		}
	}
	return names
}

// valueStart finds the innermost value that the decoder had entered by offset.
func (d *Document) valueStart(offset int) (start int) {
	for value := range d.root.All() {
		if value.StartOffset < offset && offset <= value.EndOffset {
			start = value.StartOffset
		}
	}
	return start
}

func describe(kind reflect.Type) string {
	switch kind.Kind() {
	case reflect.String:
		return "text in double quotes"
	case reflect.Int:
		return "a whole number without quotes"
	case reflect.Float64:
		return "a number without quotes"
	case reflect.Bool:
		return "true or false without quotes"
	case reflect.Slice:
		return `a list such as ["a", "b"]`
	default:
		return "an object in { }"
	}
}

// ErrorAt places an error at the value that a path of keys leads to.
func (d *Document) ErrorAt(keys []string, problem string) error {
	escape := strings.NewReplacer("~", "~0", "/", "~1")
	var pointer strings.Builder
	for _, key := range keys {
		pointer.WriteString("/" + escape.Replace(key))
	}
	value := d.root.Find(pointer.String())
	if value == nil { // the decoder matches keys in any case; Find does not
		value = &d.root
	}
	return d.errorAtOffset(value.StartOffset, problem)
}

func (d *Document) errorAtOffset(offset int, problem string) error {
	before := d.text[:offset]
	line := 1 + bytes.Count(before, []byte("\n"))
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return fmt.Errorf("line %d, column %d: %s", line, column, problem)
}
