package fleet

import (
	"context"
	"crypto/subtle"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host/ssh"
)

const (
	// A prompt that no client has listed by then has nobody to answer it.
	unseenPatience = 15 * time.Second
	promptPatience = 5 * time.Minute
	maxPromptBytes = 4 << 10
	maxPrompts     = 64
)

type prompt struct {
	api.HostPrompt
	attempt *attempt
	seen    bool
	answer  chan api.AnswerHostPrompt
}

// Ask shows a prompt, and returns what to tell ssh. Without an answer it ends the attempt, so that ssh tries no empty password.
func (f *Fleet) Ask(ctx context.Context, question ssh.Question) (string, error) {
	p, err := f.raise(question)
	if err != nil {
		return "", err
	}
	defer f.lower(p)
	decline := func(why string) (string, error) {
		failure := api.Errorf(api.CodeHostRefused, "ssh asked a question about %s, and %s. `spinney host check %[1]s` on a terminal asks it again, as does Test in Settings > Hosts.", p.Host, why)
		failure.Output = p.Text
		f.mu.Lock()
		p.attempt.declined, p.attempt.unattended = true, !p.seen
		p.attempt.cancel(failure)
		f.mu.Unlock()
		select { // ssh must be gone before it hears
		case <-p.attempt.done:
		case <-ctx.Done():
		}
		return "", failure
	}
	for unseen, tooLate := time.After(unseenPatience), time.After(promptPatience); ; {
		select {
		case answer := <-p.answer:
			if !answer.Accept {
				return decline("it was declined")
			} else if p.Kind == api.PromptConfirm {
				return "yes", nil
			}
			return answer.Secret, nil
		case <-unseen:
			f.mu.Lock()
			seen := p.seen
			f.mu.Unlock()
			if !seen && p.Kind != api.PromptNotice {
				return decline("no window or terminal was there to answer")
			}
		case <-tooLate:
			return decline("got no answer in time")
		case <-p.attempt.done:
			return "", errNotAsking
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

var errNotAsking = api.Errorf(api.CodeNotFound, "ssh is no longer asking that. It was answered elsewhere, or the attempt has ended.")

func (f *Fleet) raise(question ssh.Question) (*prompt, error) {
	if !slices.Contains([]string{api.PromptSecret, api.PromptConfirm, api.PromptNotice}, question.Kind) {
		return nil, api.Errorf(api.CodeInvalid, "There is no prompt of the kind %q.", question.Kind)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, e := range f.sites {
		if a := e.attempt; a != nil && subtle.ConstantTimeCompare([]byte(a.ticket), []byte(question.Ticket)) == 1 && len(f.prompts) < maxPrompts {
			text := strings.TrimSpace(api.Clip(strings.ReplaceAll(question.Text, "\r", ""), maxPromptBytes))
			p := &prompt{
				HostPrompt: api.HostPrompt{ID: api.NewID(), Host: a.host, Kind: question.Kind, Text: text},
				attempt:    a, answer: make(chan api.AnswerHostPrompt, 1),
			}
			f.prompts = append(f.prompts, p)
			signal(f.news)
			return p, nil
		}
	}
	return nil, errNotAsking
}

func (f *Fleet) lower(p *prompt) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.remove(p)
}

// remove needs the lock.
func (f *Fleet) remove(p *prompt) {
	if i := slices.Index(f.prompts, p); i >= 0 {
		f.prompts, p.attempt.asked = slices.Delete(f.prompts, i, i+1), true
		signal(f.news)
	}
}

// asked reports whether an attempt has had a prompt open since this was last called.
func (f *Fleet) asked(a *attempt) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	asked := a.asked || slices.ContainsFunc(f.prompts, func(p *prompt) bool { return p.attempt == a })
	a.asked = false
	return asked
}

// Prompts returns what ssh is asking, oldest first, for showing to the user.
func (f *Fleet) Prompts() []api.HostPrompt {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, e := range f.sites {
		if e.unattended {
			e.heldUntil, e.unattended = time.Time{}, false
		}
	}
	listed := []api.HostPrompt{}
	for _, p := range f.prompts {
		listed, p.seen = append(listed, p.HostPrompt), true
	}
	return listed
}

// Answer passes the first answer to a prompt on.
func (f *Fleet) Answer(id string, answer api.AnswerHostPrompt) error {
	if strings.ContainsAny(answer.Secret, "\r\n\x00") || len(answer.Secret) > 1000 {
		return api.Errorf(api.CodeInvalid, "ssh takes an answer of one line, of up to 1,000 bytes.")
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	i := slices.IndexFunc(f.prompts, func(p *prompt) bool { return p.ID == id })
	if i < 0 {
		return errNotAsking
	}
	f.prompts[i].answer <- answer
	f.remove(f.prompts[i])
	return nil
}
