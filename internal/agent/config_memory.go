package agent

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	// Hooks are the repository's that are in force, as the user was shown them, by hookFile.
	Hooks map[string][]string `json:"hooks,omitempty"`
	// SkipSetup is how it was started, which its subagents follow.
	SkipSetup bool `json:"skipSetup,omitempty"`
	// Stranger names the branch that it started from, if that is a stranger's. Vouched then holds fingerprints of what was approved for it.
	Stranger string   `json:"stranger,omitempty"`
	Vouched  []string `json:"vouched,omitempty"`
	// HeardItems is how many items its conversation had when it last came from another host.
	HeardItems int `json:"heardItems,omitempty"`

	stored string
}

func recallConfig(ctx context.Context, st *store.Store, agentID string) (configMemory, error) {
	return store.Get(ctx, st, func(tx *store.Tx) (configMemory, error) { return readConfigMemory(ctx, tx, agentID) })
}

func readConfigMemory(ctx context.Context, tx *store.Tx, agentID string) (memory configMemory, err error) {
	if memory.stored, err = tx.AgentConfig(ctx, agentID); err == nil {
		err = json.Unmarshal([]byte(memory.stored), &memory)
	}
	return memory, err
}

func (c *configMemory) save(ctx context.Context, st *store.Store, agentID string) error {
	doc, err := json.Marshal(c)
	if err != nil || string(doc) == c.stored {
		return err
	}
	return st.Write(ctx, func(tx *store.Tx) error { return c.saveIn(ctx, tx, agentID) })
}

func (c *configMemory) saveIn(ctx context.Context, tx *store.Tx, agentID string) error {
	doc, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return tx.PutAgentConfig(ctx, db.PutAgentConfigParams{AgentID: agentID, Doc: string(doc)})
}

func fingerprint(value any) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", value)))
}

func (c *configMemory) skipped(what any) bool { return slices.Contains(c.Skipped, fingerprint(what)) }

func (c *configMemory) skip(what any) { c.Skipped = append(c.Skipped, fingerprint(what)) }

// news notes the configuration that a turn starts with, and returns what the user has not yet been told of it.
func (c *configMemory) news(found repoconfig.Found, unapproved []repoconfig.Grant, selection repoconfig.Selection) (warnings, caveats []string) {
	said, hadHooks := c.Said, c.Hooks
	c.Said, c.Hooks, c.Limits = nil, map[string][]string{}, found.Limits()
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
		if file := hookFile(grant); file != "" && !slices.ContainsFunc(unapproved, func(g repoconfig.Grant) bool { return g.Digest == grant.Digest }) {
			c.Hooks[file] = grant.List.Commands
		}
	}
	for _, file := range slices.Sorted(maps.Keys(hadHooks)) {
		if gone := missingFrom(c.Hooks[file], hadHooks[file]); len(gone) > 0 {
			warnings = append(warnings, fmt.Sprintf("These hooks in %s are gone, so they no longer run. If you did not remove them, look at the agent's changes.\n%s",
				file, strings.Join(gone, "\n")))
		}
	}
	return warnings, caveats
}

// hookFile names the file of a grant of hooks as it is in the main checkout, and is empty for any other grant.
func hookFile(grant repoconfig.Grant) string {
	if grant.List.Purpose != api.PurposeHooks {
		return ""
	}
	return grant.From.Name + " of " + grant.From.Main
}

// replacesHooks reports whether a grant is new text for hooks that are in force. Skipping it would switch those off.
func (c *configMemory) replacesHooks(grant repoconfig.Grant) bool {
	return len(c.Hooks[hookFile(grant)]) > 0
}

// showRemovals adds to a grant's list the hooks that approving it would drop.
func (c *configMemory) showRemovals(grant repoconfig.Grant) repoconfig.Grant {
	for _, line := range missingFrom(grant.List.Commands, c.Hooks[hookFile(grant)]) {
		grant.List.Commands = append(slices.Clip(grant.List.Commands), "Drop this hook, which is no longer in the file: "+line)
	}
	return grant
}

func missingFrom(now, before []string) []string {
	return slices.DeleteFunc(slices.Clone(before), func(line string) bool { return slices.Contains(now, line) })
}
