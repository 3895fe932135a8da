package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

// conversationPrinter writes items as text: first those that are stored, then those that events bring.
type conversationPrinter struct {
	inv *invocation
	// whole adds prompts, thoughts, tool output and each turn's result.
	whole bool
	// live holds a tool call back until it has finished.
	live bool

	pages     []pageMark
	streaming int // the item whose text is being printed
	midLine   bool
	printed   bool
	shown     map[int]string
	setup     setupPrinter
}

// pageMark is the last item of a page of history, and the cursor at which the page was read.
type pageMark struct {
	last   int
	cursor int64
}

// history prints the stored items of turn fromTurn and later.
func (p *conversationPrinter) history(ctx context.Context, c *client.Client, id string, fromTurn int) error {
	return eachPage(ctx, c, id, func(page api.ItemList) {
		for _, item := range page.Items {
			if item.Turn >= fromTurn {
				p.item(item)
			}
		}
		p.pages = append(p.pages, pageMark{page.Items[len(page.Items)-1].Number, page.Cursor})
	})
}

// eachPage visits an agent's stored items, oldest first. No page is empty.
func eachPage(ctx context.Context, c *client.Client, id string, visit func(api.ItemList)) error {
	for after := 0; ; {
		page, err := c.Items(ctx, id, after)
		if err != nil || len(page.Items) == 0 {
			return err
		}
		after = page.Items[len(page.Items)-1].Number
		visit(page)
	}
}

// inHistory reports whether what an event says about an item was already printed from a page.
func (p *conversationPrinter) inHistory(number int, cursor int64) bool {
	for _, page := range p.pages {
		if number <= page.last {
			return cursor <= page.cursor
		}
	}
	return false
}

func (p *conversationPrinter) event(event api.Event) {
	switch {
	case event.Item != nil && !p.inHistory(event.Item.Number, event.Cursor):
		p.item(*event.Item)
	case event.Appended != nil && event.Appended.Item == p.streaming && !p.inHistory(p.streaming, event.Cursor):
		p.write(event.Appended.Text)
	}
}

func (p *conversationPrinter) item(item api.Item) {
	if item.Kind == api.ItemSetup {
		p.writeSetup(item)
		return
	}
	text := p.render(item)
	if text == "" || p.shown[item.Number] == text {
		return
	}
	p.endLine()
	if p.printed && item.Kind != api.ItemTool && item.Kind != api.ItemApproval {
		p.write("\n")
	}
	p.write(text)
	if item.Kind == api.ItemMessage || item.Kind == api.ItemThought {
		p.streaming = item.Number
		return
	}
	if p.endLine(); p.live { // events may repeat an item
		if p.shown == nil {
			p.shown = map[int]string{}
		}
		p.shown[item.Number] = text
	}
}

func (p *conversationPrinter) writeSetup(item api.Item) {
	if item.Number != p.setup.number {
		if p.endLine(); p.printed {
			p.write("\n")
		}
	}
	p.setup.whole = p.whole
	if text := p.setup.next(item); text != "" {
		p.write(text)
	}
}

func (p *conversationPrinter) render(item api.Item) string {
	switch item.Kind {
	case api.ItemMessage:
		return item.Text
	case api.ItemNotice:
		return fmt.Sprintf("[%s] %s", item.Level, item.Text)
	case api.ItemArtifact:
		return describeArtifact(item)
	case api.ItemPlan:
		return describePlan(item.Plan)
	case api.ItemApproval:
		text := fmt.Sprintf("[approval %s] %s", item.Approval.Decision, describeTool(*item.Tool))
		if item.Approval.Decision != api.DecisionOpen && item.Approval.Reason != "" {
			text += "\n" + indent(item.Approval.Reason, "  ")
		}
		return text
	case api.ItemQuestion:
		return "[question] " + item.Question.Text()
	case api.ItemTool:
		return p.renderTool(*item.Tool)
	}
	switch {
	case !p.whole:
		return ""
	case item.Kind == api.ItemPrompt:
		return describePrompt(item)
	case item.Kind == api.ItemThought:
		return "[thinking] " + item.Text
	case item.Kind == api.ItemResult:
		return describeResult(item.Turn, *item.Result)
	default:
		return ""
	}
}

