package rooted

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAnEditKeepsHowAFileIsSpelled(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"LF":               {"a\nold\nz\n", "a\né\nn\nz\n"},
		"no last newline":  {"a\nold", "a\né\nn"},
		"CRLF":             {"a\r\nold\r\nz\r\n", "a\r\né\r\nn\r\nz\r\n"},
		"mixed":            {"a\nold\r\nz\nz\r\n", "a\né\r\nn\r\nz\nz\r\n"},
		"a lone CR":        {"a\rb\r\r\nold\r\n", "a\rb\r\r\né\r\nn\r\n"},
		"a BOM":            {"\ufeffold\n", "\ufeffé\nn\n"},
		"UTF-16 LE":        {"\xff\xfeo\x00l\x00d\x00\r\x00\n\x00", "\xff\xfe\xe9\x00\r\x00\n\x00n\x00\r\x00\n\x00"},
		"UTF-16 BE":        {"\xfe\xff\x00o\x00l\x00d", "\xfe\xff\x00\xe9\x00\n\x00n"},
		"Windows-1252":     {"\x80 caf\xe9 old", "\x80 caf\xe9 \xe9\nn"},
		"Shift JIS":        {"\x81\x41\x82\xa0 old", "\x81\x41\x82\xa0 \xe9\nn"},
		"UTF-8, one stray": {"ü ö \xff old", "ü ö \xff é\nn"},
	} {
		t.Run(name, func(t *testing.T) {
			text, err := Decode([]byte(c.before))
			require.NoError(t, err)
			after, err := text.Encode(strings.Replace(text.Content, "old", "é\nn", 1))
			require.NoError(t, err)
			assert.Equal(t, c.after, string(after))
		})
	}
}

func TestWhatAnEncodingLacksIsRefused(t *testing.T) {
	text, err := Decode([]byte("caf\xe9"))
	require.NoError(t, err)
	_, err = text.Encode("日本")
	assert.ErrorContains(t, err, "not UTF-8")
	for _, data := range []string{"a\x00b", "\xff\xfeodd"} {
		_, err = Decode([]byte(data))
		assert.ErrorIs(t, err, ErrBinary)
	}
}

func TestAnyTextComesBackAsItWas(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "b", "\n", "\r\n", "\r", "é", "\xe9", "\x81", "\ufeff", "\xff\xfe", "\x00"})
	rapid.Check(t, func(t *rapid.T) {
		data := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		if text, err := Decode([]byte(data)); err == nil {
			again, err := text.Encode(text.Content)
			require.NoError(t, err)
			require.Equal(t, data, string(again))
		}
	})
}

func TestSubstituteNeverGuesses(t *testing.T) {
	const content = "func a() {\n\treturn 1\n}\naaa\n"
	for old, want := range map[string]string{
		"":                            "old_text is empty",
		"new":                         "the same",
		"aa":                          "more than once (lines 4, 4)",
		"a":                           "more than once (lines 1, 4, 4, 4)",
		"func a() {\n    return 1\n}": "at line 1, which is exactly:\nfunc a() {\n\treturn 1\n}",
		"return 2":                    "Read the file again",
		"   ":                         "Read the file again",
	} {
		_, err := Substitute(content, old, "new", false)
		assert.ErrorContains(t, err, want)
	}
	all, err := Substitute("a $1 a", "a", "$1", true)
	require.NoError(t, err)
	assert.Equal(t, "$1 $1 $1", all)
}
