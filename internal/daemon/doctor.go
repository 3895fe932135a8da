package daemon

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

func (d *daemon) diagnose(ctx context.Context) api.Diagnosis {
	harnesses := d.harnesses.List(ctx)
	findings := []api.Finding{d.checkHome(), d.checkSettings(harnesses), checkGit(ctx), d.harnesses.Node(ctx), checkHarnesses(harnesses), d.agents.SandboxFinding()}
	findings = append(findings, d.providers.Diagnose()...)
	findings = append(findings, d.notifier.Diagnose(ctx))
	findings = append(findings, d.equipper.Diagnose(ctx)...)
	broken := slices.ContainsFunc(findings, func(f api.Finding) bool { return f.Level == api.LevelError })
	return api.Diagnosis{OK: !broken, Findings: findings, Harnesses: harnesses}
}

func (d *daemon) checkHome() api.Finding {
	probe := d.path("doctor.tmp")
	defer func() { _ = os.Remove(probe) }()
	if err := os.WriteFile(probe, []byte("probe"), 0o600); err != nil {
		return api.Finding{Name: "Home", Level: api.LevelError, Detail: err.Error(), Fix: "Free some disk space, or check the folder's permissions."}
	}
	return api.Finding{Name: "Home", Level: api.LevelInfo, Detail: d.Home}
}

func (d *daemon) checkSettings(harnesses []api.Harness) api.Finding {
	current := d.settings.Public()
	finding := api.Finding{Name: "Settings", Level: api.LevelInfo, Detail: current.Path}
	if _, err := os.Stat(current.Path); err != nil {
		finding.Detail = fmt.Sprintf("The defaults; there is no %s", current.Path)
	}
	if current.Error != nil {
		finding.Level, finding.Detail = api.LevelError, current.Error.Message
	} else if !slices.ContainsFunc(harnesses, func(h api.Harness) bool { return h.Name == current.DefaultHarness }) {
		finding.Level, finding.Detail = api.LevelError, fmt.Sprintf("defaultHarness is %q, and no harness has that name.", current.DefaultHarness)
		finding.Fix = "Correct it in " + current.Path + "."
	}
	return finding
}

func checkGit(ctx context.Context) api.Finding {
	version, err := git.CheckVersion(ctx)
	if err != nil {
		return api.Finding{Name: "Git", Level: api.LevelError, Detail: err.Error()}
	}
	return api.Finding{Name: "Git", Level: api.LevelInfo, Detail: version}
}

func checkHarnesses(harnesses []api.Harness) api.Finding {
	ready := 0
	for _, harness := range harnesses {
		if harness.State == api.HarnessReady && !harness.Scripted {
			ready++
		}
	}
	if ready == 0 {
		return api.Finding{
			Name: "Harnesses", Level: api.LevelWarning, Detail: "None is ready yet.",
			Fix: "Set one up, or look around first with `spinney demo`.",
		}
	}
	return api.Finding{Name: "Harnesses", Level: api.LevelInfo, Detail: fmt.Sprintf("%d ready", ready)}
}
