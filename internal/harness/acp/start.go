package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"slices"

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
	method := can.openingMethod(spec.Resume)
	if err = s.openSession(ctx, method, spec, can); err == nil {
		return s, nil
	}
	s.abandon()
	if method == sdk.AgentMethodSessionNew || ctx.Err() != nil || api.HasCode(err, api.CodeHarnessLogin) {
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
	process, err := config.Tracker.Start(proc.Command{Args: config.Command, Dir: spec.Dirs[0], Env: config.Env})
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
	s.conn = sdk.NewConnection(s.answer, process.Stdin, s.wire.toSDK)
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

type capabilities sdk.AgentCapabilities

func (c capabilities) openingMethod(resume string) string {
	switch {
	case resume != "" && c.SessionCapabilities.Resume != nil:
		return sdk.AgentMethodSessionResume
	case resume != "" && c.LoadSession:
		return sdk.AgentMethodSessionLoad
	default:
		return sdk.AgentMethodSessionNew
	}
}

func (s *session) initialize(ctx context.Context) (capabilities, error) {
	var answer sdk.InitializeResponse
	err := s.call(ctx, s.limits.greeting, sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		ClientInfo:      &sdk.Implementation{Name: "spinney", Version: api.Version},
		ClientCapabilities: sdk.ClientCapabilities{
			// An extension that brings commands' plain output and exit codes.
			Meta:    sdk.Meta{"terminal_output_delta": []byte("true")},
			Session: &sdk.ClientSessionCapabilities{Notices: &sdk.NoticeCapabilities{}},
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
	return capabilities(answer.AgentCapabilities), nil
}

func (s *session) openSession(ctx context.Context, method string, spec harness.Spec, can capabilities) error {
	params := map[string]any{"cwd": spec.Dirs[0], "mcpServers": []any{}}
	if s.traits.Meta != nil {
		params["_meta"] = s.traits.Meta
	}
	others := slices.DeleteFunc(slices.Clone(spec.Dirs[1:]), s.missing)
	s.briefing = spec.Briefing
	if len(others) > 0 && can.SessionCapabilities.AdditionalDirectories != nil {
		params["additionalDirectories"] = others
	} else if len(others) > 0 {
		s.briefing = describeFolders(spec.Dirs[0], others) + s.briefing
		s.feed.notice(api.LevelInfo, s.Label+" takes only one folder, so it is told where this workspace's other roots are. Its own rules may keep it out of them.")
	}
	if s.resumed = method != sdk.AgentMethodSessionNew; s.resumed {
		s.id, params["sessionId"] = spec.Resume, spec.Resume
	}
	var answer struct {
		SessionID string
		offer
	}
	if err := s.call(ctx, s.limits.answer, method, params, &answer); err != nil {
		return err
	}
	if s.id = cmp.Or(s.id, answer.SessionID); s.id == "" {
		return api.Errorf(api.CodeHarnessFailed, "%s opened a session with no ID. Check that its command starts an ACP agent.", s.Label)
	}
	s.choices.take(answer.offer)
	s.cost.open(s.CostDir, s.id, s.resumed, s.traits.ResumedCost)
	return nil
}

// missing warns of a folder that is gone, which would keep some programs from opening a session.
func (s *session) missing(dir string) bool {
	_, err := os.Stat(dir)
	if err != nil {
		s.feed.notice(api.LevelWarning, fmt.Sprintf("The folder %s is missing, so %s works without it.", dir, s.Label))
	}
	return err != nil
}

func describeFolders(cwd string, others []string) string {
	text := fmt.Sprintf("This workspace has several folders. Besides your working folder, %q, you may read and edit:\n", cwd)
	for _, dir := range others {
		text += fmt.Sprintf("- %q\n", dir)
	}
	return text
}
