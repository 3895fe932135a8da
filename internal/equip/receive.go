package equip

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/settings"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/workspace"
)

// recordFile is under the home, where only the user can read it.
const recordFile = "given/kit.json"

// received is what this daemon was given. It is kept, so that agents carry on after a restart while the giver is away.
type received struct {
	opts Options

	mu          sync.Mutex
	record      record
	environment environment
}

type record struct {
	Kit Kit `json:"kit"`
	// Rules are those that may have been added for the giver, by workspace. Those for every workspace are under "".
	Rules  map[string][]api.AddRule `json:"rules"`
	Placed map[string]placement     `json:"placed"`
}

type placement struct {
	Roots []string `json:"roots"`
	// Digest stands for what was last accepted.
	Digest string `json:"digest"`
}

func newReceived(opts Options) *received {
	return &received{opts: opts, record: record{Rules: map[string][]api.AddRule{}, Placed: map[string]placement{}}}
}

func (r *received) path(name string) string {
	return filepath.Join(r.opts.Home, filepath.FromSlash(name))
}

func (r *received) recall() error {
	text, err := os.ReadFile(r.path(recordFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err = errors.Join(err, json.Unmarshal(text, &r.record)); err != nil {
		return err
	}
	return r.apply()
}

// Receive puts a kit in force, in place of the last.
func (e *Equipper) Receive(ctx context.Context, kit Kit) error {
	r := e.received
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, value := range kit.Secrets {
		if value == "" {
			kit.Secrets[name] = r.record.Kit.Secrets[name]
		}
	}
	rules, workspaces := kit.Rules, kit.Workspaces
	kit.Rules, kit.Workspaces = nil, nil // the database keeps those
	r.record.Kit = kit
	if err := errors.Join(r.apply(), r.followRules(ctx, "", rules)); err != nil {
		return err
	}
	for _, given := range workspaces {
		if err := r.follow(ctx, given); err != nil { // a folder that has gone is its own agents' trouble, and not the link's
			slog.Warn("cannot bring a workspace's approvals up to date", "workspace", given.ID, "error", err)
		}
	}
	// A link is also how a full disk is seen and mended, so it must not fail for one.
	if err := r.save(); err != nil {
		slog.Error("cannot keep what this host was given; it holds until the daemon stops", "error", err)
	}
	return nil
}

// apply puts the record's settings, secrets, definitions and MCP servers in force.
func (r *received) apply() error {
	kit, given := r.record.Kit, settings.Defaults()
	if len(kit.Settings) > 0 {
		if err := json.Unmarshal(kit.Settings, &given); err != nil {
			return err
		}
	}
	if err := r.environment.set(kit.Secrets, kit.Pod); err != nil {
		return err
	}
	for name, carriers := range kit.Private {
		h := given.Harnesses[name]
		for variable, carrier := range carriers {
			if h.Env == nil {
				h.Env = map[string]string{}
			}
			if value := os.Getenv(carrier); value != "" && given.Harnesses != nil {
				h.Env[variable], given.Harnesses[name] = value, h
			}
		}
	}
	if err := r.opts.Settings.Give(given); err != nil {
		return err
	}
	if err := r.writeIf(len(kit.Withheld) > 0, repoconfig.WithheldFile, kit.Withheld); err != nil { // only advice, so a full disk fails no link
		slog.Warn("cannot note which variables were withheld", "error", err)
	}
	if err := r.writeIf(len(kit.Definitions.Definitions) > 0, repoconfig.GivenDefinitionsFile, kit.Definitions); err != nil {
		slog.Warn("cannot keep the user's definitions of subagents", "error", err)
	}
	return r.writeIf(len(kit.Servers) > 0, repoconfig.GivenServersFile, map[string]any{"mcpServers": kit.Servers})
}

// writeIf removes a file that is not wanted.
func (r *received) writeIf(wanted bool, name string, value any) error {
	if wanted {
		return r.write(name, value)
	}
	if err := os.Remove(r.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Accept is the other end of Entrust.
func (e *Equipper) Accept(ctx context.Context, given workspace.Entrusted, roots []string) (api.Workspace, error) {
	r := e.received
	r.mu.Lock()
	defer r.mu.Unlock()
	accepted, err := r.accept(ctx, given, roots)
	if err == nil {
		err = r.save()
	}
	return accepted, err
}

func (r *received) accept(ctx context.Context, given workspace.Entrusted, roots []string) (api.Workspace, error) {
	text, _ := json.Marshal(Placed{Workspace: given, Roots: roots}) // plain fields
	now := placement{Roots: roots, Digest: fmt.Sprintf("%x", sha256.Sum256(text))}
	if r.record.Placed[given.ID].Digest == now.Digest {
		if known, err := workspace.Trusted(ctx, r.opts.Store, given.ID); err == nil {
			return known, nil
		}
	}
	accepted, err := workspace.Accept(ctx, r.opts.Store, given, roots)
	if err == nil {
		err = r.followRules(ctx, given.ID, given.Rules)
	}
	if err == nil {
		r.record.Placed[given.ID] = now
	}
	return accepted, err
}

// follow brings a workspace that this daemon has up to date.
func (r *received) follow(ctx context.Context, given workspace.Entrusted) error {
	if placed, known := r.record.Placed[given.ID]; known {
		_, err := r.accept(ctx, given, placed.Roots)
		return err
	}
	if _, err := store.Get(ctx, r.opts.Store, func(tx *store.Tx) (api.Workspace, error) { return tx.Workspace(given.ID) }); err != nil {
		return err
	}
	return r.followRules(ctx, given.ID, given.Rules)
}

// followRules adds the wanted rules of a workspace, and removes those that were given earlier. It leaves this host's own.
// Each change judges open requests again, so none may let through what neither the old rules nor the new would.
func (r *received) followRules(ctx context.Context, workspaceID string, wanted []api.AddRule) error {
	rules, err := store.Get(ctx, r.opts.Store, (*store.Tx).Rules)
	if err != nil {
		return err
	}
	have := map[api.AddRule]string{}
	for _, rule := range rules {
		have[api.AddRule{Workspace: rule.Workspace, Pattern: rule.Pattern, Effect: rule.Effect}] = rule.ID
	}
	missing := slices.DeleteFunc(slices.Clone(wanted), func(rule api.AddRule) bool { return have[rule] != "" })
	stale := slices.DeleteFunc(slices.Clone(r.record.Rules[workspaceID]), func(rule api.AddRule) bool { return have[rule] == "" || slices.Contains(wanted, rule) })
	if r.record.Rules[workspaceID] = slices.Concat(stale, wanted); len(missing) > 0 {
		if err := r.save(); err != nil { // first, so that a crash leaves no rule that nothing would ever remove
			return err
		}
	}
	for _, tighten := range []bool{true, false} {
		for _, rule := range missing {
			if (rule.Effect != api.EffectAllow) == tighten && err == nil {
				_, err = r.opts.Agents.AddRule(ctx, rule)
			}
		}
		for _, rule := range stale {
			if (rule.Effect == api.EffectAllow) == tighten && err == nil {
				_, err = r.opts.Agents.RemoveRule(ctx, have[rule])
			}
		}
	}
	if err == nil {
		r.record.Rules[workspaceID] = wanted
	}
	return err
}

func (r *received) save() error {
	kept := r.record
	if kept.Kit.Pod {
		kept.Kit.Secrets = maps.Clone(kept.Kit.Secrets)
		for name := range kept.Kit.Secrets {
			kept.Kit.Secrets[name] = ""
		}
	}
	return r.write(recordFile, kept)
}

// write replaces a file in one step, unless it holds that already.
func (r *received) write(name string, value any) error {
	path := r.path(name)
	text, err := json.Marshal(value)
	if before, _ := os.ReadFile(path); err != nil || bytes.Equal(before, text) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.Write(text)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
