package server

import (
	"context"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/equip"
	"github.com/spinney-app/spinney/internal/host/link"
)

// HostRef is exported because Huma reads only exported embedded fields.
type HostRef struct {
	Name string `path:"name" doc:"A host's name, or cloud for the default cloud."`
}

type hostBody[T any] struct {
	HostRef
	Body T
}

type hostRemoval struct {
	HostRef
	Force bool `query:"force" doc:"Even if it has agents, or keeps its secrets because it cannot be reached."`
}

type hostHarness struct {
	HostRef
	Harness string `path:"harness"`
}

type hostSecret struct {
	HostRef
	Secret string `path:"secret"`
}

type hostServer struct {
	HostRef
	Server string `path:"server"`
}

type hostTerminal struct {
	HostRef
	Terminal string `path:"terminal"`
}

func (s *server) hostRoutes() {
	route(s, operation("GET /v1/hosts", "listHosts", "List the hosts, and what ssh is asking"),
		func(ctx context.Context, _ *none) (api.HostList, error) { return s.Equipper.List(ctx) })
	route(s, operation("POST /v1/hosts", "addHost", "Add a host to the settings"),
		func(ctx context.Context, in *body[api.AddHost]) (api.Host, error) {
			return s.Equipper.Add(ctx, in.Body)
		})
	route(s, operation("PATCH /v1/hosts/{name}", "updateHost", "Change a host, or make it the default cloud"),
		func(ctx context.Context, in *hostBody[api.UpdateHost]) (api.Host, error) {
			return s.Equipper.Update(ctx, in.Name, in.Body)
		})
	route(s, operation("DELETE /v1/hosts/{name}", "removeHost", "Take back what a host was given, and remove it"),
		func(ctx context.Context, in *hostRemoval) (api.HostList, error) {
			if err := s.Equipper.Remove(ctx, in.Name, in.Force); err != nil {
				return api.HostList{}, err
			}
			return s.Equipper.List(ctx)
		})
	route(s, operation("POST /v1/hosts/{name}/check", "checkHost", "Set a host up if need be, and say what it lacks"),
		func(ctx context.Context, in *hostBody[api.CheckHost]) (api.HostCheck, error) {
			return s.Equipper.Check(ctx, in.Name, in.Body)
		})
	route(s, operation("POST /v1/hosts/{name}/harnesses/{harness}/install", "installOnHost", "Install a harness on an SSH host, and wait for that"),
		func(ctx context.Context, in *hostHarness) (api.Harness, error) {
			return s.Equipper.Install(ctx, in.Name, in.Harness)
		})
	route(s, operation("GET /v1/hosts/{name}/secrets", "listHostSecrets", "List the secrets that a host is sent, and others that it could be"),
		func(_ context.Context, in *HostRef) (api.HostSecrets, error) { return s.Equipper.ListSecrets(in.Name) })
	route(s, operation("POST /v1/hosts/{name}/secrets", "sendHostSecret", "Approve a secret for a host, and send it"),
		func(ctx context.Context, in *hostBody[api.SendHostSecret]) (api.HostSecrets, error) {
			return s.Equipper.SendSecret(ctx, in.Name, in.Body)
		})
	route(s, operation("DELETE /v1/hosts/{name}/secrets/{secret}", "withdrawHostSecret", "Have a host forget a secret"),
		func(ctx context.Context, in *hostSecret) (api.HostSecrets, error) {
			return s.Equipper.WithdrawSecret(ctx, in.Name, in.Secret)
		})
	route(s, operation("POST /v1/hosts/{name}/mcp-servers", "saveHostServer", "Set an MCP server for the agents on a host"),
		func(ctx context.Context, in *hostBody[api.SaveHostServer]) (api.Host, error) {
			return s.Equipper.SaveServer(ctx, in.Name, in.Body)
		})
	route(s, operation("DELETE /v1/hosts/{name}/mcp-servers/{server}", "removeHostServer", "Take an MCP server from the agents on a host"),
		func(ctx context.Context, in *hostServer) (api.Host, error) {
			return s.Equipper.RemoveServer(ctx, in.Name, in.Server)
		})
	s.hostTerminalRoutes()
	s.equipRoutes()
}

