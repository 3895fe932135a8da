package lexical

import (
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// The differ compares characters, so each distinct line stands in as one. These lie past the surrogates.
const firstSymbol = 0xE000

// PairLines returns, for each line of next, the place of the line of old that it is, or -1 if it is new. The places rise.
// Unlike the differ's own way with lines, which panics once it is out of characters, it takes any number.
func PairLines(old, next []string) []int { return pairLines(old, next, utf8.MaxRune+1-firstSymbol) }

func pairLines(old, next []string, symbols int) []int {
	places := make([]int, len(next))
	for j := range places {
		places[j] = -1
	}
	head := 0
	for ; head < min(len(old), len(next)) && old[head] == next[head]; head++ {
		places[head] = head
	}
	for len(old) > head && len(next) > head && old[len(old)-1] == next[len(next)-1] {
		old, next = old[:len(old)-1], next[:len(next)-1]
		places[len(next)] = len(old)
	}
	known := map[string]rune{}
	spell := func(lines []string) []rune {
		word := make([]rune, len(lines))
		for i, line := range lines {
			if word[i] = known[line]; word[i] == 0 {
				word[i] = rune(firstSymbol + len(known)%symbols)
				known[line] = word[i]
			}
		}
		return word
	}
	i, j := head, head
	for _, run := range diffmatchpatch.New().DiffMainRunes(spell(old[head:]), spell(next[head:]), false) {
		for range utf8.RuneCountInString(run.Text) {
			if run.Type == diffmatchpatch.DiffEqual && old[i] == next[j] { // two lines may share a symbol
				places[j] = i
			}
			if run.Type != diffmatchpatch.DiffInsert {
				i++
			}
			if run.Type != diffmatchpatch.DiffDelete {
				j++
			}
		}
	}
	return places
}
