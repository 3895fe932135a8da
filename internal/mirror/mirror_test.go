package mirror

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/permit"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

func item(number int, kind api.ItemKind) api.Event {
	return api.Event{Kind: api.EventItemUpdated, Item: &api.Item{Number: number, Kind: kind}}
}

func appended(number int, text string) api.Event {
	return api.Event{Kind: api.EventItemAppended, Appended: &api.Appended{Item: number, Text: text}}
}

func (f *fixture) items() []api.Item {
	return read(f, func(tx *store.Tx) ([]api.Item, error) { return tx.Items(f.mine.ID, 1, 100) })
}

func TestEachEventIsStoredOnceThroughCutsRestartsAndAReplay(t *testing.T) {
	f := newFixture(t)
	f.theirs.Turns, f.theirs.Usage = 1, api.Usage{CostUSD: new(0.25), Turns: 1}
	f.say(api.Event{Kind: api.EventTurnUpdated, Turn: &api.Turn{Number: 1, Status: api.StatusWorking}})
	f.say(item(1, api.ItemMessage))
	f.say(appended(1, "a"))
	f.sayAgent(func(a *api.Agent) { a.Status = api.StatusWorking })
	f.heard(f.mine.ID)

	f.site.become(api.LinkUnreachable)
	f.say(appended(1, "b"))
	f.sayAgent(func(a *api.Agent) { a.Status, a.Activity = api.StatusWorking, "Reconnected" })
	f.until(f.mine.ID, func(a api.Agent) bool { return a.Activity == "Reconnected" && a.Remote.Link == api.LinkConnected })

	f.halt()
	require.NoError(t, f.store.Write(f.ctx, func(tx *store.Tx) error {
		return tx.PutSiteCursor(f.ctx, db.PutSiteCursorParams{Host: pod.Host, Pod: pod.Pod, LogID: "another", Cursor: 2})
	}))
	f.site.become(api.LinkIdle)
	f.sayAgent(func(a *api.Agent) { a.Status, a.Activity = api.StatusWorking, "Meanwhile" })
	f.start()
	f.startedAt = time.Now().Add(time.Hour) // so that a slow machine does not run out of patience
	f.AwaitFirstWord(f.ctx, "")
	assert.Equal(t, "Meanwhile", f.until(f.mine.ID, func(api.Agent) bool { return true }).Activity)
	f.say(api.Event{Kind: "weather.changed"}, `"weather":{"rain":true}`, `"Agent":{"id":"forged"}`)
	f.sayAgent(func(a *api.Agent) { a.Unread, a.Usage.CostUSD = true, new(1.0) })

	assert.True(t, f.heard(f.mine.ID).Unread)
	assert.Equal(t, "ab", f.items()[0].Text)
	events := f.numbered()
	require.Len(t, events, int(f.seq))
	assert.Contains(t, events[7], `"weather":{"rain":true}`)
	assert.NotContains(t, events[7], "forged")
	day := read(f, func(tx *store.Tx) (api.Day, error) { return tx.Day(time.Now()) })
	assert.Equal(t, api.Usage{CostUSD: new(1.0), Turns: 1}, day.Usage)

	inflated := f.theirs
	inflated.Usage.CostUSD = new(100.0)
	f.say(api.Event{Kind: api.EventAgentUpdated, Agent: &inflated, Time: time.Now().AddDate(0, 0, -2)})
	f.sayAgent(func(*api.Agent) {})
	f.heard(f.mine.ID)
	day = read(f, func(tx *store.Tx) (api.Day, error) { return tx.Day(time.Now()) })
	assert.Zero(t, day.Usage.Dollars(), "what was counted on another day is not taken off today's budget")

	_, err := f.agents.Update(f.ctx, f.mine.ID, api.UpdateAgent{Unread: new(false), Pinned: new(true)})
	require.NoError(t, err)
	origin := oplog.Origin{Base: strings.Repeat("b", 40)}
	require.NoError(t, f.agents.Change(f.ctx, []oplog.AgentChange{{Agent: f.mine.ID, Origins: map[string]oplog.Origin{f.mine.Checkouts[0].Root: origin}}}, func(*store.Tx) error { return nil }))
	assert.Equal(t, map[string]oplog.Origin{"0": origin}, (<-f.site.deliveries).Change.Origins)
	assert.Len(t, f.numbered(), int(f.seq), "what is added here takes no number")
	f.sayAgent(func(a *api.Agent) { a.Unread = true })
	now := f.heard(f.mine.ID)
	assert.Equal(t, []any{false, true, origin.Base}, []any{now.Unread, now.Pinned, now.Checkouts[0].Base}, "a change made here stands until the site has it")
}

