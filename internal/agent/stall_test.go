package agent

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

func TestOnlyTheSameCallsWithTheSameResultsAreARepeat(t *testing.T) {
	for calls, repeats := range map[string]bool{
		"aaa": false, "aaaa": true, "xabababab": true, "abababa": false, "abcabcabcabc": true,
		"aaaab": false, "aAaAa1a2a3": false, strings.Repeat("abcd", 9): false,
	} {
		assert.Equal(t, repeats, lastVerdict(calls) != "", calls)
	}
}

func lastVerdict(outputs string) (detail string) {
	var seen repeats
	for i, output := range outputs {
		for range 2 { // a harness may report a finished call again
			detail = seen.addCall(fmt.Sprint(i), api.Tool{Kind: api.ToolExecute, Command: "make", Output: string(output)})
		}
	}
	return detail
}

func TestOnlyWordsAgainAndAgainAreARepeat(t *testing.T) {
	var counting strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&counting, "line %d\n", i)
	}
	for text, repeating := range map[string]bool{
		strings.Repeat("Let me try again. ", 300): true, strings.Repeat("= ", 3000): false, strings.Repeat("A", 6000): false, counting.String(): false,
	} {
		detail, judged := new(repeats).addText(text)
		assert.True(t, judged)
		assert.Equal(t, repeating, detail != "", text[:20])
	}
}
