package lexical

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPairLines(t *testing.T) {
	for pair, want := range map[[2]string][]int{
		{"", "a"}:                  {-1},
		{"a", ""}:                  {},
		{"a a", "a a a"}:           {0, 1, -1},
		{"a b c d e", "a x c e"}:   {0, -1, 2, 4},
		{"a b c d e", "x b y d z"}: {-1, 1, -1, 3, -1},
	} {
		assert.Equal(t, want, PairLines(strings.Fields(pair[0]), strings.Fields(pair[1])), pair)
	}
}

func TestPairMoreLinesThanThereAreCharacters(t *testing.T) {
	assert.Equal(t, []int{-1, 1, 2, 3, -1}, pairLines(strings.Fields("a b c d e"), strings.Fields("x b c d y"), 1))
}