func TestASiteIsHeardOnlyInWhatIsItsToSay(t *testing.T) {
	f := newFixture(t)
	f.sayAgent(func(a *api.Agent) {
		a.ID, a.Title, a.Workspace, a.Parent, a.Permissions, a.Activity = f.local.ID, "Theirs", "other", &f.local.ID, api.PermissionsAuto, "one\x1b\nline"
		a.Promotion, a.Checks = &api.Promotion{}, []api.Check{{Root: "/site/repository"}}
		a.Harness, a.Terminal, a.Discarded = api.HarnessTerminal, true, &api.Discarded{Operation: api.NewID()}
		a.Budget = api.Budget{Turns: 9}
		c := &a.Checkouts[0]
		c.Path, c.Copy, c.Kind, c.BaseBranch = "/elsewhere", "/elsewhere", api.CheckoutMain, "release"
	})
	want := f.mine
	want.Activity, want.Checks = "one line", []api.Check{{Root: f.mine.Checkouts[0].Root}}
	now := f.heard(f.mine.ID)
	want.Remote = now.Remote
	assert.Equal(t, want, now)
	assert.Equal(t, api.UpdateAgent{Permissions: &want.Permissions, Budget: &want.Budget}, *(<-f.site.deliveries).Update, "what it has beyond what it was given is taken back")

	for _, malform := range []func(*api.Agent){
		func(a *api.Agent) { a.Checkouts[0].Base = "--output=x" },
		func(a *api.Agent) { a.Checkouts[0].Branch = "../HEAD" },
		func(a *api.Agent) { a.Checkouts[0].Changes.Tree = "HEAD" },
		func(a *api.Agent) { a.Checkouts = nil },
		func(a *api.Agent) { a.Status = "splendid" },
		func(a *api.Agent) { a.Usage.CostUSD = new(-5.0) },
		func(a *api.Agent) {
			a.Queue = []api.Message{{ID: api.NewID(), Attachments: []api.Attachment{{ID: "../../token"}}}}
		},
	} {
		f.sayAgent(malform)
	}
	f.say(item(7, api.ItemMessage))
	f.say(appended(1, "for no item"))
	f.say(api.Event{Kind: api.EventTurnUpdated, Turn: &api.Turn{Number: 1, Status: api.StatusWorking, Checkpoints: []api.Checkpoint{{After: "main"}}}})
	f.say(api.Event{Kind: api.EventTurnUpdated, Turn: &api.Turn{Number: 1, Status: api.StatusWorking, EndedAt: new(time.Now())}})
	f.say(api.Event{Kind: api.EventSettingsUpdated, Settings: &api.Settings{}})
	f.say(api.Event{Kind: api.EventAgentUpdated}, `"agent":7`)
	f.heard(f.mine.ID)
	now = f.until(f.mine.ID, func(a api.Agent) bool { return a.Remote.Error != nil })
	want.Remote = now.Remote
	assert.Equal(t, want, now)
	for _, doc := range f.numbered()[1:] {
		assert.Contains(t, doc, eventRefused)
	}

	f.say(item(1, api.ItemApproval))
	localKey := permit.Key(f.local.Workspace, f.local.Checkouts, api.Tool{Kind: api.ToolExecute, Command: "true"})
	asking := item(2, api.ItemApproval)
	asking.Item.Tool, asking.Item.Approval = &api.Tool{Kind: api.ToolExecute, Command: "true"}, &api.Approval{Decision: api.DecisionOpen, Key: localKey, Always: []string{"Shell(*)"}}
	f.say(asking)
	before := f.heard(f.local.ID)
	f.site.emit(api.Event{Kind: api.EventAgentUpdated, AgentID: f.local.ID, Seq: 2, Agent: &f.theirs})
	f.site.emit(api.Event{Kind: api.EventItemUpdated, AgentID: f.mine.ID[:4], Seq: f.seq + 1, Item: &api.Item{Number: 3, Kind: api.ItemMessage}})
	assert.Equal(t, before, f.heard(f.local.ID))
	items := f.items()
	require.Len(t, items, 2)
	assert.Equal(t, api.ItemNotice, items[0].Kind)
	assert.NotContains(t, []string{"", localKey}, items[1].Approval.Key, "no answer to it stands for the same command here")
	assert.Empty(t, items[1].Approval.Always)

	relay := func(answer string) error {
		_, err := f.Relay(f.ctx, Request{Site: pod, Method: http.MethodPost, Path: "/echo", Body: []byte(answer)})
		return err
	}
	require.NoError(t, relay(`{"agent":{"id":"`+f.mine.ID+`"}}`))
	require.Error(t, relay(`{"agent":{"id":"`+f.local.ID+`"}}`), "an answer names only the site's own agents")
	require.Error(t, relay(`{"agentſ":[{"id":"forged"}]}`))

	f.seq++
	f.say(item(3, api.ItemMessage))
	f.until(f.mine.ID, func(a api.Agent) bool {
		return a.Remote.Error != nil && strings.Contains(a.Remote.Error.Message, "history is missing")
	})
	assert.Len(t, f.items(), 2)
}

