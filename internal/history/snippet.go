package history

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
)

// How much of the text around a match is shown.
const (
	bytesBefore = 36
	bytesAfter  = 140
)

type snippet struct {
	text   string
	ranges []api.TextRange
	// at is the match's offset in the whole text.
	at int
}

// find reports whether a text holds every one of some folded words.
// It shows them side by side if they are so anywhere, and otherwise the first.
func find(text string, words []string) (snippet, bool) {
	form := fold(text)
	start, length := len(form), 0
	for _, word := range words {
		at := strings.Index(form, word)
		if at < 0 {
			return snippet{}, false
		}
		if at < start {
			start, length = at, len(word)
		}
	}
	phrase := strings.Join(words, " ")
	if at := strings.Index(form, phrase); at >= 0 {
		start, length = at, len(phrase)
	}
	from, to := unfold(text, start, start+length)
	line := excerpt(text, from, to)
	return snippet{line, rangesIn(line, words), from}, true
}

// excerpt returns one line around a part of a text. It starts at a word where it can.
func excerpt(text string, from, to int) string {
	start := max(0, from-bytesBefore)
	if space := strings.IndexAny(text[start:from], " \n"); start > 0 && space >= 0 {
		start += space
	}
	for start < from && !utf8.RuneStart(text[start]) {
		start++
	}
	end := to + len(api.Clip(text[to:], bytesAfter))
	line := oneLine(text[start:end])
	if start > 0 {
		line = "…" + line
	}
	if strings.TrimSpace(text[end:]) != "" {
		line += "…"
	}
	return line
}

// rangesIn returns each place where one of the words is, joining those that touch.
func rangesIn(line string, words []string) []api.TextRange {
	form := fold(line)
	matched := make([]bool, len(form))
	for _, word := range words {
		for at := range form {
			if strings.HasPrefix(form[at:], word) {
				copy(matched[at:], slices.Repeat([]bool{true}, len(word)))
			}
		}
	}
	ranges := []api.TextRange{}
	for start := 0; start < len(form); start++ {
		end := start
		for end < len(form) && matched[end] {
			end++
		}
		if end == start {
			continue
		}
		from, to := unfold(line, start, end)
		next := api.TextRange{Start: utf16Length(line[:from]), End: utf16Length(line[:to])}
		if last := len(ranges) - 1; last >= 0 && ranges[last].End >= next.Start {
			ranges[last].End = next.End
		} else {
			ranges = append(ranges, next)
		}
		start = end
	}
	return ranges
}

func utf16Length(text string) (length int) {
	for _, c := range text {
		length += utf16.RuneLen(c)
	}
	return length
}
