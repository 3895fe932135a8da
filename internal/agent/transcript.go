package agent

import (
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/store"
)

const maxToolTitleBytes = 2 << 10

// transcript turns a harness's updates into items, and remembers which are not saved yet.
type transcript struct {
	agentID, outputDir string
	count, turn        int

	streaming *api.Item // the last item, while text may still be added to it
	tools     map[string]*api.Item
	plan      *api.Item
	unsaved   []change
	// answered is set once the harness has added anything to this turn.
	answered bool
}

// change is an item to save whole or, when text is set, more text for it.
type change struct {
	item *api.Item
	text []byte
	// output is a tool call's whole output, when the item holds only its start.
	output string
}

func (t *transcript) beginTurn(number int) {
	t.turn, t.streaming, t.tools, t.plan, t.answered = number, nil, nil, nil, false
}

func (t *transcript) add(item api.Item) *api.Item {
	t.count++
	item.Number, item.Turn, item.CreatedAt = t.count, t.turn, time.Now().UTC()
	t.streaming, t.answered = nil, t.answered || isAnswer(item)
	t.unsaved = append(t.unsaved, change{item: &item})
	return &item
}

// addBeside adds an item that comes at a time of its own, and so must not cut a message in two.
func (t *transcript) addBeside(item api.Item) *api.Item {
	streaming := t.streaming
	added := t.add(item)
	t.streaming = streaming
	return added
}

// isAnswer reports whether an item shows that the harness has begun on its prompt.
func isAnswer(item api.Item) bool {
	return item.Steered || !slices.Contains([]api.ItemKind{api.ItemPrompt, api.ItemNotice, api.ItemSetup, api.ItemArtifact, api.ItemResult}, item.Kind)
}

func (t *transcript) edited(item *api.Item) *change {
	i := slices.IndexFunc(t.unsaved, func(c change) bool { return c.item == item })
	if i < 0 {
		i, t.unsaved = len(t.unsaved), append(t.unsaved, change{item: item})
	}
	return &t.unsaved[i]
}

func (t *transcript) notice(level api.Level, text string) {
	t.add(api.Item{Kind: api.ItemNotice, Level: level, Text: api.Clip(text, api.MaxInlineBytes)})
}

// warn adds a warning, unless it is empty.
func (t *transcript) warn(text string) {
	if text != "" {
		t.notice(api.LevelWarning, text)
	}
}

func (t *transcript) addText(piece harness.Text) {
	kind, text := api.ItemMessage, piece.Text
	if piece.Thought {
		kind = api.ItemThought
	}
	if piece.Fresh {
		t.streaming = nil
	}
	if text != "" && (t.streaming == nil || t.streaming.Kind != kind) {
		start := api.Clip(text, api.MaxInlineBytes)
		t.streaming, text = t.add(api.Item{Kind: kind, Text: start}), text[len(start):]
	}
	if text == "" {
		return
	}
	if last := len(t.unsaved) - 1; last >= 0 && t.unsaved[last].item == t.streaming && t.unsaved[last].text != nil {
		t.unsaved[last].text = append(t.unsaved[last].text, text...)
		return
	}
	t.unsaved = append(t.unsaved, change{item: t.streaming, text: []byte(text)})
}

func (t *transcript) putTool(call harness.ToolCall) {
	item := t.tools[call.ID]
	if item == nil {
		if t.tools == nil {
			t.tools = map[string]*api.Item{}
		}
		item = t.add(api.Item{Kind: api.ItemTool})
		t.tools[call.ID] = item
	}
	item.Tool = inline(call.Tool)
	if unsaved := t.edited(item); item.Tool.OutputBytes > 0 {
		unsaved.output = call.Output
	}
}

func (t *transcript) putPlan(entries []api.PlanEntry) {
	if t.plan == nil {
		if len(entries) == 0 {
			return
		}
		t.plan = t.add(api.Item{Kind: api.ItemPlan})
	}
	t.plan.Plan = entries
	t.edited(t.plan)
}

// runningTools returns this turn's unfinished calls, oldest first.
func (t *transcript) runningTools() (running []*api.Item) {
	for _, item := range t.tools {
		if item.Unsettled() {
			running = append(running, item)
		}
	}
	slices.SortFunc(running, func(a, b *api.Item) int { return a.Number - b.Number })
	return running
}

// abandon settles an item whose turn has ended.
func (t *transcript) abandon(item *api.Item) {
	switch item.Kind {
	case api.ItemSetup:
		item.Setup.Stop()
	case api.ItemQuestion:
		item.Question.State = api.QuestionCancelled
	case api.ItemApproval:
		item.Tool.Status, item.Approval.Decision = api.ToolUnknown, api.DecisionCancelled
	default:
		item.Tool.Status = api.ToolUnknown
	}
	t.edited(item)
}

// saveOutputs writes the files that the unsaved items will point to.
func (t *transcript) saveOutputs() error {
	for _, c := range t.unsaved {
		if c.output == "" {
			continue
		}
		if err := writeOutput(outputPath(t.outputDir, t.agentID, c.item.Number), c.output); err != nil {
			return err
		}
	}
	return nil
}

func (t *transcript) save(tx *store.Tx) (err error) {
	for _, c := range t.unsaved {
		if c.text != nil {
			err = tx.AppendText(t.agentID, c.item.Number, string(c.text))
		} else {
			err = tx.PutItem(t.agentID, *c.item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inline cuts a tool call down to what an item holds. The command stays whole, since the user approves it.
func inline(tool api.Tool) *api.Tool {
	tool.Title = api.Clip(tool.Title, maxToolTitleBytes)
	tool.Input = api.Clip(tool.Input, api.MaxInlineBytes)
	if len(tool.Output) > api.MaxInlineBytes {
		tool.OutputBytes = len(tool.Output)
		tool.Output = strings.Clone(api.Clip(tool.Output, api.MaxInlineBytes)) // lets the rest be freed
	}
	return &tool
}
