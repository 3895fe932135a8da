package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/mirror"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// hostedForwarder returns the forwarder for a route that names no agent in its path, but may be about a workspace on a host.
func (s *server) hostedForwarder(pattern string) forwarder {
	switch pattern {
	case "POST /v1/agents":
		return s.forwardStart("")
	case "POST /v1/multitask":
		return s.forwardStart("agent")
	case "POST /v1/best-of":
		return s.forwardStart("task")
	case "POST /v1/definitions":
		return s.forwardStart("")
	case "GET /v1/definitions":
		return s.forwardDefinitions
	case "POST /v1/landings":
		return s.forwardLand
	case "GET /v1/landings":
		return s.listAllLandings
	case "GET /v1/landings/{id}", "POST /v1/landings/{id}/cancel", "POST /v1/landings/{id}/dismiss":
		return s.forwardLanding
	case "GET /v1/conflicts":
		return s.forecastEverywhere
	case "POST /v1/workspaces/{id}/trust":
		return nil
	}
	if strings.Contains(pattern, " /v1/workspaces/{id}/") {
		return func(w http.ResponseWriter, r *http.Request, op huma.Operation) (bool, error) {
			return s.forwardToWorkspace(w, r, op, r.PathValue("id"), nil)
		}
	}
	return nil
}

// hostOfWorkspace is empty for a workspace that is here, or is not known.
func (s *server) hostOfWorkspace(ctx context.Context, id string) string {
	place, _ := store.Get(ctx, s.Store, func(tx *store.Tx) (api.Workspace, error) { return tx.Workspace(id) }) // the handler finds the error again
	return place.Host
}

// forwardToWorkspace leaves a read to the host's own check of trust, since some need none.
func (s *server) forwardToWorkspace(w http.ResponseWriter, r *http.Request, op huma.Operation, id string, body []byte) (bool, error) {
	name := s.hostOfWorkspace(r.Context(), id)
	if name == "" {
		return false, nil
	}
	if r.Method != http.MethodGet {
		if _, err := workspace.Allowed(r.Context(), s.Store, id); err != nil {
			return false, err
		}
	}
	return true, s.relay(w, r, op, mirror.Request{Site: host.Site{Host: name}, Method: r.Method, Path: r.URL.RequestURI(), Body: body})
}

// peekBody decodes a request's body if it can, and leaves it for the handler.
func peekBody(r *http.Request, into any) ([]byte, error) {
	payload, err := readBody(r)
	r.Body = io.NopCloser(bytes.NewReader(payload))
	_ = json.Unmarshal(payload, into) // the handler says what is wrong with it
	return payload, err
}

// forwardStart is for a body that names a workspace, itself or in one of its fields.
func (s *server) forwardStart(field string) forwarder {
	return func(w http.ResponseWriter, r *http.Request, op huma.Operation) (bool, error) {
		var whole, start map[string]json.RawMessage
		if _, err := peekBody(r, &whole); err != nil {
			return false, err
		}
		if start = whole; field != "" {
			start = nil
			_ = json.Unmarshal(whole[field], &start)
		}
		var id, wanted string
		_, _ = json.Unmarshal(start["workspace"], &id), json.Unmarshal(start["host"], &wanted)
		name := s.hostOfWorkspace(r.Context(), id)
		if name == "" {
			return false, nil
		}
		if site, _ := s.Fleet.SiteFor(cmp.Or(wanted, name), ""); site.Host != name || len(start["subagentHosts"]) > len("null") {
			return false, api.Errorf(api.CodeInvalid, "The workspace's folders are on %s, so its agents can run only there. Leave the host out.", name)
		}
		if delete(start, "host"); field != "" {
			whole[field], _ = json.Marshal(start) // it was just read
		}
		body, err := json.Marshal(whole)
		if err != nil {
			return false, err
		}
		return s.forwardToWorkspace(w, r, op, id, body)
	}
}

func (s *server) forwardDefinitions(w http.ResponseWriter, r *http.Request, op huma.Operation) (bool, error) {
	query := r.URL.Query()
	state, err := s.Agents.Get(r.Context(), query.Get("agent"))
	if err != nil {
		return s.forwardToWorkspace(w, r, op, query.Get("workspace"), nil)
	}
	return s.forwardToWorkspace(w, r, op, state.Agent.Workspace, nil)
}

// hostedAgent returns an agent if its workspace is on a host.
func (s *server) hostedAgent(ctx context.Context, id string) *api.Agent {
	if state, err := s.Agents.Get(ctx, id); err == nil && agent.IsRemote(state.Agent) && s.hostOfWorkspace(ctx, state.Agent.Workspace) != "" {
		return &state.Agent
	}
	return nil
}

