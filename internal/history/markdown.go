package history

import (
	"regexp"
	"strings"
)

// Each of these returns Markdown that ends where it seems to, whatever the text in it.

var (
	lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")
	inlineMarks = regexp.MustCompile("[\\\\`*_\\[\\]<>#&~|$]")
	fenceLine   = regexp.MustCompile("^( *)(`{3,}|~{3,})(.*)$")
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
	ticks := ticksFor(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func fenced(language, text string) string {
	ticks := ticksFor(text, 3)
	return ticks + language + "\n" + tidy(text) + "\n" + ticks
}

// ticksFor returns more backticks than a text has in a row.
func ticksFor(text string, least int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

func quoted(markdown string) string {
	return "> " + strings.ReplaceAll(tidy(markdown), "\n", "\n> ")
}

// contained returns Markdown as it is, unless it may leave a fence or an HTML block open. The end of a quote closes both.
func contained(markdown string) string {
	if markdown = tidy(markdown); closesItsBlocks(markdown) {
		return markdown
	}
	return quoted(markdown)
}

// closesItsBlocks says no wherever the answer would depend on how lists nest.
func closesItsBlocks(markdown string) bool {
	var indent, fence string
	for line := range strings.SplitSeq(markdown, "\n") {
		parts := fenceLine.FindStringSubmatch(line)
		switch {
		case fence == "" && strings.HasPrefix(strings.TrimSpace(line), "<"):
			return false
		case fence == "":
			if parts != nil && (parts[2][0] == '~' || !strings.Contains(parts[3], "`")) {
				indent, fence = parts[1], parts[2]
			}
		case parts != nil && strings.HasPrefix(parts[2], fence) && strings.Trim(parts[3], " \t") == "":
			if parts[1] != indent {
				return false
			}
			fence = ""
		case strings.TrimSpace(line) != "" && !strings.HasPrefix(line, indent):
			return false
		}
	}
	return fence == ""
}
