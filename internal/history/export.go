package history

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

const (
	exportPage = 100
	// maxExportedOutput is for each tool call or setup.
	maxExportedOutput = 4 << 20
)

// OpenOutput opens the whole output of an item that holds only a part of it.
type OpenOutput func(ctx context.Context, agentID string, number int) (io.ReadCloser, error)

type exporter struct {
	out        *bufio.Writer
	agent      api.Agent
	openOutput OpenOutput
	turn       int
	speaker    string
}

// Export writes an agent's conversation as Markdown, a page of items at a time.
func Export(ctx context.Context, s *store.Store, agent api.Agent, openOutput OpenOutput, to io.Writer) error {
	e := exporter{out: bufio.NewWriter(to), agent: agent, openOutput: openOutput}
	e.header()
	for first := 1; ctx.Err() == nil; first += exportPage {
		items, err := store.Get(ctx, s, func(tx *store.Tx) ([]api.Item, error) { return tx.Items(agent.ID, first, first+exportPage-1) })
		if err != nil {
			return err
		}
		for _, item := range items {
			e.item(ctx, item)
		}
		if len(items) < exportPage {
			return e.out.Flush()
		}
	}
	return ctx.Err()
}

// block writes each text that is not empty as a block of its own. Flush reports a failed write.
func (e *exporter) block(texts ...string) {
	for _, text := range texts {
		if text != "" {
			_, _ = e.out.WriteString("\n" + text + "\n")
		}
	}
}

func (e *exporter) header() {
	agent := e.agent
	_, _ = e.out.WriteString("# " + literal(agent.Title) + "\n")
	facts := []string{"- Agent: " + code(agent.ID), "- Harness: " + literal(agent.Harness)}
	if agent.Model != "" {
		facts = append(facts, "- Model: "+literal(agent.Model))
	}
	for _, checkout := range agent.Checkouts {
		if checkout.Branch != "" {
			facts = append(facts, "- Branch: "+code(checkout.Branch))
		}
	}
	if agent.Issue != "" {
		facts = append(facts, "- Issue: "+code(agent.Issue))
	}
	for _, pull := range agent.PullRequests {
		facts = append(facts, fmt.Sprintf("- Pull request: %s (%s)", code(pull.URL), pull.State))
	}
	facts = append(slices.Compact(facts), "- Started: "+agent.CreatedAt.UTC().Format("2006-01-02 15:04 UTC"))
	e.block(strings.Join(facts, "\n"))
}

func (e *exporter) headings(item api.Item) {
	if item.Turn != e.turn {
		e.turn, e.speaker = item.Turn, ""
		if slices.Contains(e.agent.RewoundTurns, item.Turn) {
			e.block(fmt.Sprintf("## Turn %d (rewound)", item.Turn), "*A rewind took this turn out of the conversation.*")
		} else {
			e.block(fmt.Sprintf("## Turn %d", item.Turn))
		}
	}
	speaker := "Agent"
	switch {
	case item.Kind == api.ItemNotice || item.Kind == api.ItemSetup || item.Kind == api.ItemResult:
		return
	case item.Steered:
		speaker = "You, steering"
	case item.Kind == api.ItemPrompt:
		speaker = "You"
	}
	if speaker != e.speaker {
		e.speaker = speaker
		e.block("### " + speaker)
	}
}

func (e *exporter) item(ctx context.Context, item api.Item) {
	e.headings(item)
	switch item.Kind {
	case api.ItemPrompt:
		e.block(quotedProse(item.Text))
		for _, attachment := range item.Attachments {
			e.block("*Attached, and not included here:* " + code(attachment.Name))
		}
	case api.ItemArtifact:
		artifact, _ := item.Artifact()
		e.block(strings.TrimSpace("**Artifact** " + code(artifact.Name) + " (not included here) " + literal(artifact.Caption)))
	case api.ItemMessage:
		e.block(prose(item.Text))
	case api.ItemThought:
		e.block("**Thought**", quotedProse(item.Text))
	case api.ItemTool:
		e.request(outcome(*item.Tool), *item.Tool)
		e.output(ctx, item.Number, item.Tool.Output, item.Tool.OutputBytes)
	case api.ItemApproval:
		e.approval(*item.Approval, *item.Tool)
	case api.ItemQuestion:
		e.block("**Question**", quotedProse(item.Question.Text()))
	case api.ItemPlan:
		e.block("**Plan**", checklist(item.Plan))
	case api.ItemSetup:
		e.block(fmt.Sprintf("**Setup** (%s)", item.Setup.State))
		for _, step := range item.Setup.Steps {
			e.block(fenced("sh", step.Command))
		}
		e.output(ctx, item.Number, item.Setup.Output, item.Setup.OutputBytes)
		e.failure(item.Setup.Error)
	case api.ItemResult:
		e.block(describeResult(item.Turn, *item.Result))
		e.failure(item.Result.Error)
	default:
		e.block(fmt.Sprintf("**Spinney** (%s): %s", item.Level, literal(item.Text)))
	}
}

