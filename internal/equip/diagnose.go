package equip

import (
	"context"
	"fmt"
	"os/exec"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

// Diagnose says what is known of the hosts. It contacts none.
func (e *Equipper) Diagnose(ctx context.Context) (findings []api.Finding) {
	list, _ := e.hosts(ctx) // without the database, only the counts are missing
	for _, h := range list.Hosts {
		finding := api.Finding{Name: "Host " + h.Name, Level: api.LevelInfo, Detail: fmt.Sprintf("%s, with %s", h.Link, lexical.Count(h.Agents, "agent"))}
		program := map[api.HostKind]string{api.HostSSH: "ssh", api.HostKubernetes: "kubectl"}[h.Kind]
		if _, err := exec.LookPath(program); err != nil {
			finding.Level, finding.Detail, finding.Fix = api.LevelWarning, program+", which reaches it, was not found.", "Install "+program+", and restart the daemon."
		} else if h.Error != nil {
			finding.Level, finding.Detail, finding.Fix = api.LevelWarning, h.Error.Message, "Test it with `spinney host check "+h.Name+"`."
		}
		findings = append(findings, finding)
	}
	return findings
}
