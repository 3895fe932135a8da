package forge

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTail(t *testing.T) {
	full := strings.Repeat("1234567\n", MaxLogBytes/8)
	for name, c := range map[string]struct{ log, wanted string }{
		"empty":          {"", ""},
		"not UTF-8":      {"a\xffb\n", "a?b\n"},
		"cut at a line":  {"first\n" + full + full, full},
		"cut in a line":  {full + "end", full[8:] + "end"},
		"one giant line": {strings.Repeat("x", 2*MaxLogBytes), strings.Repeat("x", MaxLogBytes)},
	} {
		tail, err := Tail(strings.NewReader(c.log))
		require.NoError(t, err)
		assert.True(t, tail == c.wanted, "%s: %d bytes for %d", name, len(tail), len(c.wanted))
	}
}

func TestAForgesTextStaysText(t *testing.T) {
	assert.Equal(t, "two lines [31mred", Quote(" two\r\nlines\x1b[31mred\u202e"))
	assert.Equal(t, strings.Repeat("é", 300)+"…", Quote(strings.Repeat("é", 301)))
	assert.Equal(t, "https://ci.example.com/1", WebLink("https://ci.example.com/1"))
	for _, link := range []string{"javascript:alert(1)", "file://host/etc", "//example.com", "/runs/1", "http://a\nb"} {
		assert.Empty(t, WebLink(link))
	}
}
