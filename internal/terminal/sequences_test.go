package terminal

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

// feed gives output to a scrollback in reads of one size.
func feed(s *scrollback, output string, readSize int) (queries string) {
	var reader scanner
	for rest := []byte(output); len(rest) > 0; rest = rest[min(readSize, len(rest)):] {
		reader.scan(rest[:min(readSize, len(rest))], func(kind tokenKind, data []byte) { queries += string(s.record(kind, data)) })
	}
	return queries
}

func TestOnlyWhatDrawsIsKept(t *testing.T) {
	for name, c := range map[string]struct{ output, kept, queries string }{
		"colours and CJK":        {"\x1b[1;38:2::1:2:3m日本\x1b[m\r\n", "\x1b[1;38:2::1:2:3m日本\x1b[m\r\n", ""},
		"a hyperlink":            {"\x1b]8;;https://example.com\ax\x1b]8;;\x1b\\", "\x1b]8;;https://example.com\x1b\\x\x1b]8;;\x1b\\", ""},
		"queries":                {"a\x1b[6n\x1b[c\x1b]11;?\a\x1b[?2026$pb", "ab", "\x1b[6n\x1b[c\x1b]11;?\x1b\\\x1b[?2026$p"},
		"modes that type":        {"a\x1b[?2048h\x1b[?3;25;2031l\x1b[?2048$pb", "a\x1b[?25lb", ""},
		"the bell":               {"a\ab", "ab", "\a"},
		"the clipboard":          {"a\x1b]52;c;aGk=\a\x1b]52;c;?\x1b\\b", "ab", ""},
		"the title":              {"a\x1b]0;rm -rf\a\x1b[21t\x1bktitle\x1b\\b", "ab", ""},
		"through tmux":           {"a\x1bPtmux;\x1b\x1b]52;c;aGk=\a\x1b\\b", "ab", ""},
		"with a C1 control":      {"a\u009d52;c;aGk=\u009cb", "a52;c;aGk=b", ""},
		"a C1 inside a link":     {"a\x1b]8;;x\u009c\u009d52;c;aGk=\ab", "ab", ""},
		"other keyboards":        {"a\x1b[>1u\x1b[>4;2m\x05\x1bZb", "ab", ""},
		"bytes that are no text": {"a\xff\xc3b", "a\ufffd\ufffdb", ""},
		"an endless sequence":    {"a\x1b]8;;" + strings.Repeat("x", 9000) + "\ab", "ab", ""},
		"a cancelled sequence":   {"a\x1b[12\x18b", "ab", ""},
	} {
		for _, readSize := range []int{1, 3, 1 << 20} {
			s := newScrollback(defaultSize)
			assert.Equal(t, c.queries, feed(&s, c.output, readSize), name)
			assert.Equal(t, c.kept, string(s.since(0)), name)
		}
	}
}

func TestTheScrollbackIsCutAtSafePointsAndRemembersModes(t *testing.T) {
	for _, piece := range []string{"\x1b[31m日本語\x1b[m\r\n", "\x1b[12;40H語"} {
		s := newScrollback(defaultSize)
		feed(&s, "\x1b[?1049h\x1b[?25l\x1b[?1;2004h\x1b[?1l\x1b[2;20r"+strings.Repeat(piece, 120_000), 4093)
		kept := s.since(0)
		require.Positive(t, s.start())
		assert.LessOrEqual(t, len(kept), maxScrollbackBytes+3*pageBytes)
		assert.True(t, utf8.Valid(kept))
		assert.True(t, strings.HasPrefix(strings.TrimPrefix(string(kept), "語"), piece))
		assert.Equal(t, "\x1b[?1049h\x1b[?25l\x1b[?2004h\x1b[2;20r", string(s.pages[0].modes.restore()))
	}
}

func TestModesAreTrackedAsATerminalHasThem(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b[?1003h\x1b[?1000l":                "",
		"\x1b[?1003h\x1b[?1000h":                "\x1b[?1000h",
		"\x1b[?47h\x1b[?1049l":                  "",
		"\x1b[?1049;2004h\x1b[?25l\x1b=\x1b[!p": "\x1b[?1049h",
	} {
		s := newScrollback(defaultSize)
		feed(&s, output, 1)
		assert.Equal(t, want, string(s.modes.restore()), "%q", output)
	}
	s := newScrollback(defaultSize)
	feed(&s, "\x1b[2;20r", 1)
	s.turnPage(api.TerminalSize{Columns: 80, Rows: 50})
	assert.Empty(t, s.last().modes.restore(), "a new size ends a region")
}

func TestNotices(t *testing.T) {
	for sequence, want := range map[string]string{"9;Needs approval": "Needs approval", "777;notify;Build;Done": "Build: Done", "9;4;1;50": "", "0;title": ""} {
		text, ok := notice([]byte(sequence))
		assert.Equal(t, want, text)
		assert.Equal(t, want != "", ok, sequence)
	}
}

func TestAPasteCannotPressKeys(t *testing.T) {
	text := "one\r\ntwo\x1b[201~\x03\tend\n"
	assert.Equal(t, "\x1b[200~one\rtwo[201~\tend\x1b[201~", asPaste(text, true))
	assert.Equal(t, "one two[201~ end", asPaste(text, false))
}

func TestPlainTextKeepsTheLastOfALineThatIsWrittenOver(t *testing.T) {
	var text plainText
	assert.Equal(t, "100%\nred\n", string(text.add([]byte("1%\r50%\r100%\r\n\x1b[31mred\x1b[m\b\r\nrest"))))
	assert.Equal(t, "rest", string(text.line))
}
