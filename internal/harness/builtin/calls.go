package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/builtin/history"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/model"
)

const maxParallelReads = 8

var errNotRun = errors.New("not run, because the turn was stopped")

// call is one tool call, from the model's words to its result.
type call struct {
	t    *turn
	tool *tool
	args arguments
	// invalid says why it cannot be run at all.
	invalid error
	// hook is the call as hooks see it, and as they left it. view is the call as the user sees it.
	hook hook.Call
	view harness.ToolCall

	result           model.Block
	denied, timedOut bool
	// touched is the file that it read or changed, whose rules now apply.
	touched string
	// context is what hooks add for the model, and halt is why one ends the turn.
	context []string
	halt    string
}

// runCalls answers every call of a reply: reads that are next to each other at once, and the rest in order.
// It returns why the turn must end, if it must.
func (t *turn) runCalls(ctx context.Context, blocks []model.Block, reply model.Reply) (warning string, err error) {
	if len(blocks) == 0 {
		return "", nil
	}
	calls := make([]*call, len(blocks))
	for i, block := range blocks {
		calls[i] = t.newCall(block)
		if last := reply.Message.Blocks[len(reply.Message.Blocks)-1]; reply.Stop == model.StopLength && block.CallID == last.CallID {
			calls[i].invalid = errors.New("not run, because your reply reached the length limit in this call. Do it in smaller pieces")
		} else if reply.Stop == model.StopRefusal {
			calls[i].invalid = errNotRun
		}
	}
	for rest := calls; len(rest) > 0; {
		size := 1
		for size < len(rest) && rest[0].reads() && rest[size].reads() {
			size++
		}
		if err := t.runTogether(ctx, rest[:size], ctx.Err() != nil || warning != ""); err != nil {
			return "", err
		}
		for _, c := range rest[:size] {
			warning = cmp.Or(warning, c.halt)
		}
		rest = rest[size:]
	}
	if err := cmp.Or(t.guide(calls), ctx.Err()); err != nil || warning != "" {
		return warning, err
	}
	return t.watchForLoop(blocks, calls)
}

func (t *turn) runTogether(ctx context.Context, calls []*call, skip bool) error {
	var group errgroup.Group
	group.SetLimit(maxParallelReads)
	for _, c := range calls {
		if skip {
			c.result.Text, c.result.Failed = errorText(errNotRun), true
		} else {
			c.show()
		}
		group.Go(func() error {
			return harness.Contain(func() error {
				if !skip {
					c.perform(ctx)
				}
				return t.record(history.Record{Result: &c.result})
			})
		})
	}
	return group.Wait()
}

func (t *turn) newCall(block model.Block) *call {
	c := &call{t: t, tool: t.preamble.tools[block.Name], result: model.Block{Kind: model.ToolResult, CallID: block.CallID}}
	// The model's own ID may come again after a summary.
	c.view = harness.ToolCall{ID: api.NewID(), Tool: api.Tool{Kind: api.ToolOther, Status: api.ToolRunning, Title: block.Name}}
	if c.tool == nil {
		c.invalid = fmt.Errorf("there is no tool %q. The tools are %s", block.Name, strings.Join(slices.Sorted(maps.Keys(t.preamble.tools)), ", "))
	} else {
		c.args, c.invalid = c.tool.parse(block.Arguments)
	}
	if c.invalid != nil {
		c.view.Input = block.Arguments
		return c
	}
	c.view.Kind, c.hook.ID, c.hook.Arguments = c.tool.kind, block.CallID, c.args.json()
	c.tool.describe(c)
	return c
}

func (c *call) reads() bool { return c.view.Kind == api.ToolRead || c.view.Kind == api.ToolSearch }

// perform runs the call between its hooks, and settles its result and what the user sees.
func (c *call) perform(ctx context.Context) {
	output, failed := "", true
	if c.invalid != nil {
		output = errorText(c.invalid)
	} else {
		output, failed = c.runHooked(ctx)
	}
	output = strings.ToValidUTF8(c.t.keys.From(output), "\uFFFD")
	if c.view.Output, c.view.Status = output, api.ToolDone; failed {
		c.view.Status = api.ToolFailed
	}
	c.show()
	c.result.Text, c.result.Failed = cmp.Or(clipMiddle(output, c.t.outputLimit()), "(no output)"), failed
}

