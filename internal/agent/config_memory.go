package agent

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// configMemory is what is kept about one agent's configuration from turn to turn. It is stored as JSON.
type configMemory struct {
	// Skipped and Said hold fingerprints: of what the user chose to go without, and of the problems that the conversation has.
	Skipped []string           `json:"skipped,omitempty"`
	Said    []string           `json:"said,omitempty"`
	Limits  []repoconfig.Limit `json:"limits,omitempty"`
	// HookFiles are the repository's files that had hooks, as they are named in the main checkout.
	HookFiles []string `json:"hookFiles,omitempty"`

	stored string
}

func recallConfig(ctx context.Context, st *store.Store, agentID string) (memory configMemory, err error) {
	if memory.stored, err = store.Get(ctx, st, func(tx *store.Tx) (string, error) { return tx.AgentConfig(ctx, agentID) }); err == nil {
		err = json.Unmarshal([]byte(memory.stored), &memory)
	}
	return memory, err
}

func (c *configMemory) save(ctx context.Context, st *store.Store, agentID string) error {
	doc, err := json.Marshal(c)
	if err != nil || string(doc) == c.stored {
		return err
	}
	return st.Write(ctx, func(tx *store.Tx) error {
		return tx.PutAgentConfig(ctx, db.PutAgentConfigParams{AgentID: agentID, Doc: string(doc)})
	})
}

func fingerprint(value any) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", value)))
}

func (c *configMemory) skipped(what any) bool { return slices.Contains(c.Skipped, fingerprint(what)) }

func (c *configMemory) skip(what any) { c.Skipped = append(c.Skipped, fingerprint(what)) }

// news notes the configuration that a turn starts with, and returns what the user has not yet been told of it.
func (c *configMemory) news(found repoconfig.Found, selection repoconfig.Selection) (warnings, caveats []string) {
	said, hadHooks := c.Said, c.HookFiles
	c.Said, c.HookFiles, c.Limits = nil, nil, found.Limits()
	fresh := func(texts []string) (unsaid []string) {
		for _, text := range texts {
			if mark := fingerprint(text); !slices.Contains(c.Said, mark) {
				if c.Said = append(c.Said, mark); !slices.Contains(said, mark) {
					unsaid = append(unsaid, text)
				}
			}
		}
		return unsaid
	}
	warnings, caveats = fresh(found.Warnings), fresh(selection.Caveats)
	for _, grant := range found.Grants(repoconfig.Builtin) {
		if grant.List.Purpose == api.PurposeHooks {
			c.HookFiles = append(c.HookFiles, grant.From.Name+" of "+grant.From.Main)
		}
	}
	for _, file := range hadHooks {
		if !slices.Contains(c.HookFiles, file) {
			warnings = append(warnings, fmt.Sprintf("The hooks in %s are gone, so they no longer run. If you did not remove them, look at the agent's changes.", file))
		}
	}
	return warnings, caveats
}
