package equip

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// Kit is all that a site is given. Each replaces the last, so an empty one takes everything back.
type Kit struct {
	// Settings holds no secret. It is JSON, so that a key which the sender does not know keeps its default.
	Settings json.RawMessage `json:"settings,omitempty"`
	// Private names, by harness and variable, the secret that is for that harness alone.
	Private map[string]map[string]string `json:"private,omitempty"`
	Servers map[string]json.RawMessage   `json:"servers,omitempty"`
	// Withheld has what each harness's agents are to be told of its variables that were not sent.
	Withheld map[string][]string `json:"withheld,omitempty"`
	// Definitions are the kinds of subagent that the user has for every workspace.
	Definitions api.DefinitionList `json:"definitions,omitzero"`
	// Rules are those for every workspace.
	Rules      []api.AddRule         `json:"rules,omitempty"`
	Workspaces []workspace.Entrusted `json:"workspaces,omitempty"`
	// Secrets are variables. One with no value could not be read just now, and stays as the site has it.
	Secrets map[string]string `json:"secrets,omitempty"`
	// Pod keeps the secrets' values off the disk, since the cluster gives them to each new daemon.
	Pod bool `json:"pod,omitempty"`
}

func (e *Equipper) kitFor(ctx context.Context, site host.Site) (kit Kit, err error) {
	current := e.current()
	target, known := current.Hosts[site.Host]
	if !known {
		return kit, api.Errorf(api.CodeInvalid, "There is no host %q any more.", site.Host)
	}
	approved := e.approvedFor(site.Host, current)
	kit = Kit{Private: approved.private, Servers: target.MCPServers, Withheld: map[string][]string{}, Secrets: approved.values, Pod: site.Pod != ""}
	home, _ := os.UserHomeDir() // a user without one has no files of their own
	kit.Definitions = repoconfig.DefinitionsToGive(e.opts.Home, home)
	for harness := range current.Harnesses {
		for _, variable := range e.Withheld(site.Host, harness) {
			kit.Withheld[harness] = append(kit.Withheld[harness], fmt.Sprintf(
				"%s, in the settings of %s, looks like a secret, so it was not sent to %s. If the harness needs it, run `spinney host secret send %[3]s %[1]s`.", variable, harness, site.Host))
		}
	}
	if kit.Settings, err = json.Marshal(e.withoutSecrets(current, target)); err != nil {
		return kit, err
	}
	var inUse []string
	err = e.opts.Store.Read(ctx, func(tx *store.Tx) error {
		rules, err := tx.RulesFor("")
		if err != nil {
			return err
		}
		for _, rule := range rules {
			kit.Rules = append(kit.Rules, api.AddRule{Pattern: rule.Pattern, Effect: rule.Effect})
		}
		inUse, err = workspacesAt(ctx, tx, site)
		return err
	})
	for _, id := range inUse {
		// One that has lost its trust, or its folder, leaves the site with what it had.
		if given, err := workspace.Export(ctx, e.opts.Store, id); err == nil {
			kit.Workspaces = append(kit.Workspaces, given)
		}
	}
	return kit, err
}

// withoutSecrets returns the settings that a host is given.
func (e *Equipper) withoutSecrets(current settings.Settings, target settings.Host) settings.Settings {
	given := current.ForHost()
	for _, h := range given.Harnesses {
		maps.DeleteFunc(h.Env, repoconfig.LooksSecret)
	}
	for _, key := range e.opts.Providers.StoredKeys() {
		// There, a stored key is a variable like any other.
		if whole, _ := current.Provider(key.Provider); whole.APIKeyEnv == "" || slices.Contains(target.Secrets, key.Variable) {
			if whole.APIKeyEnv = key.Variable; given.Providers == nil {
				given.Providers = map[string]settings.Provider{}
			}
			given.Providers[key.Provider] = whole
		}
	}
	return given
}

// workspacesAt goes by what this daemon knows, so that a site cannot ask for another workspace's approvals.
func workspacesAt(ctx context.Context, tx *store.Tx, site host.Site) (ids []string, err error) {
	residents, err := tx.HostResidents(ctx)
	if err != nil {
		return nil, err
	}
	for _, row := range residents {
		if row.OwnerHost == site.Host && row.Pod == site.Pod {
			ids = append(ids, row.WorkspaceID)
		}
	}
	workspaces, err := tx.Workspaces()
	for _, w := range workspaces {
		if w.Host == site.Host && !slices.Contains(ids, w.ID) {
			ids = append(ids, w.ID)
		}
	}
	return ids, err
}
