package lexical

import (
	"strconv"
	"strings"
)

// PlainName is a path for the middle of a sentence: on one line, and with no double quote to confuse with a title's.
func PlainName(path string) string {
	quoted := strconv.Quote(path)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `\x22`)
}
