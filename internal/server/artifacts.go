package server

import (
	"context"
	"net/http"
	"os"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

type attachQuery struct {
	AgentRef
	Root      string   `query:"root"`
	Artifacts []string `query:"artifacts" required:"true" minItems:"1" maxItems:"20" doc:"Their IDs."`
	Publish   bool     `query:"publish"`
}

// sendAsDownload never names a file's type, so with the headers of guardBrowser no browser shows it as a page.
func sendAsDownload(file *os.File, part string) func(http.ResponseWriter) error {
	return func(w http.ResponseWriter) error {
		defer func() { _ = file.Close() }()
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", "attachment")
		http.ServeContent(w, &http.Request{Method: http.MethodGet, Header: http.Header{"Range": {part}}}, "", time.Time{}, file)
		return nil
	}
}

func (s *server) artifactRoutes() {
	route(s, operation("GET /v1/agents/{id}/artifacts", "listArtifacts", "List the files that an agent saved to show its work"),
		withAgent(s.record, func(ctx context.Context, a api.Agent, _ *AgentRef) (api.ArtifactList, error) {
			return s.Artifacts.List(ctx, a.ID)
		}))
	route(s, operation("GET /v1/agents/{id}/pull-requests/artifacts", "previewAttachArtifacts", "Say how artifacts would get into a comment on a pull request"),
		withAgent(s.trustedRecord, func(ctx context.Context, a api.Agent, in *attachQuery) (api.ArtifactComment, error) {
			return s.Artifacts.Preview(ctx, a, api.AttachArtifacts{RootRef: api.RootRef{Root: in.Root}, Artifacts: in.Artifacts, Publish: in.Publish})
		}))
	route(s, operation("POST /v1/agents/{id}/pull-requests/artifacts", "attachArtifacts", "Put artifacts in a comment on a pull request"),
		withAgent(s.trustedRecord, func(ctx context.Context, a api.Agent, in *agentBody[api.AttachArtifacts]) (api.ArtifactComment, error) {
			return s.Artifacts.Attach(ctx, a, in.Body)
		}))
}
