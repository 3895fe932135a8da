package builtin

import (
	"context"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/builtin/history"
	"github.com/spinney-app/spinney/internal/model"
)

// nextReply gets the model's next reply into the conversation, mending whatever in it the provider rejects.
func (t *turn) nextReply(ctx context.Context) (model.Reply, error) {
	if t.nearLimit() {
		if err := t.compact(ctx, compaction{}); err != nil {
			return model.Reply{}, err
		}
	}
	for {
		messages := t.conversation.Messages()
		reply, err := t.send(ctx, t.request(messages), true)
		switch fault := faultOf(err); {
		case fault == model.FaultOverflow:
			err = t.makeRoom(ctx, err)
		case fault == model.FaultImage && anyBlock(messages, func(b model.Block) bool { return len(b.Images) > 0 }):
			t.s.notice(api.LevelWarning, "The conversation goes on without its images. %v", err)
			err = t.record(history.Record{DropImages: true})
		case (fault == model.FaultInvalid || fault == model.FaultImage) && anyBlock(messages, func(b model.Block) bool { return b.Kind != model.Text }):
			if reply, err = t.askPlainly(ctx, err); err == nil {
				return t.accept(reply)
			}
		case err == nil:
			return t.accept(reply)
		}
		if err != nil {
			return model.Reply{}, err
		}
	}
}

func anyBlock(messages []model.Message, match func(model.Block) bool) bool {
	return slices.ContainsFunc(messages, func(m model.Message) bool { return slices.ContainsFunc(m.Blocks, match) })
}

func (t *turn) request(messages []model.Message) model.Request {
	key := t.s.id
	if t.s.resumed {
		key = t.s.spec.Resume // a fork shares its original's cache
	}
	return model.Request{System: t.preamble.system, Tools: t.preamble.definitions, Messages: messages, CacheKey: key}
}

// askPlainly tries the conversation as plain text, and keeps it so only if that cures a rejection.
// A provider may refuse reasoning that it signed under other instructions or another key, and would do so for ever.
func (t *turn) askPlainly(ctx context.Context, rejection error) (model.Reply, error) {
	record := t.fresh("The conversation so far, as plain text:\n\n" + retell(t.answered(), -1))
	record.Said = history.WithoutImages([]model.Message{{Blocks: record.Said}})[0].Blocks
	var trial history.Conversation
	trial.Apply(record)
	reply, err := t.send(ctx, t.request(trial.Messages()), true)
	if fault := faultOf(err); fault == model.FaultInvalid || fault == model.FaultOverflow || fault == model.FaultImage {
		return reply, rejection
	}
	if err != nil {
		return reply, err
	}
	t.s.notice(api.LevelWarning, "The provider rejected the conversation as it was, and took it as plain text. %v", rejection)
	return reply, t.record(record)
}

// accept returns the reply as it is kept, but for any key in it.
func (t *turn) accept(reply model.Reply) (model.Reply, error) {
	reply.Message = t.conversation.Acceptable(reply.Message)
	kept := reply.Message
	kept.Blocks = slices.Clone(kept.Blocks)
	for i := range kept.Blocks {
		if block := &kept.Blocks[i]; block.Kind != model.Reasoning { // which may be signed
			block.Text, block.Arguments = t.keys.From(block.Text), t.keys.From(block.Arguments)
		}
	}
	tokens := 0
	if reply.Usage.InputTokens > 0 {
		tokens = reply.Usage.InputTokens + reply.Usage.OutputTokens
	}
	if err := t.record(history.Record{Reply: &kept, Tokens: tokens}); err != nil {
		return reply, err
	}
	t.s.update(t.contextUse())
	return reply, nil
}

func (t *turn) spend(usage model.Usage) {
	if usage != (model.Usage{}) {
		t.s.update(harness.Usage{CostUSD: usage.CostUSD, InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens})
	}
}
