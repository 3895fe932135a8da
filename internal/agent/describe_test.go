package agent

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATitleIsTheStartOfTheFirstLine(t *testing.T) {
	for prompt, want := range map[string]string{
		"Fix the bug\nDetails follow":    "Fix the bug",
		"\r\n\r\n## A   heading\r\nmore": "A heading",
		"a\x1b[2Jb\x00c":                 "a [2Jb c",
		"###":                            "Untitled",
		strings.Repeat("word ", 30):      strings.Repeat("word ", 11) + "word…",
		strings.Repeat("語", 100):         strings.Repeat("語", 59) + "…",
	} {
		assert.Equal(t, want, titleFrom(prompt))
	}
}