func TestOnlyASitesOwnSubagentsAndOperationsAreAdopted(t *testing.T) {
	f := newFixture(t)
	f.sayAgent(func(*api.Agent) {})
	born := func(parent *string) string {
		child := f.theirs
		child.ID, child.Parent, child.Subagent, child.Permissions = api.NewID(), parent, &api.Subagent{Step: "step"}, api.PermissionsAuto
		child.Checkouts = []api.Checkout{{Root: "/site/repository", Path: "/site/child", Copy: "/elsewhere", Kind: api.CheckoutMain, Base: commit}}
		f.site.emit(api.Event{Kind: api.EventAgentUpdated, AgentID: child.ID, Seq: 1, Agent: &child})
		return child.ID
	}
	child := born(&f.mine.ID)
	grandchild := born(&child)
	strangers := []string{born(&grandchild), born(&f.local.ID), born(nil)}
	f.theirs.Harness = api.HarnessTerminal
	strangers = append(strangers, born(&f.mine.ID))
	adopted := f.heard(grandchild)
	assert.Equal(t, []any{pod.Host, pod.Pod, child, api.PermissionsEdits, api.Subagent{Depth: 2, Step: "step"}},
		[]any{adopted.Host, adopted.Remote.Pod, *adopted.Parent, adopted.Permissions, *adopted.Subagent})
	assert.Equal(t, []api.Checkout{{Root: f.mine.Checkouts[0].Root, Path: "/site/child", Kind: api.CheckoutWorktree, Base: commit, BaseBranch: "main"}}, adopted.Checkouts)
	for _, id := range strangers {
		_, err := f.agents.Get(f.ctx, id)
		assert.True(t, api.HasCode(err, api.CodeNotFound), err)
	}

	ours, renamed := api.NewID(), api.NewID()
	require.NoError(t, f.store.Write(f.ctx, func(tx *store.Tx) error {
		return tx.InsertOperation(f.ctx, db.InsertOperationParams{ID: ours, State: "done", Doc: "{}", Intent: "{}"})
	}))
	for _, op := range []api.Operation{
		{ID: renamed, Kind: api.OperationRename, State: api.OperationDone, Agent: f.mine.ID, Files: []api.OperationFile{{Root: "/site/repository"}}},
		{ID: ours, Kind: api.OperationRename, State: api.OperationUndone, Agent: f.mine.ID},
		{ID: api.NewID(), Kind: api.OperationUndo, State: api.OperationDone, Agent: f.mine.ID, Undoes: ours},
		{ID: api.NewID(), Kind: api.OperationRename, State: api.OperationOpen, Agent: f.mine.ID},
		{ID: api.NewID(), Kind: api.OperationApply, State: api.OperationDone, Agent: f.mine.ID},
		{ID: api.NewID(), Kind: api.OperationRename, State: api.OperationDone, Agent: f.local.ID},
	} {
		f.site.emit(api.Event{Kind: api.EventOperationUpdated, Operation: &op})
	}
	f.heard(f.mine.ID)
	docs := read(f, func(tx *store.Tx) ([]string, error) {
		return tx.OperationDocs(f.ctx, db.OperationDocsParams{Position: 100, Limit: 100})
	})
	require.Len(t, docs, 2)
	assert.Equal(t, "{}", docs[1])
	op, err := f.Mirrored(f.ctx, renamed)
	require.NoError(t, err)
	assert.Equal(t, []string{pod.Host, f.mine.Checkouts[0].Root}, []string{op.Host, op.Files[0].Root})
}

