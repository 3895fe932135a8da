package scriptedagent

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/coder/acp-go-sdk"
	"golang.org/x/sync/errgroup"
)

// turn is one prompt being played.
type turn struct {
	*agent
	ctx     context.Context
	earlier []string
	// briefing is all of the prompt but its steps.
	briefing string
	beside   errgroup.Group
	deaf     atomic.Bool
	images   []string
	spent    spent
}

// stopReason is the error with which a step ends its turn early.
type stopReason string

func (r stopReason) Error() string { return string(r) }

func (a *agent) prompt(ctx context.Context, req request) (any, *acp.RequestError) {
	text, extra, images := req.parts()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	t := &turn{agent: a, ctx: ctx, briefing: extra, images: images}
	var due string
	err := a.remember(func(m *memory) {
		t.earlier = slices.Clone(m.Prompts)
		m.Prompts = append(m.Prompts, text)
		if len(m.Later) > 0 {
			due, m.Later = m.Later[0], m.Later[1:]
		}
		a.steerable, a.steering = true, nil
		a.cancel = func() {
			if !t.deaf.Load() {
				cancel()
			}
		}
	})
	if err == nil {
		err = errors.Join(t.play(due, text), t.beside.Wait())
	}
	return t.answer(err)
}

func (t *turn) answer(err error) (any, *acp.RequestError) {
	answer := object{"stopReason": "end_turn", "_meta": object{"padding": strings.Repeat("x", t.padding)}}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.steerable = false
	if t.spent.reported {
		answer["usage"] = object{"inputTokens": t.spent.input, "outputTokens": t.spent.output, "totalTokens": t.spent.input + t.spent.output}
	}
	if t.ctx.Err() != nil {
		answer["stopReason"] = "cancelled"
	} else if reason, ok := errors.AsType[stopReason](err); ok {
		answer["stopReason"] = reason
	} else if refusal, ok := errors.AsType[*acp.RequestError](err); ok {
		return nil, refusal
	} else if err != nil {
		return nil, acp.NewRequestError(-32603, err.Error(), nil)
	}
	return answer, nil
}

func (t *turn) play(due, prompt string) error {
	first, _ := t.parseAll(due)
	if message, asked := commitMessage(prompt); asked {
		return t.say(message)
	}
	script, ok := t.parseAll(prompt)
	if !ok {
		if err := t.say("You said: " + prompt); err != nil {
			return err
		}
		last := max(strings.LastIndex(prompt, "\n\n"), 0)
		script, _ = t.parseAll(prompt[last:])
		t.briefing = prompt[:last] + t.briefing
	}
	if err := t.perform(append(first, script...)); err != nil {
		return err
	}
	return t.takeSteering(true)
}

func (t *turn) perform(script []func() error) error {
	for _, step := range script {
		if err := t.ctx.Err(); err != nil {
			return err
		}
		if err := step(); err != nil {
			return err
		}
		if err := t.takeSteering(false); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) parseAll(text string) (script []func() error, ok bool) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		step := t.parse(line)
		if step == nil {
			return nil, false
		}
		script = append(script, step)
	}
	return script, true
}

// parse returns nil for a line that is not a step.
func (t *turn) parse(line string) func() error {
	name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	if wrap, ok := t.wrappingSteps()[name]; ok {
		step := t.parse(rest)
		if step == nil {
			return nil
		}
		return func() error { return wrap(rest, step) }
	}
	if step, ok := t.plainSteps()[name]; ok && rest == "" {
		return step
	}
	if step, ok := t.textSteps()[name]; ok {
		return func() error { return step(unquote(rest)) }
	}
	if step, ok := t.pairSteps()[name]; ok {
		first, second := cutArgument(rest)
		return func() error { return step(first, unquote(second)) }
	}
	if step, ok := t.numberSteps()[name]; ok {
		if number, err := strconv.ParseFloat(rest, 64); err == nil {
			return func() error { return step(number) }
		}
	}
	return nil
}

func cutArgument(text string) (first, rest string) {
	if quoted, err := strconv.QuotedPrefix(text); err == nil {
		return unquote(quoted), strings.TrimSpace(text[len(quoted):])
	}
	first, rest, _ = strings.Cut(text, " ")
	return first, rest
}

func unquote(text string) string {
	if plain, err := strconv.Unquote(text); err == nil && text[0] == '"' {
		return plain
	}
	return text
}

func (t *turn) say(text string) error {
	t.chunk("agent_message_chunk", rand.Text(), text)
	return nil
}

func (t *turn) chunk(kind, message, text string) {
	t.send(object{"sessionUpdate": kind, "messageId": message, "content": object{"type": "text", "text": text}})
}

func (t *turn) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(t.cwd, path)
}
