// Package api holds the types of the /v1 HTTP API. The OpenAPI file and the
// TypeScript types are generated from them, and the store keeps several as JSON,
// so a released field is never renamed or given a new meaning.
package api

import (
	"crypto/rand"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Version is this build's version. Release builds set it with the linker.
var Version = "0.1.0-dev"

// Limits, in bytes. Input past one is refused with CodeTooLarge.
const (
	MaxPromptBytes     = 1 << 20
	MaxAttachmentBytes = 20 << 20
	MaxRequestBytes    = 32 << 20
	MaxSettingsBytes   = 1 << 20
	// MaxInlineBytes bounds a tool's output and diffs inside an item. Longer output is fetched on demand.
	MaxInlineBytes = 64 << 10
)

// HostLocal names the machine that the daemon runs on.
const HostLocal = "local"

// IdempotencyHeader makes a mutation safe to repeat: the same key gets the first answer again.
const IdempotencyHeader = "Idempotency-Key"

// NewID returns 60 random bits as 12 characters, enough for daemons to mint IDs without agreeing first.
func NewID() string {
	const alphabet = "0123456789abcdefghjkmnpqrstvwxyz"
	id := make([]byte, 12)
	_, _ = rand.Read(id) // never fails
	for i, b := range id {
		id[i] = alphabet[b%32]
	}
	return string(id)
}

// Clip returns at most limit bytes of text, without splitting a character.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for end := limit; end > limit-utf8.UTFMax && end > 0; end-- {
		if utf8.RuneStart(text[end]) {
			return text[:end]
		}
	}
	return text[:limit]
}

// OneLine folds text into a line of at most limit characters, cut between words if it can be.
// It leaves out what D-Bus and a command's arguments refuse: NUL, and bytes that are not UTF-8.
func OneLine(text string, limit int) string {
	isGap := func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }
	start := Clip(strings.TrimLeftFunc(text, isGap), 16*limit)
	line := []rune(strings.Join(strings.FieldsFunc(start, isGap), " "))
	if len(line) <= limit {
		return string(line)
	}
	end := limit - 1
	for i := end; i > limit/2; i-- {
		if line[i] == ' ' {
			end = i
			break
		}
	}
	return string(line[:end]) + "…"
}
