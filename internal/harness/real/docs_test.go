package real_test

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
)

func TestTheDocsTableIsTheCatalogs(t *testing.T) {
	f := newFixture(t, "claude")
	words := map[bool]string{true: "Yes", false: "No"}
	table := "| | Steer | Resume | Resume elsewhere | Fork | Roots | MCP | Images | Cost | Tokens | Context | Tested |\n|" + strings.Repeat("---|", 12) + "\n"
	for _, h := range f.catalog.List(t.Context()) {
		if h.Name == api.HarnessTerminal {
			continue // it runs command lines and holds no conversation, so it has its own page and tests
		}
		assert.Equal(t, !h.Untested, slices.Contains(conforming, h.Name), "%s is in the suite unless it is marked", h.Name)
		cells := []string{"`" + h.Name + "`"}
		for _, can := range reflect.ValueOf(*h.Capabilities).Fields() {
			cells = append(cells, words[can.Bool()])
		}
		cells = append(cells, map[bool]string{true: "**Never run**", false: "Yes"}[h.Untested])
		table += "| " + strings.Join(cells, " | ") + " |\n"
	}
	docs, err := os.ReadFile("../../../docs/harnesses.md")
	require.NoError(t, err)
	assert.True(t, strings.Contains(string(docs), table+"\n"), "docs/harnesses.md should hold:\n%s", table)
}
