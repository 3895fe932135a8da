package lexical

import "strings"

// Fenced puts text in a Markdown code block that nothing in it can end. No newline follows the block.
func Fenced(language, text string) string {
	ticks := Ticks(text, 3)
	return ticks + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + ticks
}

// Ticks returns more backticks than a text has in a row, and no fewer than least.
func Ticks(text string, least int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