func (s *server) hostTerminalRoutes() {
	const path = "/v1/hosts/{name}/terminals"
	route(s, operation("POST "+path, "openHostTerminal", "Start a shell, or a harness's login, on an SSH host"),
		func(ctx context.Context, in *hostBody[api.OpenHostTerminal]) (api.Terminal, error) {
			return s.Equipper.OpenTerminal(ctx, in.Name, in.Body)
		})
	passOn := func(method string) func(context.Context, *hostTerminal) (api.Terminal, error) {
		return func(ctx context.Context, in *hostTerminal) (api.Terminal, error) {
			l, err := s.Equipper.Link(ctx, in.Name)
			if err != nil {
				return api.Terminal{}, err
			}
			return link.Call[api.Terminal](ctx, l, method, "/v1/terminals/"+url.PathEscape(in.Terminal), nil)
		}
	}
	route(s, operation("GET "+path+"/{terminal}", "getHostTerminal", "Read a terminal on a host"), passOn(http.MethodGet))
	route(s, operation("DELETE "+path+"/{terminal}", "closeHostTerminal", "Close a terminal on a host"), passOn(http.MethodDelete))

	op := operation("GET "+path+"/{terminal}/socket", "attachHostTerminal", "View a terminal on a host and type into it")
	op.Description, op.Responses = "A WebSocket like that of attachTerminal.", success("application/json", schemaOf[api.TerminalMessage](s))
	register(s, op, func(ctx context.Context, in *hostTerminal) (*huma.StreamResponse, error) {
		l, err := s.Equipper.Link(ctx, in.Name)
		return &huma.StreamResponse{Body: func(answer huma.Context) {
			r, w := humago.Unwrap(answer)
			relayHostSocket(l, in.Terminal).ServeHTTP(w, r)
		}}, err
	})
}

// relayHostSocket passes on only the handshake, since a browser's offer of subprotocols holds this daemon's token.
func relayHostSocket(l *link.Link, terminal string) http.Handler {
	return &httputil.ReverseProxy{
		Transport: l,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL = &url.URL{Path: "/v1/terminals/" + terminal + "/socket", RawPath: "/v1/terminals/" + url.PathEscape(terminal) + "/socket"}
			r.Out.Header = http.Header{"Sec-Websocket-Protocol": {api.TerminalProtocol}}
			for _, name := range []string{"Connection", "Upgrade", "Sec-WebSocket-Key", "Sec-WebSocket-Version"} {
				r.Out.Header.Set(name, r.In.Header.Get(name))
			}
		},
		ModifyResponse: func(response *http.Response) error {
			if response.StatusCode != http.StatusSwitchingProtocols && response.StatusCode < http.StatusBadRequest {
				return api.Errorf(api.CodeHostFailed, "The host did not open the terminal.")
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { writeError(w, err) },
	}
}

// equipRoutes are the other ends of what an Equipper asks of a host.
func (s *server) equipRoutes() {
	s.linkRoute("PUT "+equip.KitPath, link.Handle(func(r *http.Request, kit equip.Kit) (none, error) {
		return none{}, s.Equipper.Receive(context.WithoutCancel(r.Context()), kit)
	}))
	s.linkRoute("PUT "+equip.WorkspacePath, link.Handle(func(r *http.Request, placed equip.Placed) (api.Workspace, error) {
		return s.Equipper.Accept(context.WithoutCancel(r.Context()), placed.Workspace, placed.Roots)
	}))
	s.linkRoute("POST "+equip.SurveyPath, link.Handle(func(r *http.Request, need equip.Need) (equip.Survey, error) {
		return s.Equipper.Survey(r.Context(), need), nil
	}))
	s.linkRoute("POST "+equip.PreparePath, link.HandleStream(func(r *http.Request, progress io.Writer) error {
		return s.Equipper.Prepare(r.Context(), r.URL.Query().Get("harness"), progress)
	}))
	s.linkRoute("POST "+equip.TerminalPath, link.Handle(func(r *http.Request, request api.OpenHostTerminal) (api.Terminal, error) {
		return s.Equipper.OpenTerminalHere(r.Context(), request)
	}))
}