func TestAPodSleepsUntilThereIsAMessageForIt(t *testing.T) {
	f := newFixture(t)
	f.sayAgent(func(a *api.Agent) { a.Status = api.StatusWorking })
	f.heard(f.mine.ID)
	slept, err := f.Sleep(f.ctx, pod)
	require.NoError(t, err)
	assert.False(t, slept, "its agent is at work")
	long := item(1, api.ItemTool)
	long.Item.Tool = &api.Tool{Status: api.ToolDone, Output: "the", OutputBytes: len("the whole")}
	f.say(long)
	f.sayAgent(func(*api.Agent) {})
	slept, err = f.Sleep(f.ctx, pod)
	require.NoError(t, err)
	require.True(t, slept)
	f.until(f.mine.ID, func(a api.Agent) bool { return a.Remote.Link == api.LinkAsleep })

	f.restart()
	f.site.takeDials()
	require.NoError(t, f.agents.Tell(f.ctx, f.mine.ID, "A notice", ""))
	_, err = f.agents.StopNow(f.ctx, f.mine.ID)
	require.NoError(t, err)
	assert.Empty(t, f.Terminals(f.ctx, &f.mine))
	output, err := f.agents.Output(f.ctx, f.mine.ID, 1)
	require.NoError(t, err)
	whole, err := io.ReadAll(output)
	require.NoError(t, errors.Join(err, output.Close()))
	assert.Equal(t, "the whole", string(whole))
	need, err := f.follower(pod).need(f.ctx, map[string]bool{})
	require.NoError(t, err)
	assert.Zero(t, need)

	go func() { // as its daemon would
		for taken := 0; taken < 2; taken++ {
			d := <-f.site.deliveries
			assert.Equal(t, []bool{taken == 0, taken == 1}, []bool{d.Note != nil, d.Letter != nil})
			if d.Letter != nil {
				assert.Equal(t, "Read @/site/worktree/a.txt", d.Letter.Text)
				f.sayAgent(func(a *api.Agent) { a.Delivered, a.Turns, a.Status = d.Number, 1, api.StatusWorking })
			}
		}
	}()
	state, err := f.agents.SendTyped(f.ctx, f.mine.ID, api.SendMessage{Text: "Read @/home/copy/a.txt"})
	require.NoError(t, err)
	assert.True(t, state.Agent.Status.Busy())
	assert.Empty(t, f.until(f.mine.ID, func(a api.Agent) bool { return a.Status == api.StatusWorking }).Queue)
	assert.Equal(t, []string{"asked"}, f.site.takeDials())
}
