package builtin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/builtin/history"
	"github.com/spinney-app/spinney/internal/harness/builtin/scrub"
	"github.com/spinney-app/spinney/internal/harness/builtin/shell"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/rooted"
)

// maxContinuations is how often in a row a reply that was cut at the length limit is asked to go on.
const maxContinuations = 2

// errHeld is the sink's refusal of another request.
var errHeld = errors.New("the turn may not go on")

// turn is one Prompt. Only reads run beside its goroutine, and they change nothing here.
type turn struct {
	s     *session
	sink  harness.Sink
	roots rooted.Roots
	keys  scrub.Keys
	shell shell.Shell

	// client is the chosen model, or the fallback once that has taken over.
	client     model.Client
	onFallback bool
	mode       string
	readOnly   bool
	preamble   preamble

	recording    sync.Mutex
	conversation *history.Conversation
	// asked is the user's words in this turn, which a summary must not paraphrase.
	asked []string
	// unfinished is what the user saw of a reply that was then stopped.
	unfinished strings.Builder
	repeats    repeats
}

func (s *session) newTurn() (*turn, error) {
	variables, values := s.h.opts.Models.Secrets()
	t := &turn{s: s, sink: s.spec.Sink, keys: scrub.New(values), conversation: s.fork}
	t.shell = shell.Shell{Tracker: s.h.opts.Tracker, Sandbox: s.spec.Sandbox, Dir: s.spec.Dirs[0], Env: s.environment(variables, t.keys), Keys: t.keys}
	s.mu.Lock()
	s.keys, t.client, t.mode, t.readOnly = t.keys, s.client, s.choices.Mode, s.choices.Permissions == api.PermissionsReadOnly
	s.mu.Unlock()
	if t.client == nil {
		return nil, api.Errorf(api.CodeInternal, "The built-in harness was prompted before it had a model.")
	}
	var err error
	dirs := s.spec.Dirs
	if info, err := os.Lstat(s.spec.Artifacts); err == nil && info.IsDir() {
		dirs = append(slices.Clip(dirs), s.spec.Artifacts)
	}
	if t.roots, err = rooted.NewRoots(dirs...); err != nil {
		return nil, api.Errorf(api.CodeHarnessFailed, "The built-in harness cannot open the agent's folder: %v.", err)
	}
	t.roots.Seal(filepath.Dir(s.h.opts.Dir)) // no sandbox would, as file tools run in the daemon
	if s.fork == nil {
		if t.conversation, err = s.log.Load(); err != nil {
			return nil, api.Errorf(api.CodeHarnessFailed, "The built-in harness cannot read its record of this conversation: %v.", err)
		}
	}
	return t, nil
}

func (t *turn) run(ctx context.Context, message harness.Message) (harness.Outcome, error) {
	if t.s.fork == nil {
		defer func() { _ = t.s.log.Sync() }() // a tail that is lost leaves a sound conversation
	}
	warning, err := t.converse(ctx, message)
	switch {
	case ctx.Err() != nil:
		t.s.jobs.stopAll()
		text := "The turn was stopped here, and any commands with it."
		if t.unfinished.Len() > 0 {
			text += " Your reply had got as far as this:\n" + clipMiddle(t.unfinished.String(), t.outputLimit())
		}
		_ = t.tell(text)
		return harness.Outcome{Cancelled: true}, nil
	case errors.Is(err, errHeld):
		return harness.Outcome{Cancelled: true}, nil
	case err != nil:
		return harness.Outcome{}, t.explain(err)
	}
	return harness.Outcome{Warning: warning}, nil
}

// converse returns why the turn ended early, if it did.
func (t *turn) converse(ctx context.Context, message harness.Message) (warning string, err error) {
	if focus, rest, ok := compactCommand(message); ok {
		return "", t.compactByHand(ctx, focus, rest)
	}
	if err := errors.Join(t.brief(), t.hear(message)); err != nil {
		return "", err
	}
	t.equip(ctx)
	for cuts, silent := 0, true; ; {
		reply, err := t.nextReply(ctx)
		if err != nil {
			return "", err
		}
		calls := slices.DeleteFunc(slices.Clone(reply.Message.Blocks), func(b model.Block) bool { return b.Kind != model.ToolCall })
		silent = silent && len(reply.Message.Blocks) == 0
		if cuts++; reply.Stop != model.StopLength {
			cuts = 0
		}
		if warning, err = t.runCalls(ctx, calls, reply); err != nil || warning != "" {
			return warning, err
		}
		switch {
		case reply.Stop == model.StopRefusal:
			return "The model declined to go on. Reword the request, or choose another model.", nil
		case cuts > maxContinuations:
			return "The model's replies keep reaching its length limit. Ask for less at a time.", nil
		case cuts > 0 && len(calls) == 0:
			if err := t.tell("Your reply was cut off at the length limit. Go on from where it stopped, and think and write more briefly."); err != nil {
				return "", err
			}
		}
		ending := len(calls) == 0 && cuts == 0
		steered, err := t.steer(ctx, ending)
		switch {
		case err != nil:
			return "", err
		case ending && !steered && silent:
			return "The model's reply was empty. Send the message again, or choose another model.", nil
		case ending && !steered:
			return "", nil
		}
		if err := t.brief(); err != nil {
			return "", err
		}
	}
}

func (t *turn) steer(ctx context.Context, ending bool) (steered bool, err error) {
	if ctx.Err() != nil {
		return false, ctx.Err() // what is on offer stays the user's to send
	}
	for _, message := range t.s.takeSteering(ending) {
		if err := t.hear(message); err != nil {
			return false, err
		}
		t.s.update(harness.Steered{ID: message.ID})
		steered, t.repeats = true, repeats{}
	}
	return steered, nil
}

// hear adds the user's message to the conversation.
func (t *turn) hear(message harness.Message) error {
	var blocks []model.Block
	for i, image := range message.Images {
		fitted, err := model.FitImage(image.Data)
		if err != nil {
			t.s.notice(api.LevelWarning, "Image %d was left out, because %v.", i+1, err)
			blocks = append(blocks, note(fmt.Sprintf("The user's image %d could not be sent.", i+1)))
			continue
		}
		blocks = append(blocks, model.Block{Kind: model.Picture, Images: []model.Image{fitted}})
	}
	info := t.client.Info()
	if info.NoTools && len(t.asked) == 0 {
		t.s.notice(api.LevelWarning, "%s cannot call tools, so it can neither read nor change files. Choose a model that can.", info.Name)
	}
	if len(message.Images) > 0 && !info.Images {
		t.s.notice(api.LevelWarning, "%s takes no images, so it sees only your text.", info.Name)
	}
	text := t.keys.From(message.Text)
	if t.asked = append(t.asked, text); strings.TrimSpace(text) == "" && len(blocks) == 0 {
		blocks = append(blocks, note("The user sent an empty message."))
	}
	return t.record(history.Record{Said: append(blocks, model.Block{Kind: model.Text, Text: text})})
}

// tell adds a note of Spinney's own.
func (t *turn) tell(text string) error {
	return t.record(history.Record{Said: []model.Block{note(t.keys.From(text))}})
}

// record saves a step before it counts, so that memory never holds what a restart would not.
func (t *turn) record(record history.Record) error {
	t.recording.Lock()
	defer t.recording.Unlock()
	if t.s.fork == nil {
		if err := t.s.log.Append(record); err != nil {
			return api.Errorf(api.CodeHarnessFailed, "The built-in harness cannot save the conversation: %v. Check the disk, then continue.", err)
		}
	}
	t.conversation.Apply(record)
	return nil
}
