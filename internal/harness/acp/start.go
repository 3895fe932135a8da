package acp

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/proc"
)

// Start runs the program and opens a session. ctx bounds only the start.
// Nothing reaches the sink before the first prompt.
func Start(ctx context.Context, config Config, spec harness.Spec) (harness.Session, error) {
	config.limits = cmp.Or(config.limits, defaultLimits)
	s, err := launch(config, spec)
	if err != nil {
		return nil, err
	}
	can, err := s.initialize(ctx)
	if err != nil {
		s.abandon()
		return nil, err
	}
	method := can.openingMethod(spec)
	if err = s.openSession(ctx, method, spec, can); err == nil {
		return s, nil
	}
	s.abandon()
	if method == sdk.AgentMethodSessionNew || ctx.Err() != nil || api.HasCode(err, api.CodeHarnessLogin) || api.HasCode(err, api.CodeOutage) {
		return nil, err
	}
	// A new process, because the attempt may have crashed this one or left it half loaded.
	spec.Resume = ""
	return Start(ctx, config, spec)
}

func launch(config Config, spec harness.Spec) (*session, error) {
	if stat, err := os.Stat(spec.Dirs[0]); err != nil || !stat.IsDir() {
		return nil, api.Errorf(api.CodeNeedsRepair, "The folder %s is missing, so %s cannot start in it. Put it back, or start a new agent.", spec.Dirs[0], config.Label)
	}
	command, err := spec.Sandbox.Wrap(proc.Command{Args: config.Command, Dir: spec.Dirs[0], Env: config.Env}, config.State...)
	if err != nil {
		return nil, err
	}
	process, err := config.Tracker.Start(command)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return nil, api.Errorf(api.CodeHarnessMissing, "%s cannot start, because %s or its interpreter was not found. Install it, or correct its command in settings.", config.Label, config.Command[0])
	}
	if err != nil {
		return nil, api.Errorf(api.CodeHarnessFailed, "%s cannot start: %v. Check its command in settings.", config.Label, err)
	}
	s := &session{
		Config:  config,
		process: process,
		feed:    newFeed(config.Label, spec),
		open:    make(chan struct{}, maxOpenRequests),
		done:    make(chan struct{}),
	}
	s.wire = newWire(process, config.limits.line, s)
	s.conn = sdk.NewConnection(s.answer, s.wire, s.wire.toSDK)
	s.conn.SetLogger(slog.New(slog.DiscardHandler))
	go s.wire.pump()
	go s.watch()
	return s, nil
}

// abandon ends a program that has no conversation to save.
func (s *session) abandon() {
	s.process.Kill()
	s.Close()
}

func (s *session) initialize(ctx context.Context) (capabilities, error) {
	var answer sdk.InitializeResponse
	err := s.call(ctx, s.limits.greeting, sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		ClientInfo:      &sdk.Implementation{Name: "spinney", Version: api.Version},
		ClientCapabilities: sdk.ClientCapabilities{
			// An extension that brings commands' plain output and exit codes.
			Meta:        sdk.Meta{"terminal_output_delta": []byte("true")},
			Session:     &sdk.ClientSessionCapabilities{Notices: &sdk.NoticeCapabilities{}, Compaction: &sdk.CompactionCapabilities{}},
			Elicitation: &sdk.ElicitationCapabilities{Form: &sdk.ElicitationFormCapabilities{}},
		},
	}, &answer)
	if err != nil {
		return capabilities{}, err
	}
	if answer.ProtocolVersion != sdk.ProtocolVersionNumber {
		return capabilities{}, api.Errorf(api.CodeHarnessFailed, "%s speaks version %d of ACP, and Spinney speaks version 1. Use a release of it that does too.", s.Label, answer.ProtocolVersion)
	}
	if s.Traits != nil {
		s.traits = s.Traits(cmp.Or(answer.AgentInfo, &sdk.Implementation{}).Name)
	}
	s.usage.traits, s.feed.traits = s.traits, s.traits
	s.can = s.negotiated(answer)
	s.greeted.Store(true)
	return capabilities(answer.AgentCapabilities), nil
}

func (s *session) negotiated(greeting sdk.InitializeResponse) api.Capabilities {
	var steering struct{ Supported bool }
	decode(greeting.Meta["steering"], &steering)
	can, offered := s.traits.Can, greeting.AgentCapabilities
	can.Steer = steering.Supported || s.traits.Steering == SteerByPrompt || s.traits.Steering == SteerByDrain
	can.Resume = offered.LoadSession || offered.SessionCapabilities.Resume != nil
	can.Fork = offered.SessionCapabilities.Fork != nil
	can.Roots = can.Roots || offered.SessionCapabilities.AdditionalDirectories != nil
	can.Images, can.MCP = offered.PromptCapabilities.Image, true // every program must take servers on stdio
	return can
}
