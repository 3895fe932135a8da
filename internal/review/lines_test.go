package review

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFollowingLines(t *testing.T) {
	text := func(words string) string { return strings.ReplaceAll(words, " ", "\n") + "\n" }
	for name, c := range map[string]struct {
		old, next string
		at, want  [2]int // zero if they are gone
	}{
		"lines added above":        {"a b c", "x y a b c", [2]int{2, 3}, [2]int{4, 5}},
		"a line added within":      {"a b c", "a b x c", [2]int{2, 3}, [2]int{2, 4}},
		"some of them deleted":     {"a b c d", "a c d", [2]int{2, 3}, [2]int{2, 2}},
		"indented, with CRLF":      {"a b c", "a \tb\r c", [2]int{2, 2}, [2]int{2, 2}},
		"moved":                    {"a b c d e", "b c d e a", [2]int{1, 1}, [2]int{5, 5}},
		"rewritten":                {"a b c", "a x c", [2]int{2, 2}, [2]int{}},
		"only a bracket is left":   {"a b } c", "a x } c", [2]int{2, 3}, [2]int{}},
		"deleted, with a twin":     {"a b c b", "a c b", [2]int{2, 2}, [2]int{}},
		"other bytes that are bad": {"a \xe9 c", "a \xe8 c", [2]int{2, 2}, [2]int{}},
	} {
		var got [2]int
		if first, last, found := newLineMap(text(c.old), text(c.next)).follow(c.at[0], c.at[1]); found {
			got = [2]int{first, last}
		}
		assert.Equal(t, c.want, got, name)
	}
}
