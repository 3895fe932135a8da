package agent

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/worktree"
)

const (
	// Each side question may be a process of several hundred megabytes.
	maxAsides     = 3
	asidePatience = 5 * time.Minute

	asideBriefing = "This is a side question from the user. You are a copy of the agent, and the original carries on with its work. " +
		"Answer from what you already know, and read files only if you must. Change nothing, and do not go on with the task.\n\n"
)

// Aside answers a question with a copy of the agent that can change nothing. The agent never learns of it.
func (m *Manager) Aside(ctx context.Context, id, question string) (api.SideAnswer, error) {
	if err := checkPrompt(question); err != nil {
		return api.SideAnswer{}, err
	}
	var theirs api.SideAnswer
	if _, remote, err := m.askThere(ctx, id, http.MethodPost, "/btw", api.SideQuestion{Question: question}, &theirs); remote {
		return theirs, err
	}
	a := &aside{m: m}
	_, err := m.call(context.WithoutCancel(ctx), id, func(r *runner) error {
		if err := errors.Join(r.mayRun(ctx), r.save()); err != nil {
			return err
		}
		if r.asides >= maxAsides {
			return api.Errorf(api.CodeBusy, "The agent is already answering %d side questions. Wait for one of them.", maxAsides)
		}
		r.asides++
		r.helpers.Add(1)
		a.r, a.agent, a.items = r, clone(r.agent), r.transcript.count
		return nil
	})
	if a.r == nil {
		return api.SideAnswer{}, err
	}
	defer a.r.helpers.Done()
	ctx, cancel := context.WithTimeoutCause(ctx, asidePatience, api.Errorf(api.CodeHarnessFailed, "The side question got no answer in %.0f minutes. Ask again, or ask for less.", asidePatience.Minutes()))
	defer cancel()
	defer context.AfterFunc(a.r.background, cancel)()

	err = a.ask(ctx, question)
	answer := a.result()
	return answer, errors.Join(err, a.r.call(func() error {
		a.r.asides--
		a.r.chargeAside(answer.Usage)
		return a.r.save()
	}))
}

// aside is one side question, and the sink of the session that answers it.
type aside struct {
	m     *Manager
	r     *runner
	agent api.Agent
	items int
	spec  harness.Spec

	unreadable pathFilter

	mu     sync.Mutex
	answer api.SideAnswer
	text   strings.Builder
	// broken is set when the next text is another message.
	broken bool
}

func (a *aside) ask(ctx context.Context, question string) error {
	session, err := a.open(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	text := asideBriefing + question
	if a.answer.Forked = session.Resumed(); !a.answer.Forked {
		record, err := store.Get(ctx, a.m.opts.Store, func(tx *store.Tx) (string, error) { return retell(tx, a.agent, a.items, "") })
		if err != nil {
			return err
		}
		text = escapeMentions(a.agent, record) + text
	}
	if err := session.Configure(ctx, harness.Choices{Model: a.agent.Model, Permissions: a.agent.Permissions}); err != nil {
		return err
	}
	outcome, err := session.Prompt(ctx, harness.Message{Text: text})
	if err != nil || ctx.Err() != nil {
		return errors.Join(err, context.Cause(ctx))
	}
	if a.result().Answer == "" {
		return api.Errorf(api.CodeHarnessFailed, "%s", strings.TrimSpace("The harness gave no answer to the side question. "+outcome.Warning))
	}
	return nil
}

func (a *aside) open(ctx context.Context) (harness.Session, error) {
	if _, err := worktree.OpenAll(ctx, a.agent.Checkouts); err != nil {
		return nil, err
	}
	memory, err := store.Get(ctx, a.m.opts.Store, func(tx *store.Tx) (db.SessionRow, error) { return tx.Session(ctx, a.agent.ID) })
	if err != nil {
		return nil, err
	}
	a.agent.Permissions = api.PermissionsReadOnly
	a.spec, _ = a.m.specFor(a.agent, memory, a)
	a.spec.Fork = true
	if err := a.m.equipAside(ctx, a.agent, &a.spec); err != nil {
		return nil, err
	}
	if _, _, err := a.m.confine(ctx, a.agent, &a.spec); err != nil {
		return nil, err
	}
	return a.m.opts.Harnesses.Start(ctx, a.agent.Harness, a.spec)
}

func (a *aside) result() api.SideAnswer {
	a.mu.Lock()
	defer a.mu.Unlock()
	answer := a.answer
	if answer.Answer = strings.TrimSpace(a.text.String()); answer.Usage.CostUSD == nil {
		answer.Usage.UnpricedTokens = answer.Usage.InputTokens + answer.Usage.OutputTokens
	}
	return answer
}

func (a *aside) Update(update harness.Update) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch update := update.(type) {
	case harness.Text:
		if update.Thought || a.text.Len() > api.MaxPromptBytes {
			return
		}
		if update.Fresh || a.broken {
			a.text.WriteString("\n\n")
		}
		a.text.WriteString(update.Text)
		a.broken = false
	case harness.ToolCall:
		a.broken = true
	case harness.Usage:
		a.answer.Usage = a.answer.Usage.Plus(api.Usage{CostUSD: update.CostUSD, InputTokens: update.InputTokens, OutputTokens: update.OutputTokens})
	}
}

func (a *aside) Ask(_ context.Context, question api.Question) api.Question {
	question.State = api.QuestionCancelled
	return question
}

func (a *aside) Proceed() bool { return true }
