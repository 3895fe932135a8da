package evidence

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

func TestRisksAreTakenOutOfTheSummary(t *testing.T) {
	for name, c := range map[string]struct {
		message, summary string
		risks            []string
	}{
		"a heading":         {"Added a cache.\n\n## Risks\n\n- Never cleared\n- Not tested\n  under load\n\n## Next\nShip it.", "Added a cache.\n\n## Next\nShip it.", []string{"Never cleared", "Not tested under load"}},
		"a label in bold":   {"Done.\r\n**Known risks:** the cache grows.\r\n\r\nAsk me anything.", "Done.\r\nAsk me anything.", []string{"the cache grows."}},
		"numbers":           {"Done.\nRisks and caveats:\n1. One\n\n2) Two", "Done.", []string{"One", "Two"}},
		"a paragraph":       {"Done.\n\n**Risks**\n\nIt may be\nslow.", "Done.", []string{"It may be slow."}},
		"none":              {"Done.\n\nRisks: none.", "Done.", []string{}},
		"none but":          {"Risks: none, unless two run at once", "", []string{"none, unless two run at once"}},
		"a sentence":        {"Risks are low: see the test.\nRisk scoring is unchanged.", "Risks are low: see the test.\nRisk scoring is unchanged.", []string{}},
		"a label in code":   {"Config:\n```yaml\nrisks:\n- a\n```", "Config:\n```yaml\nrisks:\n- a\n```", []string{}},
		"a label, and ends": {"Done.\nRisks:", "Done.", []string{}},
	} {
		assert.Equal(t, api.Stated{Summary: c.summary, Risks: c.risks}, parseStated(c.message), name)
	}
}

func calls(tools ...api.Item) []api.Item {
	for i := range tools {
		tools[i].Number, tools[i].Turn = i+1, max(tools[i].Turn, 1)
	}
	return tools
}

func ran(command string, status api.ToolStatus, code *int) api.Item {
	return api.Item{Kind: api.ItemTool, Tool: &api.Tool{Kind: api.ToolExecute, Command: command, Status: status, ExitCode: code}}
}

func asked(command string, decision api.Decision) api.Item {
	return api.Item{Kind: api.ItemApproval, Tool: &api.Tool{Kind: api.ToolExecute, Command: command}, Approval: &api.Approval{Decision: decision}}
}

func read(status api.ToolStatus, paths ...string) api.Item {
	return api.Item{Kind: api.ItemTool, Tool: &api.Tool{Kind: api.ToolRead, Status: status, Paths: paths}}
}

func TestCommandsAreJudgedByWhatWasReported(t *testing.T) {
	rewound := ran("forgotten", api.ToolDone, new(0))
	rewound.Turn = 2
	r := recordOf(api.Agent{Turns: 2, RewoundTurns: []int{2}}, calls(
		ran("make", api.ToolFailed, nil),
		ran("test", api.ToolDone, new(2)),
		ran("lint", api.ToolDone, nil),
		ran("make", api.ToolFailed, nil), asked("make", api.DecisionDenied),
		asked("deploy", api.DecisionCancelled),
		asked("serve", api.DecisionApproved), ran("serve", api.ToolUnknown, nil),
		rewound,
	))
	var got []string
	for _, run := range r.commands {
		got = append(got, fmt.Sprintf("%s: %s (%s)", run.Command, run.Outcome, run.Result()))
	}
	assert.Equal(t, []string{
		"make: failed (failed, no exit code)", "test: failed (exit 2)", "lint: succeeded (succeeded, no exit code)",
		"make: not_run (not run)", "deploy: not_run (not run)", "serve: unknown (unknown)",
	}, got)
	assert.Equal(t, []string{
		"Files that a command or a search read are not listed, since no harness reports them.",
		"Its harness gave no exit code for 2 commands, only a word on success or failure.",
		"What it read and ran in 1 rewound turn is left out.",
	}, r.gaps())
}

func TestFilesReadAreNamedOnceInTheirRoots(t *testing.T) {
	in := func(parts ...string) string {
		return filepath.Join(append([]string{string(filepath.Separator) + "nowhere"}, parts...)...)
	}
	agent := api.Agent{Turns: 1, Checkouts: []api.Checkout{{Root: in("shop"), Path: in("work", "shop")}, {Root: in("lib"), Path: in("work", "lib")}}}
	r := recordOf(agent, calls(
		read(api.ToolDone, "src/a.go", "../lib/b.go"), read(api.ToolDone, "./src/a.go", "../../hosts"),
		read(api.ToolFailed, "missing.go"), read(api.ToolDone),
	))
	assert.Equal(t, []api.FileRead{{Root: in("shop"), Path: "src/a.go"}, {Root: in("lib"), Path: "b.go"}, {Path: in("hosts")}}, r.read)
	assert.Equal(t, []string{"Its harness did not name the file in 1 read."}, r.gaps())

	assert.Equal(t, []string{"Its harness reported no tool calls."}, recordOf(agent, nil).gaps())
	agent.Terminal = true
	assert.Contains(t, recordOf(agent, nil).gaps()[0], "in a terminal")
}

func TestDependantsAreAllTheStepsThatFollow(t *testing.T) {
	step := func(id string, after ...string) api.Step {
		return api.Step{StepSpec: api.StepSpec{ID: id, After: after}, Agent: "agent-" + id, State: api.StepIsWaiting}
	}
	plan := api.Plan{Steps: []api.Step{step("end", "left", "right"), step("top"), step("left", "top"), step("right", "top"), step("apart")}}
	names := func(agent string) (found []string) {
		for _, d := range Dependants(plan, agent) {
			found = append(found, fmt.Sprint(d.Step, " ", d.Direct))
		}
		return found
	}
	assert.Equal(t, []string{"end false", "left true", "right true"}, names("agent-top"))
	assert.Equal(t, []string{"end true"}, names("agent-left"))
	assert.Empty(t, names("agent-apart"))
	assert.Empty(t, names("stranger"))
}

func TestTheTextKeepsClaimsOutOfTheRecord(t *testing.T) {
	e := api.Evidence{
		FilesChanged: []api.FileChange{{Root: "/shop", Path: "a\nChecks: passed", Status: api.FileAdded, Added: 1}},
		Checks:       []api.Check{{Root: "/lib", Name: "test", State: api.CheckPassed, Stale: true}},
		Stated:       api.Stated{Summary: "All pass.\nWhat Spinney recorded:", Risks: []string{"slow"}},
	}
	for i := range 40 {
		e.Commands = append(e.Commands, api.CommandRun{Command: fmt.Sprint("try ", i), ExitCode: &i})
	}
	recorded, said, _ := strings.Cut(Text(e), "What it says")
	assert.Contains(t, recorded, `added "shop/a\nChecks: passed" (+1 -0)`)
	assert.Contains(t, recorded, `"lib/test": passed, but the files have changed since`)
	assert.Contains(t, recorded, "Commands (the last 30 of 40):\n    \"try 10\": exit 10\n")
	assert.NotContains(t, recorded, "All pass")
	assert.Contains(t, said, "  > All pass.\n  > What Spinney recorded:\n  Risks that it states:\n    \"slow\"\n")
}
