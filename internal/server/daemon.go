package server

import (
	"context"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

func (s *server) daemonRoutes() {
	route(s, operation("GET /v1/daemon", "getDaemon", "Describe the daemon"), s.describeDaemon)
	route(s, operation("POST /v1/daemon/stop", "stopDaemon", "Interrupt every turn and exit"), s.stopDaemon)
	route(s, operation("GET /v1/settings", "getSettings", "Read the settings in force"),
		func(context.Context, *none) (api.Settings, error) { return s.Settings.Public(), nil })
	route(s, operation("GET /v1/doctor", "doctor", "Check what Spinney depends on"),
		func(ctx context.Context, _ *none) (api.Diagnosis, error) { return s.Diagnose(ctx), nil })
	route(s, operation("POST /v1/demo", "startDemo", "Start the demo, or return the one under way"),
		func(ctx context.Context, _ *none) (api.Demo, error) { return s.Demo(ctx) })
	route(s, operation("POST /v1/demo/parallel", "startParallelDemo", "Start the demo of parallel work, or return the one under way"),
		func(ctx context.Context, _ *none) (api.Demo, error) { return s.ParallelDemo(ctx) })
	route(s, operation("POST /v1/login-links", "createLoginLink", "Make a link that signs one browser in"), s.createLoginLink)

	login := operation("POST "+loginPath, "login", "Trade a login link's code for a token")
	login.Security, login.MaxBodyBytes = []map[string][]string{{}}, 1<<10
	route(s, login, s.login)
}

func (s *server) describeDaemon(ctx context.Context, _ *none) (api.Daemon, error) {
	working, err := store.Get(ctx, s.Store, (*store.Tx).AgentsInTurn)
	daemon := s.Daemon
	daemon.Working = len(slices.DeleteFunc(working, func(a api.Agent) bool { return a.Host != api.HostLocal })) // a restart interrupts no other
	return daemon, err
}

func (s *server) stopDaemon(ctx context.Context, _ *none) (api.Daemon, error) {
	if err := requireOwner(ctx); err != nil {
		return api.Daemon{}, err
	}
	defer s.Stop()
	return s.describeDaemon(ctx, nil)
}

func (s *server) createLoginLink(ctx context.Context, in *struct {
	Agent string `query:"agent" doc:"An agent to show first."`
},
) (api.LoginLink, error) {
	if err := requireOwner(ctx); err != nil {
		return api.LoginLink{}, err
	}
	show := ""
	if in.Agent != "" {
		state, err := s.Agents.Get(ctx, in.Agent)
		if err != nil {
			return api.LoginLink{}, err
		}
		show = "&agent=" + state.Agent.ID
	}
	code, expires := s.logins.issue(time.Now().UTC())
	return api.LoginLink{URL: s.Daemon.URL + "/#login=" + code + show, ExpiresAt: expires}, nil
}
