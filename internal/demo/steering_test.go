package demo

import (
	"strings"
	"sync"
	"testing"

	acp "github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/assert"
)

func TestATurnCanBeSteeredAndFillsItsContext(t *testing.T) {
	v := startIn(t, newSample(t))
	steer := func(outcome string) {
		answer, err := v.connection.CallExtension(t.Context(), "_session/steering",
			acp.PromptRequest{SessionId: v.session, Prompt: []acp.ContentBlock{acp.TextBlock("Be brief")}})
		assert.NoError(t, err)
		assert.Contains(t, string(answer), outcome)
	}
	during := sync.OnceFunc(func() { steer("injected") })
	v.decide = func(string) acp.PermissionOptionKind {
		during()
		return acp.PermissionOptionKindAllowOnce
	}
	v.prompt(t, rateLimit.Prompt)
	steer("promptRequired")

	assert.Equal(t, 1, strings.Count(v.said.String(), "“Be brief”"))
	assert.IsNonDecreasing(t, v.used)
	assert.Greater(t, v.used[len(v.used)-1], v.used[0])
}
