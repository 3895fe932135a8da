package terminal

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

const errorLines = 20

func (s *session) Prompt(ctx context.Context, message harness.Message) (_ harness.Outcome, err error) {
	stirred := s.watch.beginTurn()
	defer s.watch.endTurn()
	defer s.config.Terminal.Save()
	select {
	case <-s.steering: // offered too late for the last turn
	default:
	}

	r := run{program: s.running(), name: s.interactive}
	switch {
	case r.program != nil && message.Text != "":
		err = r.program.Submit(message.Text)
	case r.program == nil && stirred && message.Text == "": // it has ended since
		return harness.Outcome{}, nil
	case r.program == nil:
		r, err = s.start(message.Text)
	}
	if err != nil {
		return harness.Outcome{}, err
	}
	return s.follow(ctx, r)
}

func (s *session) follow(ctx context.Context, r run) (harness.Outcome, error) {
	for {
		var quiet <-chan time.Time
		if !s.watch.isAwaiting() {
			quiet = time.After(s.watch.untilQuiet())
		}
		select {
		case <-ctx.Done():
			r.program.End("The agent was stopped.")
			s.record(r)
			return harness.Outcome{Cancelled: true}, nil
		case <-r.program.Done():
			return s.conclude(r)
		case message := <-s.steering:
			s.watch.typing()
			if err := r.program.Submit(message.Text); err != nil {
				s.spec.Sink.Update(harness.Declined{ID: message.ID})
			} else {
				s.watch.answered()
				s.spec.Sink.Update(harness.Steered{ID: message.ID})
			}
		case <-s.watch.woken:
		case <-quiet:
			if over, err := s.judgeSilence(&r); over || err != nil {
				return harness.Outcome{}, err
			}
		}
	}
}

// judgeSilence decides what it means that the program prints nothing, and reports whether the turn is over.
func (s *session) judgeSilence(r *run) (over bool, err error) {
	now, isQuiet := s.watch.silence()
	if !isQuiet {
		return false, nil
	}
	if now.pastes && s.interactive != r.name {
		s.interactive = r.name
		s.spec.Sink.Update(harness.Interactive{Program: r.name})
	}
	switch {
	case now.alert != "":
		s.watch.await(now.alert, now.since)
	case now.pastes && r.toType != "":
		err, r.toType = r.program.Submit(r.toType), ""
		s.watch.answered()
	case now.pastes:
		return true, nil
	case r.program.AwaitsInput():
		s.watch.await(cmp.Or(s.watch.lastLine(), "Waiting for input in its terminal"), now.since)
	default:
		s.watch.lookLater()
	}
	return false, err
}

// record puts a run that has ended into the conversation, where the log and search find it.
func (s *session) record(r run) (output string) {
	exit := r.program.Exit()
	tool := api.Tool{Kind: api.ToolExecute, Status: api.ToolDone, Title: r.name, Command: r.name, ExitCode: &exit.Code}
	if exit.Code != 0 {
		tool.Status = api.ToolFailed
	}
	if s.interactive == "" { // what an interactive one draws is not lines of text
		tool.Output = r.program.Text()
	}
	s.spec.Sink.Update(harness.ToolCall{ID: api.NewID(), Tool: tool})
	return tool.Output
}

func (s *session) conclude(r run) (outcome harness.Outcome, err error) {
	exit, lines := r.program.Exit(), strings.Split(strings.TrimSpace(s.record(r)), "\n")
	if r.toType != "" {
		outcome.Warning = "The program ended before the message could be typed into it."
	}
	if outcome.Cancelled = exit.Reason != "" || exit.Signal == "SIGINT"; outcome.Cancelled || exit.Code == 0 {
		return outcome, nil
	}
	how := fmt.Sprintf("exited with code %d", exit.Code)
	if exit.Signal != "" {
		how = "was ended by " + exit.Signal
	}
	failure := api.Errorf(api.CodeHarnessFailed, "The command %s. Its terminal shows what it printed.", how)
	failure.Output = api.Clip(strings.Join(lines[max(0, len(lines)-errorLines):], "\n"), api.MaxInlineBytes)
	return outcome, failure
}
