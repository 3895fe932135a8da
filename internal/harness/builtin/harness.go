// Package builtin is Spinney's own harness: a loop, inside the daemon, between a model and a few tools.
// However a turn ends, it leaves a conversation that the provider accepts, and an idle session holds none of it in memory.
package builtin

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/builtin/history"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/proc"
)

// Options is what the harness needs from the daemon.
type Options struct {
	// Dir holds a file for each conversation. The folder above it is Spinney's home, which file tools keep out of.
	Dir     string
	Models  model.Source
	Tracker *proc.Tracker
	// FirstRetry is the wait after a request's first failure, which then doubles. By default it is a second.
	FirstRetry time.Duration
}

// Harness starts sessions.
type Harness struct {
	opts Options
	// listed is the providers' latest answer, since a session must name its models without asking.
	listed atomic.Pointer[[]api.Model]
}

// New makes no request and touches no file.
func New(opts Options) *Harness {
	opts.FirstRetry = cmp.Or(opts.FirstRetry, time.Second)
	return &Harness{opts: opts}
}

func modes() []api.Mode {
	return []api.Mode{
		{ID: api.ModeAgent, Name: "Agent", Description: "Edits files and runs commands."},
		{ID: api.ModePlan, Name: "Plan", Description: "Proposes a plan, and carries it out once you accept."},
		{ID: api.ModeAsk, Name: "Ask", Description: "Answers questions and changes nothing."},
	}
}

func capabilities() api.Capabilities {
	return api.Capabilities{
		Steer: true, Resume: true, ResumeElsewhere: true, Fork: true, Roots: true, MCP: true, Images: true, Cost: true, Tokens: true, Context: true,
	}
}

// Describe says whether any provider is ready.
func (h *Harness) Describe(context.Context) api.Harness {
	described := api.Harness{Name: api.HarnessBuiltin, Label: "Built-in", Builtin: true, Capabilities: new(capabilities())}
	var labels, accounts []string
	for _, provider := range h.opts.Models.Providers() {
		if label := cmp.Or(provider.Label, provider.Name); provider.Ready {
			if labels = append(labels, label); provider.KeyHint != "" {
				label += " key …" + provider.KeyHint
			}
			accounts = append(accounts, label)
		}
	}
	if len(labels) == 0 {
		described.State, described.Detail, described.Fix = api.HarnessNeedsLogin, "No provider is set up.", "Paste an API key, or use a local model."
		return described
	}
	described.State, described.Detail, described.Account = api.HarnessReady, "Uses "+strings.Join(labels, ", ")+".", strings.Join(accounts, ", ")
	return described
}

// Models asks the providers for their lists.
func (h *Harness) Models(ctx context.Context) (api.ModelList, error) {
	list, err := h.opts.Models.Models(ctx)
	if err != nil {
		return api.ModelList{}, err
	}
	h.listed.Store(new(list.Models))
	list.Modes = modes()
	return list, nil
}

// Start opens a session. It needs no provider until Configure.
func (h *Harness) Start(_ context.Context, spec harness.Spec) (harness.Session, error) {
	if len(spec.Dirs) == 0 {
		return nil, api.Errorf(api.CodeInvalid, "The built-in harness needs a folder to work in.")
	}
	s := newSession(h, spec)
	if spec.Resume != "" {
		log, err := history.Open(h.opts.Dir, spec.Resume)
		if err == nil && spec.Fork {
			s.fork, err = log.Load()
		} else if err == nil {
			s.id, s.log = spec.Resume, log
		}
		if s.resumed = err == nil; err != nil && !errors.Is(err, os.ErrNotExist) {
			s.notice(api.LevelWarning, "The built-in harness could not read its record of this conversation: %v.", err)
		}
	}
	if spec.Fork && s.fork == nil {
		s.fork = &history.Conversation{}
	}
	return s, nil
}
