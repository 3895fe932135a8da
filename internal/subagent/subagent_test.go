package subagent

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/store/db"
)

func aMember(status api.Status, row db.SubagentReport) member {
	return member{api.Agent{ID: "a1", Title: "Child", Status: status, Turns: 1}, row}
}

func TestEveryToolIsKnownAsSpinneysOwn(t *testing.T) {
	for _, tool := range new(Service).tools() {
		assert.True(t, harness.IsOwnTool("spinney:"+tool.Name), "%s would need approval", tool.Name)
	}
}

func TestWhatAParentWaitsFor(t *testing.T) {
	var fresh db.SubagentReport
	working, told := aMember(api.StatusWorking, fresh), aMember(api.StatusFailed, db.SubagentReport{Turn: 1})
	paused, shelved := aMember(api.StatusStopped, fresh), aMember(api.StatusInterrupted, told.row)
	paused.Pause, shelved.Archived = &api.Pause{Reason: api.PauseUser}, true
	for _, c := range []struct {
		members            []member
		summary            string
		needsYou, waitEnds bool
	}{
		{[]member{told, shelved}, "", false, true},
		{[]member{working, aMember(api.StatusDone, fresh), told}, "Waiting for 2 subagents", false, false},
		{[]member{aMember(api.StatusNeedsYou, fresh)}, "A subagent needs you", true, false},
		{[]member{aMember(api.StatusInterrupted, fresh)}, "A subagent needs you", true, true},
		{[]member{paused, working}, "Waiting for 1 subagent", false, false},
		{[]member{paused}, "1 subagent paused", true, true},
		{[]member{aMember(api.StatusDone, db.SubagentReport{Turn: 1, Untold: true})}, "Has 1 result to read", false, true},
	} {
		assert.Equal(t, api.Outstanding{Source: source, Summary: c.summary, NeedsYou: c.needsYou}, outstanding(c.members))
		assert.Equal(t, c.waitEnds, waitIsOver(c.members, false), c.summary)
	}
	assert.True(t, waitIsOver([]member{working, aMember(api.StatusDone, db.SubagentReport{Turn: 1, Untold: true})}, true))
}

func TestReportsThatDoNotFitAreLeftForTheNextWait(t *testing.T) {
	long := aMember(api.StatusDone, db.SubagentReport{Turn: 1, Untold: true, Report: strings.Repeat("x", maxTellingBytes+1)})
	other := long
	other.ID = "a2"
	members := []member{long, other}
	ready := batch(members, func(member) bool { return true })
	require.Len(t, ready, 1)
	assert.Contains(t, describeWait(api.Agent{}, members, ready, 0), `"Child" (a2) on : done, with a report`)
}

func TestWhoMayChangeATask(t *testing.T) {
	agents := map[string]api.Agent{"busy": {Status: api.StatusWorking, Parent: new("top")}, "gone": {Status: api.StatusFailed, Parent: new("top")}}
	try := func(status api.TaskStatus, owner, by string, change api.TaskChange) ([]api.Task, error) {
		list := taskList{TaskList: api.TaskList{Tasks: []api.Task{{ID: 7, Text: "Task", Status: status, Owner: owner}}}, lastID: 9}
		err := list.apply(change, by, func(id string) (api.Agent, error) { return agents[id], nil })
		return list.Tasks, err
	}
	claim := api.TaskChange{ID: 7, Status: api.TaskInProgress}
	for _, refused := range []api.TaskChange{claim, {ID: 7, Remove: true}, {ID: 7, Status: api.TaskPending}} {
		_, err := try(api.TaskInProgress, "busy", "sibling", refused)
		assert.True(t, api.HasCode(err, api.CodeRefused), "%+v", refused)
		for _, by := range []string{"busy", "top", ""} {
			_, err = try(api.TaskInProgress, "busy", by, refused)
			assert.NoError(t, err, by)
		}
	}
	_, err := try(api.TaskCompleted, "gone", "sibling", claim)
	assert.True(t, api.HasCode(err, api.CodeRefused), "finished work is not taken up twice")

	tasks, err := try(api.TaskInProgress, "gone", "sibling", claim)
	require.NoError(t, err)
	assert.Equal(t, "sibling", tasks[0].Owner, "a task outlives an owner that failed")
	tasks, err = try(api.TaskPending, "", "", api.TaskChange{Text: " Two\nlines "})
	require.NoError(t, err)
	assert.Equal(t, api.Task{ID: 10, Text: "Two lines", Status: api.TaskPending}, tasks[1])
	for _, bad := range []api.TaskChange{{}, {ID: 8}, {ID: 7, Status: "done"}, {Text: strings.Repeat("é", maxTaskRunes+1)}} {
		_, err = try(api.TaskPending, "", "", bad)
		assert.Error(t, err, "%+v", bad)
	}
}

func TestTheShippedReviewersOnlyRead(t *testing.T) {
	var names []string
	for _, reviewer := range shipped() {
		names = append(names, reviewer.Name)
		assert.True(t, reviewer.ReadOnly && reviewer.Shared, reviewer.Name)
		_, err := tidy(reviewer.DefinitionSpec)
		assert.NoError(t, err)
	}
	assert.Equal(t, []string{"correctness-reviewer", "performance-reviewer", "security-reviewer"}, names)
}

func TestToolsHavePlainSchemas(t *testing.T) {
	schemas := map[string]string{}
	for _, tool := range New(Options{}).tools() {
		text, err := json.Marshal(tool.InputSchema)
		require.NoError(t, err)
		schemas[tool.Name] = string(text)
		assert.NotRegexp(t, `\$ref|"type":\[|"type":"(map|float64|int64|interface)"`, string(text), tool.Name)
	}
	assert.Contains(t, schemas["propose_plan"], `"required":["id","prompt"]`)
	assert.Contains(t, schemas["update_tasks"], `"enum":["pending","in_progress","completed"]`)
}
