package cloud

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/host/kube"
)

var site = host.Site{Host: "cloud", Pod: host.PodName("cloud", "a")}

func TestAPodSleepsAndGoesOnlyWhenNothingNeedsIt(t *testing.T) {
	const idle, retention, atOnce = 10 * time.Minute, 24 * time.Hour, time.Duration(-1)
	begun := time.Now()
	there := func(id string, change func(*api.Agent)) api.Agent {
		a := api.Agent{ID: id, Host: site.Host, Remote: &api.Remote{Pod: site.Pod}, Status: api.StatusDone}
		if change != nil {
			change(&a)
		}
		return a
	}
	status := func(s api.Status) func(*api.Agent) { return func(a *api.Agent) { a.Status = s } }
	discard := func(a *api.Agent) { a.Discarded = &api.Discarded{} }
	done, home := there("a", nil), api.Agent{ID: "a", Host: api.HostLocal}
	left := record{Used: true, LeftAt: begun, Asleep: true}

	for name, c := range map[string]struct {
		record  record
		agents  []api.Agent
		offline bool
		want    chore
		after   time.Duration
	}{
		"done":                {agents: []api.Agent{done}, want: putToSleep, after: idle},
		"asleep":              {record: record{Asleep: true}, agents: []api.Agent{done}, offline: true},
		"awake with no link":  {agents: []api.Agent{done}, offline: true, want: putToSleep, after: idle},
		"an approval is open": {agents: []api.Agent{there("a", status(api.StatusNeedsYou))}},
		"a resume is set":     {agents: []api.Agent{there("a", func(a *api.Agent) { a.Status, a.Pause = api.StatusWaiting, &api.Pause{ResumeAt: &begun} })}},
		"paused at its budget": {
			agents: []api.Agent{there("a", func(a *api.Agent) { a.Status, a.Pause = api.StatusNeedsYou, &api.Pause{} })}, want: putToSleep, after: idle,
		},
		"a check runs":     {agents: []api.Agent{there("a", func(a *api.Agent) { a.Checks = []api.Check{{State: api.CheckRunning}} })}},
		"a subagent works": {agents: []api.Agent{done, there("b", status(api.StatusWorking))}},
		"a subagent is on its way back": {
			agents: []api.Agent{done, {ID: "b", Parent: new("a"), Moving: &api.Moving{}}},
		},
		"being moved to":           {agents: []api.Agent{{ID: "a", Moving: &api.Moving{}}}},
		"a move there failed":      {agents: []api.Agent{home}, want: remove, after: spareTime},
		"just left":                {record: record{Used: true, LeftAt: begun}, agents: []api.Agent{home}, want: putToSleep, after: spareTime},
		"left, and asleep":         {record: left, agents: []api.Agent{home, there("b", discard)}, offline: true, want: remove, after: retention},
		"discarded at home":        {record: left, agents: []api.Agent{{ID: "a", Discarded: &api.Discarded{}}}, want: remove, after: atOnce},
		"discarded only there":     {agents: []api.Agent{there("a", discard)}, want: putToSleep, after: idle},
		"a host's test":            {},
		"a host's test, abandoned": {offline: true, want: remove, after: spareTime},
	} {
		t.Run(name, func(t *testing.T) {
			agents := map[string]api.Agent{}
			for _, a := range c.agents {
				agents[a.ID] = a
			}
			s := situationOf(site, agents)
			s.linked, s.idle, s.retention = !c.offline, idle, retention
			got, at := pod{record: c.record, activeAt: begun}.nextChore(s)
			require.Equal(t, c.want, got)
			if c.after == atOnce {
				assert.Zero(t, at)
			} else if got != noChore {
				assert.Equal(t, c.after, at.Sub(begun))
			}
		})
	}
}

func TestAPodIsFoundWhereItWasMadeAfterARestart(t *testing.T) {
	dir, place := t.TempDir(), kube.Place{Context: "first", Namespace: "agents"}
	require.NoError(t, openLedger(dir).opening(site, place))

	tender := NewTender(Options{Dir: dir})
	d := &driver{t: tender, site: site, spec: api.KubernetesSpec{Context: "second"}}
	assert.Subset(t, d.Command(t.Context(), "true").Args, []string{"--context=first", "--namespace=agents"})
	require.NoError(t, tender.ledger.forget(site.Pod))
	assert.Empty(t, openLedger(dir).all())
}
