package history

import (
	"regexp"
	"strings"

	"github.com/spinney-app/spinney/internal/lexical"
)

// Each of these returns Markdown that ends where it seems to, whatever the text in it.

var (
	lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")
	inlineMarks = regexp.MustCompile("[\\\\`*_\\[\\]<>#&~|$]")
)

func tidy(text string) string {
	return strings.TrimRight(lineEndings.Replace(strings.ToValidUTF8(text, "\uFFFD")), "\n")
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.Map(blank, text)), " ")
}

// literal is text within a line.
func literal(text string) string { return inlineMarks.ReplaceAllString(oneLine(text), `\$0`) }

func code(text string) string {
	text = oneLine(text)
	ticks := lexical.Ticks(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func fenced(language, text string) string { return lexical.Fenced(language, tidy(text)) }

func quoted(markdown string) string {
	return "> " + strings.ReplaceAll(tidy(markdown), "\n", "\n> ")
}