func outcome(tool api.Tool) string {
	switch {
	case tool.ExitCode != nil && *tool.ExitCode != 0:
		return fmt.Sprintf(" (exit %d)", *tool.ExitCode)
	case tool.Status == api.ToolDone:
		return ""
	case tool.Status == api.ToolUnknown:
		return " (outcome unknown)"
	}
	return fmt.Sprintf(" (%s)", tool.Status)
}

var verbs = map[api.ToolKind]string{
	api.ToolRead: "Read", api.ToolEdit: "Edit", api.ToolDelete: "Delete", api.ToolMove: "Move",
	api.ToolSearch: "Search", api.ToolExecute: "Run", api.ToolThink: "Think", api.ToolFetch: "Fetch",
}

func (e *exporter) request(remark string, tool api.Tool) {
	line := "**" + cmp.Or(verbs[tool.Kind], "Tool") + "**"
	if tool.Command == "" && tool.Title != "" && (len(tool.Paths) == 0 || tool.Kind == api.ToolSearch) {
		line += " " + literal(tool.Title)
	}
	for _, path := range tool.Paths {
		line += " " + code(path)
	}
	e.block(line + remark)
	if tool.Command != "" {
		e.block(fenced("sh", tool.Command))
	}
	if tool.Input != "" {
		e.block(fenced("json", tool.Input))
	}
	for _, edit := range tool.Edits {
		if edit.Hunks == "" {
			e.block(fmt.Sprintf("*The edit to %s (+%d −%d) was not kept.*", code(edit.Path), edit.Added, edit.Removed))
		} else {
			e.block(fenced("diff", fmt.Sprintf("--- %[1]s\n+++ %[1]s\n%s", oneLine(edit.Path), edit.Hunks)))
		}
	}
}

// approval spells out only a request that did not go through, since the tool call shows one that did.
func (e *exporter) approval(approval api.Approval, tool api.Tool) {
	switch approval.Decision {
	case api.DecisionApproved:
		e.block("*Approved:* " + literal(cmp.Or(tool.Title, string(tool.Kind))))
		return
	case api.DecisionDenied:
		e.request(" (denied)", tool)
	default:
		e.request(" (approval not answered)", tool)
	}
	if approval.Reason != "" {
		e.block(quoted(literal(approval.Reason)))
	}
}

func (e *exporter) output(ctx context.Context, number int, text string, size int) {
	if size > len(text) {
		if whole, err := e.readOutput(ctx, number); err == nil {
			text = whole
		} // otherwise the note below says that some is missing
	}
	if text != "" {
		e.block(fenced("text", withoutANSI(text)))
	}
	if size > len(text) {
		e.block(fmt.Sprintf("*The output was cut: this is %d of its %d bytes.*", len(text), size))
	}
}

func (e *exporter) readOutput(ctx context.Context, number int) (string, error) {
	file, err := e.openOutput(ctx, e.agent.ID, number)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	start, err := io.ReadAll(io.LimitReader(file, maxExportedOutput+1))
	return api.Clip(string(start), maxExportedOutput), err
}

func (e *exporter) failure(failure *api.Error) {
	if failure != nil {
		e.block(fenced("text", failureText(failure)))
	}
}

func checklist(plan []api.PlanEntry) string {
	var lines []string
	for _, step := range plan {
		mark := " "
		if step.Status == "completed" {
			mark = "x"
		}
		lines = append(lines, fmt.Sprintf("- [%s] %s", mark, literal(step.Text)))
	}
	return strings.Join(lines, "\n")
}

func describeResult(turn int, result api.Result) string {
	text := fmt.Sprintf("Turn %d: %s", turn, result.Status)
	if result.DurationMS > 0 {
		text += ", " + (time.Duration(result.DurationMS) * time.Millisecond).Round(100*time.Millisecond).String()
	}
	if result.CostUSD != nil {
		text += fmt.Sprintf(", $%.2f", *result.CostUSD)
	}
	return "*" + text + "*"
}
