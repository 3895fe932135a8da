// Package scrub takes providers' keys out of text. It knows a key only as it is written, not encoded or in pieces.
package scrub

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

// Mark stands where a key was.
const Mark = "[key removed]"

// minKeyBytes spares the stand-ins that local servers take, such as "ollama", which are ordinary words too.
const minKeyBytes = 8

// Keys are the values to take out, longest first.
type Keys []string

// New returns the values that are long enough to be keys.
func New(values []string) Keys {
	keys := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return len(value) < minKeyBytes })
	slices.SortFunc(keys, func(a, b string) int { return len(b) - len(a) })
	return keys
}

// In reports whether text holds a key.
func (k Keys) In(text string) bool {
	return slices.ContainsFunc(k, func(key string) bool { return strings.Contains(text, key) })
}

// From returns text without the keys. Text that is to be cut must go through it first.
func (k Keys) From(text string) string {
	for _, key := range k {
		text = strings.ReplaceAll(text, key, Mark)
	}
	return text
}

// Writer returns a writer that also finds a key that is split between writes. Closing it writes what it held back.
func (k Keys) Writer(to io.Writer) io.WriteCloser { return &writer{keys: k, to: to} }

type writer struct {
	keys Keys
	to   io.Writer
	held []byte
}

func (w *writer) Write(data []byte) (int, error) {
	clean := []byte(w.keys.From(string(w.held) + string(data)))
	cut := len(clean) - w.keys.begun(clean)
	w.held = bytes.Clone(clean[cut:])
	_, err := w.to.Write(clean[:cut])
	return len(data), err
}

func (w *writer) Close() error {
	_, err := w.to.Write(w.held)
	w.held = nil
	return err
}

// begun is the length of the longest end of data that a key starts with.
func (k Keys) begun(data []byte) (longest int) {
	for _, key := range k {
		for n := min(len(key)-1, len(data)); n > longest; n-- {
			if string(data[len(data)-n:]) == key[:n] {
				longest = n
			}
		}
	}
	return longest
}
