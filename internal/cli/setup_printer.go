package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

// setupPrinter turns each version of a setup's item into the text that is new in it.
type setupPrinter struct {
	// whole adds unapproved commands, which a command that waits gives with its exit status, and why a skipped setup had failed.
	whole bool

	number   int
	state    api.SetupState
	printed  int // bytes of output
	midLine  bool
	warnings []string
}

// setupProgress shows setups on stderr, for a command whose stdout is for a script.
func (inv *invocation) setupProgress() func(api.Event) {
	var printer setupPrinter
	return func(event api.Event) {
		if event.Item != nil && event.Item.Setup != nil {
			_, _ = io.WriteString(inv.stderr, plain(printer.next(*event.Item)))
		}
	}
}

func (p *setupPrinter) next(item api.Item) string {
	setup := item.Setup
	var text strings.Builder
	retried := p.state == api.SetupFailed && setup.State == api.SetupRunning
	if item.Number != p.number || retried || setup.OutputBytes < p.printed {
		*p = setupPrinter{whole: p.whole, number: item.Number}
		fmt.Fprintf(&text, "[setup] %s\n", oneLine(cmp.Or(setup.Source, setup.Root)))
	}
	if fresh := setup.OutputBytes - p.printed; fresh > 0 {
		if fresh > len(setup.Output) {
			p.line(&text, "  (some output is left out here; `spinney setup ID` prints it all)")
		}
		for line := range strings.Lines(setup.Output[max(0, len(setup.Output)-fresh):]) {
			if !p.midLine {
				text.WriteString("  | ")
			}
			text.WriteString(line)
			p.midLine = !strings.HasSuffix(line, "\n")
		}
		p.printed = setup.OutputBytes
	}
	for _, warning := range setup.Warnings {
		if !slices.Contains(p.warnings, warning) {
			p.warnings = append(p.warnings, warning)
			p.line(&text, "[warning] "+warning)
		}
	}
	if setup.State != p.state && setup.State != api.SetupRunning {
		p.line(&text, p.describeState(*setup))
	}
	p.state = setup.State
	return text.String()
}

func (p *setupPrinter) line(text *strings.Builder, line string) {
	if p.midLine {
		text.WriteString("\n")
	}
	p.midLine = false
	text.WriteString(line + "\n")
}

func (p *setupPrinter) describeState(setup api.Setup) string {
	text := fmt.Sprintf("[setup %s]", setup.State)
	if setup.Copied > 0 {
		text += fmt.Sprintf(" .worktreeinclude brought %s.", lexical.Count(setup.Copied, "file"))
	}
	if setup.Error != nil && (p.whole || setup.State == api.SetupFailed) {
		text += " " + setup.Error.Message
	}
	if !p.whole || setup.State != api.SetupUnapproved {
		return text
	}
	list := api.CommandList{Purpose: api.PurposeSetup, Source: setup.Source, Script: setup.Script}
	for _, step := range setup.Steps {
		list.Commands = append(list.Commands, step.Command)
	}
	teardown := api.CommandList{Purpose: api.PurposeTeardown, Source: setup.TeardownSource, Commands: setup.Teardown}
	for _, list := range append([]api.CommandList{list, teardown}, setup.Lists...) {
		if len(list.Commands) > 0 {
			text += "\n" + indent(list.Text(), "  ")
		}
	}
	return text
}
