// Package server is the /v1 API and the browser's copy of the UI. It holds no state but its
// credentials. No request reaches a route without a known Host, a known Origin and a token.
package server

import (
	"context"
	"encoding/json"
	"io/fs"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/artifact"
	"github.com/spinney-app/spinney/internal/autopilot"
	"github.com/spinney-app/spinney/internal/bestof"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/check"
	"github.com/spinney-app/spinney/internal/cleanup"
	"github.com/spinney-app/spinney/internal/cloud"
	"github.com/spinney-app/spinney/internal/copies"
	"github.com/spinney-app/spinney/internal/desktop"
	"github.com/spinney-app/spinney/internal/equip"
	"github.com/spinney-app/spinney/internal/fleet"
	"github.com/spinney-app/spinney/internal/forecast"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/gather"
	"github.com/spinney-app/spinney/internal/harness/catalog"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/landing"
	"github.com/spinney-app/spinney/internal/mirror"
	"github.com/spinney-app/spinney/internal/model/provider"
	"github.com/spinney-app/spinney/internal/notify"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/origin"
	"github.com/spinney-app/spinney/internal/plan"
	"github.com/spinney-app/spinney/internal/preview"
	"github.com/spinney-app/spinney/internal/pullrequest"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/spread"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/subagent"
	"github.com/spinney-app/spinney/internal/terminal"
	"github.com/spinney-app/spinney/internal/transfer"
)

// Options is what the routes work with.
type Options struct {
	Store      *store.Store
	Agents     *agent.Manager
	Operations *oplog.Log
	Cleaner    *cleanup.Cleaner
	Harnesses  *catalog.Catalog
	Settings   *settings.File
	Providers  *provider.Registry
	Terminals  *terminal.Pool
	Runs       *preview.Runs
	Notifier   *notify.Notifier
	Checks     *check.Runner
	Gatherer   *gather.Gatherer
	Forecaster *forecast.Forecaster
	Landings   *landing.Queue
	Contests   *bestof.Contests
	Plans      *plan.Scheduler
	Subagents  *subagent.Service
	Fleet      *fleet.Fleet
	Equipper   *equip.Equipper
	Mirror     *mirror.Mirror
	Carrier    *carry.Carrier
	Copies     *copies.Keeper
	Mover      *transfer.Mover
	Spreader   *spread.Spreader
	Resident   *cloud.Resident
	Forges     *forge.Registry
	Pulls      *pullrequest.Service
	Origins    *origin.Service
	Pilot      *autopilot.Pilot
	Artifacts  *artifact.Service
	Desktops   *desktop.Service
	Assets     fs.FS

	Daemon             api.Daemon
	OwnerToken         string
	Diagnose           func(context.Context) api.Diagnosis
	Demo, ParallelDemo func(context.Context) (api.Demo, error)
	// Stop begins a shutdown. Closing Done ends the event streams, once they have sent all there is.
	Stop func()
	Done <-chan struct{}
}

type server struct {
	Options
	routes *http.ServeMux
	// linkRoutes are those that only daemons call.
	linkRoutes *http.ServeMux
	// described takes the routes in place of that, when only their description is wanted.
	described huma.API
	logins    loginCodes
	// reversers undo the kinds of operation that change more than files.
	reversers map[api.OperationKind]reverser
}

// New returns the handler for both the socket and the loopback port.
func New(opts Options) http.Handler {
	s := build(opts, nil)
	root := http.NewServeMux()
	root.Handle("/v1/", s.authenticate(newReplayer(opts.Store).wrap(s.routes)))
	root.Handle(promptsPath+"/{id}", s.authenticate(s.routes)) // the replayer would keep a digest of a password
	root.Handle(link.Prefix, s.authenticate(ownerOnly(s.linkRoutes)))
	root.Handle("/v1/mcp", s.mcpHandler())
	root.Handle("/", serveUI(opts.Assets))
	return guardBrowser(root)
}

// OpenAPI returns the API's description as JSON.
func OpenAPI() ([]byte, error) {
	spec := build(Options{}, newAPI(http.NewServeMux())).described.OpenAPI()
	allowNewResponseFields(spec)
	text, err := json.MarshalIndent(spec, "", "  ")
	return append(text, '\n'), err
}

func newAPI(mux *http.ServeMux) huma.API {
	config := huma.DefaultConfig("Spinney", "1")
	// No generated pages: they load scripts from the web.
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	return humago.New(mux, config)
}

func build(opts Options, described huma.API) *server {
	s := &server{Options: opts, routes: http.NewServeMux(), linkRoutes: http.NewServeMux(), described: described, reversers: map[api.OperationKind]reverser{}}
	s.daemonRoutes()
	s.eventRoutes()
	s.workspaceRoutes()
	s.harnessRoutes()
	s.agentRoutes()
	s.conversationRoutes()
	s.approvalRoutes()
	s.controlRoutes()
	s.configRoutes()
	s.providerRoutes()
	s.settingsRoutes()
	s.workRoutes()
	s.fileRoutes()
	s.terminalRoutes()
	s.runRoutes()
	s.historyRoutes()
	s.notificationRoutes()
	s.applyRoutes()
	s.promotionRoutes()
	s.moveRoutes()
	s.rewindRoutes()
	s.cleanupRoutes()
	s.checkRoutes()
	s.gatherRoutes()
	s.forecastRoutes()
	s.landingRoutes()
	s.bestOfRoutes()
	s.planRoutes()
	s.subagentRoutes()
	s.evidenceRoutes()
	s.attachRoutes()
	s.promptRoutes()
	s.hostRoutes()
	s.carryRoutes()
	s.mirrorRoutes()
	s.cloudRoutes()
	s.forgeRoutes()
	s.pullRequestRoutes()
	s.originRoutes()
	s.autopilotRoutes()
	s.artifactRoutes()
	s.desktopRoutes()
	s.operationRoutes()
	s.routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		writeError(w, api.Errorf(api.CodeNotFound, "The API has no route %s %s. `spinney openapi` prints those it has.", r.Method, r.URL.Path))
	})
	return s
}

// allowNewResponseFields keeps generated clients working when an answer gains a field.
// Requests stay strict, so that a misspelt field is an error.
func allowNewResponseFields(spec *huma.OpenAPI) {
	strict := map[string]bool{}
	for _, item := range spec.Paths {
		for _, op := range []*huma.Operation{item.Post, item.Patch} {
			if op != nil && op.RequestBody != nil {
				ref := op.RequestBody.Content["application/json"].Schema.Ref
				strict[ref[strings.LastIndex(ref, "/")+1:]] = true
			}
		}
	}
	for name, schema := range spec.Components.Schemas.Map() {
		if !strict[name] {
			schema.AdditionalProperties = nil
		}
	}
}
