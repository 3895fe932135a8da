package agent

import (
	"context"
	"log/slog"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	interminal "github.com/spinney-app/spinney/internal/harness/terminal"
	"github.com/spinney-app/spinney/internal/store"
)

// What the conversation shows for the turns of a terminal agent that have no prompt.
const (
	typedText     = "Typed in the terminal."
	carriedOnText = "It carried on by itself."
	restartText   = "Start it again."
)

const terminalCaveat = "This agent is a program in a terminal. Spinney cannot approve its actions, run hooks for it or limit its spending."

func (d *drive) startInTerminal(ctx context.Context, spec harness.Spec) (harness.Session, error) {
	screen, err := d.r.m.opts.Terminals.OfAgent(d.agent.ID)
	if err != nil {
		return nil, err
	}
	if d.agent.Sandbox == nil { // its first start
		d.r.post(func() { d.r.transcript.notice(api.LevelInfo, terminalCaveat) })
	}
	spec.Resume = d.agent.Program
	return d.r.m.opts.Harnesses.StartInTerminal(ctx, d.agent.Harness, spec, screen)
}

func (r *runner) recordInTerminal(update harness.Update) {
	switch update := update.(type) {
	case harness.Alive:
		r.surveySoon(slowSurveyDelay)
	case harness.Interactive:
		r.agent.Program = update.Program
	case harness.Awaiting:
		if r.turn != nil && r.turn.session != nil {
			r.turn.awaiting = api.OneLine(update.What, maxActivityRunes)
			r.showWaiting()
			r.offerSteering()
		}
	case harness.Stirred:
		r.followProgram(update)
	}
}

// followProgram gives a turn, and so checkpoints, to work that the program has begun without a prompt.
func (r *runner) followProgram(stirred harness.Stirred) {
	if t := r.turn; t != nil && !r.closing { // one that is just ending, or has yet to reach the program
		r.helpers.Go(func() {
			<-t.ended
			r.post(func() { r.followProgram(stirred) })
		})
		return
	}
	if r.session == nil || !stirred.Pending() || r.mayRun(r.background) != nil {
		return
	}
	p := prompt{shown: carriedOnText, isNew: true}
	if stirred.Typed {
		p.shown = typedText
	}
	if err := r.startTurn(p); err != nil {
		slog.Error("cannot begin a terminal agent's turn", "agent", r.id, "error", err)
	}
}

// repeatInTerminal is the prompt that does a request again, since a command cannot be asked to carry on.
func repeatInTerminal(request string) prompt {
	if slices.Contains([]string{continueText, typedText, carriedOnText, restartText}, request) {
		request = ""
	}
	return prompt{shown: continueText, sent: request, typed: request, isNew: true}
}

// StartAgain runs a terminal agent's last script again, or starts its interactive program with no prompt.
func (m *Manager) StartAgain(ctx context.Context, id string) (api.AgentState, error) {
	return m.call(ctx, id, func(r *runner) error {
		if r.turn != nil || !r.agent.Terminal {
			return api.Errorf(api.CodeRefused, "The agent is in a turn, or no longer runs in a terminal.")
		}
		if err := r.mayRun(ctx); err != nil {
			return err
		}
		if r.agent.Program != "" {
			return r.startTurn(prompt{shown: restartText, isNew: true})
		}
		last, err := store.Get(ctx, m.opts.Store, func(tx *store.Tx) (prompt, error) { return continuation(tx, r.agent, r.transcript.count) })
		if err != nil {
			return err
		}
		if last.sent == "" {
			return api.Errorf(api.CodeRefused, "The agent's turns were all rewound, so there is nothing to run again. Send it a prompt.")
		}
		return r.startTurn(newPrompt(last.sent, nil))
	})
}

func (m *Manager) runsCommandLines(harness string) bool {
	return harness == api.HarnessTerminal && m.opts.Harnesses.InTerminal(harness)
}

// CheckReadsMessages keeps a message that Spinney wrote, such as review comments with their quoted code, from being run by a shell.
func (m *Manager) CheckReadsMessages(agent api.Agent) error {
	if agent.Terminal && interminal.RunsMessages(m.lastGoodSettings().Harnesses[agent.Harness].Command, agent.Program) {
		return api.Errorf(api.CodeRefused, "This agent runs each message as a command, so this one was not sent. Switch it to a harness that reads messages, or make the change yourself.")
	}
	return nil
}
