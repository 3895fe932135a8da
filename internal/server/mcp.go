package server

import (
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spinney-app/spinney/backend/api"
)

// mcpHandler takes only an agent's token, which no other route does. It keeps no sessions, so a harness that dies leaves nothing behind.
func (s *server) mcpHandler() http.Handler {
	bearer := func(r *http.Request) (agentID string, ok bool) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		agentID, ok = s.Subagents.Bearer(token)
		return agentID, ok && strings.EqualFold(scheme, "Bearer")
	}
	tools := mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		agentID, _ := bearer(r)
		return s.Subagents.Server(r.Context(), agentID)
	}, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: api.MaxRequestBytes})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, ok := bearer(r); !ok {
			// Not 401, on which a harness would begin to sign in with OAuth.
			writeError(w, api.Errorf(api.CodeForbidden, "The MCP server takes only the token that this daemon gave an agent's harness. Scripts can do the same through /v1/agents/ID/subagents."))
			return
		}
		tools.ServeHTTP(w, r)
	})
}