func (p *conversationPrinter) renderTool(tool api.Tool) string {
	if p.live && tool.Status == api.ToolRunning {
		return ""
	}
	text := fmt.Sprintf("[%s] %s", tool.Status, describeTool(tool))
	if tool.ExitCode != nil && *tool.ExitCode != 0 {
		text += fmt.Sprintf(" (exit %d)", *tool.ExitCode)
	}
	if p.whole && tool.Output != "" && tool.Kind != api.ToolRead {
		text += "\n" + indent(tool.Output, "  | ")
		if tool.OutputBytes > 0 {
			text += fmt.Sprintf("\n  (the first 64 KiB of %d bytes)", tool.OutputBytes)
		}
	}
	return text
}

func (p *conversationPrinter) write(text string) {
	p.inv.printf("%s", text)
	p.printed, p.midLine = true, !strings.HasSuffix(text, "\n")
}

func (p *conversationPrinter) endLine() {
	if p.midLine {
		p.write("\n")
	}
}

// fileTools are the kinds of call that their paths describe.
var fileTools = []api.ToolKind{api.ToolRead, api.ToolEdit, api.ToolDelete, api.ToolMove}

func describeTool(tool api.Tool) string {
	switch {
	case tool.Command != "":
		return "run " + tool.Command
	case len(tool.Paths) == 0 || !slices.Contains(fileTools, tool.Kind):
		return oneLine(cmp.Or(tool.Title, string(tool.Kind)))
	}
	text := fmt.Sprintf("%s %s", tool.Kind, oneLine(strings.Join(tool.Paths, ", ")))
	for _, edit := range tool.Edits {
		text += fmt.Sprintf(" +%d -%d", edit.Added, edit.Removed)
	}
	return text
}

// describeRequest shows all that an approval would allow.
func describeRequest(item api.Item) string {
	lines := []string{"The agent wants to: " + describeTool(*item.Tool)}
	for _, edit := range item.Tool.Edits {
		lines = append(lines, indent(oneLine(edit.Path)+"\n"+edit.Hunks, "  "))
	}
	for _, more := range []string{item.Tool.Title, item.Tool.Input, item.Tool.Output, item.Approval.Reason} {
		if !strings.Contains(lines[0], more) {
			lines = append(lines, indent(more, "  "))
		}
	}
	return strings.Join(lines, "\n")
}

func describePrompt(item api.Item) string {
	text := item.Text
	for _, attachment := range item.Attachments {
		text += "\n[image] " + attachment.Name
	}
	if item.Steered {
		text = "[steering] " + text
	}
	return indent(text, "> ")
}

func describeArtifact(item api.Item) string {
	artifact, _ := item.Artifact()
	return strings.TrimSuffix(fmt.Sprintf("[artifact] %s: %s", artifact.Name, artifact.Caption), ": ")
}

func describePlan(plan []api.PlanEntry) string {
	marks := map[string]string{"completed": "x", "in_progress": ">"}
	text := "[plan]"
	for _, entry := range plan {
		text += fmt.Sprintf("\n  [%s] %s", cmp.Or(marks[entry.Status], " "), oneLine(entry.Text))
	}
	return text
}

func describeResult(turn int, result api.Result) string {
	text := fmt.Sprintf("-- turn %d %s", turn, result.Status)
	if result.DurationMS > 0 {
		text += fmt.Sprintf(", %s", (time.Duration(result.DurationMS) * time.Millisecond).Round(100*time.Millisecond))
	}
	if result.CostUSD != nil {
		text += fmt.Sprintf(", $%.2f", *result.CostUSD)
	}
	if result.Error != nil {
		text += "\n" + describeError(result.Error)
	}
	return text
}
