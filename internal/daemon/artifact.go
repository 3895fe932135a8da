package daemon

import (
	"github.com/spinney-app/spinney/internal/artifact"
)

func (d *daemon) newArtifacts() *artifact.Service {
	return artifact.New(artifact.Options{Store: d.store, Agents: d.agents, Pulls: d.pulls, Home: d.Home, DraftDir: d.path("drafts")})
}
