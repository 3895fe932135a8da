package lexical

import (
	"regexp"
	"sync"
)

// Lazy compiles an expression at its first use. It is for those with Unicode classes, long
// repeats or many words in either case, which would otherwise slow the start of every command.
func Lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
