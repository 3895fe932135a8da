package history

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// A token is the run of up to this many characters that starts at some place in a word. Any shorter text in the word is
// then the start of a token. FTS5's own trigram tokenizer cannot find one or two characters, which in CJK text is most words.
const tokenLength = 4

// maxQueryTokens bounds the work in the index. Leaving tokens out only lets more candidates through.
const maxQueryTokens = 48

// tokenise returns a text's tokens, each once, so that a long text makes a short write.
func tokenise(text string) string {
	words, tokens := map[string]bool{}, map[string]bool{}
	for word := range strings.FieldsSeq(fold(text)) {
		if words[word] {
			continue
		}
		words[word] = true
		for at := range word {
			tokens[firstToken(word[at:])] = true
		}
	}
	spelt := make([]string, 0, len(tokens))
	for token := range tokens {
		spelt = append(spelt, spell(token))
	}
	return strings.Join(spelt, " ")
}

// matchQuery returns an FTS5 query for the items that may hold all these folded words.
func matchQuery(words []string) string {
	terms := map[string]bool{}
	for _, word := range words {
		if utf8.RuneCountInString(word) < tokenLength {
			terms[`"`+spell(word)+`"*`] = true
			continue
		}
		for at := range word {
			if token := firstToken(word[at:]); utf8.RuneCountInString(token) == tokenLength {
				terms[`"`+spell(token)+`"`] = true
			}
		}
	}
	sorted := slices.Sorted(maps.Keys(terms))
	return strings.Join(sorted[:min(len(sorted), maxQueryTokens)], " AND ")
}

func firstToken(word string) string {
	characters := 0
	for at := range word {
		if characters++; characters > tokenLength {
			return word[:at]
		}
	}
	return word
}

// spell swaps ASCII punctuation for its full-width form, which folded text never holds.
// FTS5 takes that for a letter, so it neither splits a token there nor reads it as syntax.
func spell(token string) string {
	return strings.Map(func(c rune) rune {
		if c >= utf8.RuneSelf || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') {
			return c
		}
		return c - '!' + '！'
	}, token)
}
