package scrub

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAKeyIsFoundHoweverTheOutputIsSplit(t *testing.T) {
	keys := New([]string{"", "ollama", "sk-sk-12345678", "other-key-9"})
	const text = "ollama sk-sk-sk-12345678other-key-9 sk-sk-1234"
	for size := 1; size <= len(text); size++ {
		var out strings.Builder
		writer := keys.Writer(&out)
		for rest := text; rest != ""; rest = rest[min(size, len(rest)):] {
			_, err := writer.Write([]byte(rest[:min(size, len(rest))]))
			require.NoError(t, err)
		}
		require.NoError(t, writer.Close())
		assert.Equal(t, "ollama sk-"+Mark+Mark+" sk-sk-1234", out.String())
	}
}

func TestAKeyThatHoldsAnotherGoesWhole(t *testing.T) {
	assert.Equal(t, Mark, New([]string{"12345678", "12345678-and-more"}).From("12345678-and-more"))
}
