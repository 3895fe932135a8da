package lexical

import "strings"

// terminalCodes matches colours, cursor moves, titles and links, and then any other control character but a tab or a line's end.
var terminalCodes = Lazy(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b\n]*(\a|\x1b\\)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]`)

// PlainText returns what a program printed, without the codes that were meant for a terminal.
func PlainText(data []byte) string {
	text := strings.ToValidUTF8(string(terminalCodes().ReplaceAll(data, nil)), "\uFFFD")
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}
