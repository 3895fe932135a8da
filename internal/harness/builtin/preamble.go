package builtin

import (
	"context"
	_ "embed" // for the system prompt
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness/builtin/history"
	"github.com/spinney-app/spinney/internal/harness/builtin/shell"
	"github.com/spinney-app/spinney/internal/model"
)

//go:embed system.md
var systemPrompt string

// preamble is what comes before the conversation in every request. Providers cache it, and some sign reasoning over it,
// so whatever can change from turn to turn (folders, date, mode) goes into the conversation as a note instead.
type preamble struct {
	system      string
	tools       map[string]*tool
	definitions []model.Tool
	parts       []api.ContextPart
}

func (p *preamble) addText(part, heading, text string) {
	if text != "" {
		p.system += heading + text
		p.parts = append(p.parts, api.ContextPart{Name: part, Tokens: len(text) / bytesPerToken})
	}
}

func (p *preamble) addTools(part string, tools []*tool) {
	bytes := 0
	for _, tool := range tools {
		p.tools[tool.Name], p.definitions = tool, append(p.definitions, tool.Tool)
		bytes += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	p.parts = append(p.parts, api.ContextPart{Name: part, Tokens: bytes / bytesPerToken})
}

func (p *preamble) tokens() (sum int) {
	for _, part := range p.parts {
		sum += part.Tokens
	}
	return sum
}

// equip makes the turn's preamble. It may wait for MCP servers.
func (t *turn) equip(ctx context.Context) {
	config, p := t.s.spec.Config, &t.preamble
	p.tools = map[string]*tool{}
	p.addText("System prompt", "", systemPrompt)
	p.addText("Rules", "\n# Rules\n", t.keys.From(config.Instructions()))
	skills := t.keys.From(config.SkillIndex())
	p.addText("Skills", "\n\n# Skills\n", skills)
	tools := []*tool{readTool, listTool, searchTool}
	if skills != "" {
		tools = append(tools, skillTool)
	}
	if t.s.fork != nil {
		p.addTools("Tools", tools)
		return
	}
	p.addTools("Tools", append(tools, editTool, writeTool, shellTool, jobTool, todoTool, askTool, planTool))
	p.addTools("MCP", t.mcpTools(ctx))
}

func note(text string) model.Block {
	return model.Block{Kind: model.Text, Text: "<spinney>\n" + text + "\n</spinney>"}
}

// brief tells the model what has changed since it was last told.
func (t *turn) brief() error {
	record := t.standingNotes(t.conversation.Told)
	if ended := t.s.jobs.news(); ended != "" {
		record.Said = append(record.Said, note(t.keys.From(ended)))
	}
	if len(record.Said) == 0 {
		return nil
	}
	return t.record(record)
}

// standingNotes are those that must always be in the conversation, less what is already told.
func (t *turn) standingNotes(told map[string]string) history.Record {
	record := history.Record{Told: map[string]string{}}
	for _, fact := range [][2]string{{"place", t.describePlace()}, {"date", "Today is " + time.Now().Format(time.DateOnly) + "."}, {"mode", t.describeMode()}} {
		if subject, text := fact[0], fact[1]; told[subject] != text {
			record.Said, record.Told[subject] = append(record.Said, note(text)), text
		}
	}
	return record
}

func (t *turn) describePlace() string {
	spec := t.s.spec
	text := fmt.Sprintf("Your working folder is %s, whatever was said before. Relative paths count from it, and each command starts in it.\n", spec.Dirs[0])
	for _, dir := range spec.Dirs[1:] {
		text += fmt.Sprintf("You also work in %s.\n", dir)
	}
	if spec.Artifacts != "" {
		text += fmt.Sprintf("The user is shown each file that you put in %s ($SPINNEY_ARTIFACTS).\n", spec.Artifacts)
	}
	text += "The system is " + runtime.GOOS
	if program, err := shell.Program(); err == nil {
		text += ", and the shell is " + filepath.Base(program)
	}
	if text += "."; spec.Sandbox != nil {
		text += " Commands run in a sandbox, and can write only to your folders and to temporary and cache folders."
	}
	return strings.TrimSpace(text + "\n" + spec.Briefing)
}

func (t *turn) describeMode() string {
	switch {
	case t.s.fork != nil:
		return "This is a side question. The work above goes on without you, and will never see this. Do not continue it: answer the question briefly. You can only read."
	case t.mode == api.ModePlan:
		return "You are in plan mode: change nothing. Study the code, then give the user a plan with propose_plan. If they accept it, carry it out."
	case t.mode == api.ModeAsk:
		return "You are in ask mode: read what you need and answer. Change nothing."
	case t.readOnly:
		return "You are read-only: changes will be denied."
	default:
		return "You are in agent mode, and may make changes."
	}
}