func (s *server) forwardLand(w http.ResponseWriter, r *http.Request, _ huma.Operation) (bool, error) {
	var land api.Land
	if _, err := peekBody(r, &land); err != nil {
		return false, err
	}
	var theirs []api.Agent
	for i, id := range land.Agents {
		if a := s.hostedAgent(r.Context(), id); a != nil && (theirs == nil || agent.SameSite(*a, theirs[0])) {
			theirs, land.Agents[i] = append(theirs, *a), a.ID
		}
	}
	if theirs == nil {
		return false, nil
	}
	if len(theirs) < len(land.Agents) {
		return false, api.Errorf(api.CodeInvalid, "%q lands in a repository on %s, and some of the others do not. Land those by themselves.", theirs[0].Title, theirs[0].Host)
	}
	request := mirror.About(theirs[0], r.Method, r.URL.Path)
	request.Body, _ = json.Marshal(land) // plain fields
	return true, s.relayLanding(w, r, request)
}

// relayLanding answers once the landings here are as new as the answer, since a client reads them next.
func (s *server) relayLanding(w http.ResponseWriter, r *http.Request, request mirror.Request) error {
	if err := s.requireReachable(r.Context(), *request.Agent, r.Method); err != nil {
		return err
	}
	answer, err := s.Mirror.Relay(relayed(r), request)
	if err == nil {
		err = s.Mirror.FetchLandings(r.Context(), request.Site)
	}
	if err == nil {
		writeAnswer(w, answer)
	}
	return err
}

func (s *server) forwardLanding(w http.ResponseWriter, r *http.Request, _ huma.Operation) (bool, error) {
	ctx, prefix := r.Context(), r.PathValue("id")
	if _, err := s.Landings.Get(ctx, prefix); !api.HasCode(err, api.CodeNotFound) {
		return false, nil
	}
	landings, err := store.Get(ctx, s.Store, (*store.Tx).SiteLandings)
	of := s.hostedAgent(ctx, prefix)
	i := slices.IndexFunc(landings, func(l api.Landing) bool { return strings.HasPrefix(l.ID, prefix) || (of != nil && l.Agent == of.ID) })
	if err != nil || i < 0 {
		return false, err
	}
	if of = s.hostedAgent(ctx, landings[i].Agent); of == nil || r.Method == http.MethodGet {
		return true, writeValue(w, landings[i])
	}
	return true, s.relayLanding(w, r, mirror.About(*of, r.Method, withID(r, landings[i].ID)))
}

func (s *server) listAllLandings(w http.ResponseWriter, r *http.Request, _ huma.Operation) (bool, error) {
	list, err := s.Landings.List(r.Context()) // first, so that its cursor is not ahead of the others
	if err != nil {
		return false, err
	}
	theirs, err := store.Get(r.Context(), s.Store, (*store.Tx).SiteLandings)
	if err != nil {
		return false, err
	}
	if slices.Reverse(theirs); len(theirs) > 0 {
		list.Landings = append(list.Landings, theirs...)
		slices.SortStableFunc(list.Landings, func(a, b api.Landing) int { return a.CreatedAt.Compare(b.CreatedAt) })
	}
	return true, writeValue(w, list)
}

// forecastEverywhere adds the conflicts that hosts forecast between the agents of their own workspaces.
func (s *server) forecastEverywhere(w http.ResponseWriter, r *http.Request, _ huma.Operation) (bool, error) {
	ctx := r.Context()
	agents, err := store.Get(ctx, s.Store, (*store.Tx).RemoteAgents)
	hostOf, hosts := map[string]string{}, []string{}
	for _, a := range agents {
		if !a.Archived && a.Discarded == nil && s.hostOfWorkspace(ctx, a.Workspace) != "" {
			hostOf[a.ID], hosts = a.Host, append(hosts, a.Host)
		}
	}
	if err != nil || len(hosts) == 0 {
		return false, err
	}
	all, err := s.Forecaster.Forecast(ctx)
	if err != nil {
		return false, err
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(hosts))) {
		var theirs api.Forecast
		l, err := s.Fleet.Reconnect(ctx, host.Site{Host: name})
		if err == nil {
			theirs, err = link.Call[api.Forecast](ctx, l, http.MethodGet, "/v1/conflicts", nil)
		}
		if err != nil {
			all.Warnings = append(all.Warnings, "The agents of the workspaces on "+name+" could not be tried. "+err.Error())
		}
		all.Conflicts = append(all.Conflicts, slices.DeleteFunc(theirs.Conflicts, func(c api.ForecastConflict) bool {
			return len(c.Agents) == 0 || slices.ContainsFunc(c.Agents, func(id string) bool { return hostOf[id] != name })
		})...)
	}
	return true, writeValue(w, all)
}

func writeValue(w http.ResponseWriter, value any) error {
	answer, err := json.Marshal(value)
	if err == nil {
		writeAnswer(w, answer)
	}
	return err
}