func (c *call) runHooked(ctx context.Context) (output string, failed bool) {
	if c.tool.kind == api.ToolEdit && c.t.mode != api.ModeAgent {
		return fmt.Sprintf("Files cannot be changed in %s mode.", c.t.mode), true
	}
	hooks := c.t.s.spec.Hooks
	c.hook, c.view.Hook = hooks.BeforeTool(ctx, c.hook)
	begun, err := time.Now(), cmp.Or(c.heed(c.view.Hook), stopped(ctx))
	if err == nil && c.tool.kind == api.ToolThink {
		if c.args, err = c.tool.parse(string(c.hook.Arguments)); err == nil && c.view.Hook.Effect == api.EffectAsk {
			err = c.approve(ctx)
		}
	}
	if err == nil {
		output, err = c.tool.run(ctx, c)
	}
	if err != nil {
		output = strings.TrimLeft(strings.TrimRight(output, "\n")+"\n"+errorText(err), "\n")
	}
	if ctx.Err() != nil {
		return output, err != nil
	}
	feedback := hooks.AfterTool(ctx, c.hook, hook.Result{Output: c.t.keys.From(output), Failed: err != nil, Denied: c.denied, TimedOut: c.timedOut, Duration: time.Since(begun)})
	if feedback.Output != nil {
		output, c.result.Images = *feedback.Output, nil
	}
	_ = c.heed(hook.Verdict{Context: feedback.Context, Halt: feedback.Halt, Reason: feedback.Reason}) // too late to keep it from running
	return output, err != nil
}

// heed notes what hooks said, and fails if they forbid the call.
func (c *call) heed(verdict hook.Verdict) error {
	if verdict.Context != "" {
		c.context = append(c.context, verdict.Context)
	}
	if verdict.Halt {
		c.halt = c.t.keys.From(cmp.Or(verdict.Reason, "A hook ended the turn."))
	}
	if verdict.Effect == api.EffectDeny || verdict.Halt {
		c.denied = true
		return errors.New(strings.TrimSpace("denied by a hook. " + verdict.Reason))
	}
	return nil
}

// approve shows the call as it now stands, and waits until it may run.
func (c *call) approve(ctx context.Context) error {
	c.show()
	return c.approveAs(ctx, c.view.Kind)
}

func (c *call) approveAs(ctx context.Context, kind api.ToolKind) error {
	request := c.shown()
	request.Kind = kind
	switch verdict := c.t.sink.Approve(ctx, request); verdict.Decision {
	case api.DecisionApproved:
		return stopped(ctx)
	case api.DecisionDenied:
		c.denied = true
		return errors.New("denied. " + cmp.Or(verdict.Reason, "The user said no.") + " Do not try to reach the same end another way")
	default:
		return errNotRun
	}
}

func stopped(ctx context.Context) error {
	if ctx.Err() != nil {
		return errNotRun
	}
	return nil
}

func (c *call) show() { c.t.s.update(c.shown()) }

func (c *call) shown() harness.ToolCall {
	view := c.view
	for _, text := range []*string{&view.Title, &view.Command, &view.Input, &view.Output, &view.Hook.Reason, &view.Hook.Context} {
		*text = c.t.keys.From(*text)
	}
	return view
}

// guide gives the model what hooks added, and each rule that the touched files bring in, once.
func (t *turn) guide(calls []*call) error {
	record := history.Record{Told: map[string]string{}}
	for _, c := range calls {
		for _, text := range c.context {
			record.Said = append(record.Said, note("A hook adds:\n"+clipMiddle(t.keys.From(text), t.outputLimit())))
		}
		if c.touched == "" {
			continue
		}
		for _, guidance := range t.s.spec.Config.GuidanceFor(c.touched) {
			if subject := "rule " + guidance.Key; t.conversation.Told[subject] == "" && record.Told[subject] == "" {
				record.Said, record.Told[subject] = append(record.Said, note(t.keys.From(guidance.Text))), "given"
			}
		}
	}
	if len(record.Said) == 0 {
		return nil
	}
	return t.record(record)
}

// errorText is an error as the model and the user read it.
func errorText(err error) string {
	text := err.Error()
	if !strings.HasSuffix(text, ".") && !strings.Contains(text, "\n") {
		text += "."
	}
	return "Error: " + text
}
