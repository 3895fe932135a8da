package server

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A route that is left out would run here, on the paths of another machine.
func TestEveryRouteAboutAnAgentSaysWhoAnswersIt(t *testing.T) {
	description, err := OpenAPI()
	require.NoError(t, err)
	var spec struct{ Paths map[string]map[string]any }
	require.NoError(t, json.Unmarshal(description, &spec))
	var routes []string
	for path, methods := range spec.Paths {
		if rest, aboutAgent := strings.CutPrefix(path, agentPath); aboutAgent {
			for method := range methods {
				routes = append(routes, strings.ToUpper(method)+" "+rest)
			}
		}
	}
	for _, route := range routes {
		assert.NotZero(t, answerers[route], "answerers lacks %q", route)
	}
	for route := range answerers {
		assert.True(t, slices.Contains(routes, route), "answerers has %q, which is no route", route)
	}
}
