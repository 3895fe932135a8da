package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/review"
)

type changesQuery struct {
	AgentRef
	Scope            api.Scope `query:"scope" enum:"all,turn,uncommitted" default:"all"`
	Turn             int       `query:"turn" minimum:"0" doc:"With the scope turn: which one. By default, the latest."`
	IgnoreWhitespace bool      `query:"ignoreWhitespace"`
}

type patchQuery struct {
	AgentRef
	Root             string   `query:"root" required:"true"`
	From             string   `query:"from" required:"true"`
	To               string   `query:"to" required:"true"`
	Paths            []string `query:"path,explode" doc:"Only these files. Name both sides of a rename."`
	Binary           bool     `query:"binary" doc:"Include binary files' content, as git apply needs."`
	FromParent       bool     `query:"fromParent" doc:"Start the patch's paths at the parent that the changes name, so that the patches of several repositories can be joined."`
	IgnoreWhitespace bool     `query:"ignoreWhitespace"`
	Decode           bool     `query:"decode" doc:"For showing, not applying: read lines that are not UTF-8 as Windows-1252."`
}

func (s *server) workRoutes() {
	route(s, operation("GET /v1/agents/{id}/changes", "listChanges", "List the files that an agent changed"), s.listChanges)
	stream(s, operation("GET /v1/agents/{id}/patch", "getPatch", "Read the patch of a range of changes"), "text/plain", s.openPatch)
	route(s, operation("POST /v1/agents/{id}/commit", "commit", "Commit an agent's changes"), s.commit)
	s.reviewRoutes()
	s.copyRoutes()
}

func (s *server) listChanges(ctx context.Context, in *changesQuery) (api.Changes, error) {
	agent, err := s.freshAgent(ctx, in.ID)
	if err != nil {
		return api.Changes{}, err
	}
	if in.Turn != 0 && in.Scope != api.ScopeTurn {
		return api.Changes{}, api.Errorf(api.CodeInvalid, "A turn's number goes only with the scope turn, not %s.", in.Scope)
	}
	var turn *api.Turn
	if in.Scope == api.ScopeTurn {
		turns, err := s.turnsOf(ctx, agent.ID)
		if err == nil {
			turn, err = review.PickTurn(turns, in.Turn)
		}
		if err != nil {
			return api.Changes{}, err
		}
	} else if err := s.requireOwnFiles(ctx, agent); err != nil {
		return api.Changes{}, err
	}
	listing, err := review.Changes(ctx, agent, review.Query{Scope: in.Scope, Turn: turn, IgnoreWhitespace: in.IgnoreWhitespace})
	// Nothing watches for edits made by hand between turns, so this is when they are noticed.
	if (err != nil || listing.SummaryIsStale) && !agent.Status.Busy() {
		s.refresh(ctx, agent.ID)
	}
	listing.Skipped = append(listing.Skipped, s.Copies.Skipped(ctx, agent)...)
	return listing.Changes, err
}

func (s *server) openPatch(ctx context.Context, in *patchQuery) (func(http.ResponseWriter) error, error) {
	agent, checkout, err := s.reviewedCheckout(ctx, in.ID, in.Root)
	if err != nil {
		return nil, err
	}
	opts := review.PatchOptions{From: in.From, To: in.To, Paths: in.Paths, Binary: in.Binary, IgnoreWhitespace: in.IgnoreWhitespace, Decode: in.Decode}
	if in.FromParent {
		opts.Parent = review.Parent(agent)
	}
	return func(w http.ResponseWriter) error { return review.Patch(ctx, checkout, opts, w) }, nil
}

func (s *server) commit(ctx context.Context, in *agentBody[api.Commit]) (api.CommitResult, error) {
	a, err := s.trustedAgent(ctx, in.ID)
	if err != nil {
		return api.CommitResult{}, err
	}
	strangers, err := agent.FromStranger(ctx, s.Store, a.ID)
	if err != nil {
		return api.CommitResult{}, err
	}
	request := in.Body
	request.SkipHooks = request.SkipHooks || strangers
	defer s.refresh(context.WithoutCancel(ctx), a.ID) // a hook that fails may still have changed files
	result, err := review.Commit(ctx, s.Store, s.Operations, a, request, func() error {
		return cmp.Or(integrate.RequirePlace(ctx, s.everyAgent, a, nil), s.requireOwnFiles(ctx, a))
	})
	if request.SkipHooks != in.Body.SkipHooks && len(result.Commits) > 0 {
		result.Commits[0].Warning = strings.TrimSpace(result.Commits[0].Warning + " " + agent.NoHooksForStranger)
	}
	if err == nil && result.Remaining == 0 {
		s.setSettled(ctx, a.ID, true)
	}
	return result, err
}

// requireOwnFiles refuses an agent whose changes were parked with the user's, when another was promoted into its checkout.
func (s *server) requireOwnFiles(ctx context.Context, agent api.Agent) error {
	tenant, err := s.Agents.Tenant(ctx, agent)
	if tenant == nil || err != nil {
		return err
	}
	promote, err := s.Operations.Get(ctx, tenant.Promotion.Operation)
	if err != nil || agent.CreatedAt.After(promote.CreatedAt) {
		return err
	}
	return api.Errorf(api.CodeRefused, "This agent's changes are parked with yours while %q is promoted. Demote that one, in the window or with `spinney demote %s`.", tenant.Title, tenant.ID)
}

// setSettled and refresh only tidy the sidebar after work that is done, so their failure is not the request's.
func (s *server) setSettled(ctx context.Context, id string, settled bool) {
	update := api.UpdateAgent{Settled: &settled}
	if settled {
		update.Unread = new(false)
	}
	if _, err := s.Agents.Update(context.WithoutCancel(ctx), id, update); err != nil {
		slog.Error("cannot mark an agent", "agent", id, "error", err)
	}
}

func (s *server) refresh(ctx context.Context, id string) {
	if _, err := s.Agents.Refresh(ctx, id); err != nil && ctx.Err() == nil {
		slog.Error("cannot refresh an agent's changes", "agent", id, "error", err)
	}
}
