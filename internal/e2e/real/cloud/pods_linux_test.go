package cloud

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

func TestAnAgentFinishesWithHomeStoppedEvenIfItsPodIsKilled(t *testing.T) {
	w := newWorld(t, "")
	killed, away := model.NewGate(), model.NewGate()
	w.model.Script("Work all night.",
		model.Write("evening.txt", "evening\n"), model.Say("Never sent.").After(killed),
		model.Write("morning.txt", "morning\n").After(away), model.Say("Finished at dawn."))
	agent := w.start("cloud", "Work all night.")
	w.reach(agent.ID, killed)
	w.Until(w.c, agent.ID, func(a api.Agent) bool { return a.Host == "cloud" && a.Moving == nil })

	w.Run("daemon", "stop")
	admin(t, "delete", "pod", podOf(agent)+"-0", "--wait=false")
	w.reach(agent.ID, away)
	away.Open()
	inPod(t, podOf(agent), "/data/spinney/bin/spinney wait "+agent.ID)
	// Meanwhile Spinney was updated, or so it seems.
	inPod(t, podOf(agent), "cd /data/spinney/bin && cp spinney other && echo >>other && mv other spinney && rm spinney.id")

	w.c = w.Connect()
	agent = w.done(agent.ID)
	log, diff := w.Run("log", agent.ID), w.Run("diff", agent.ID)
	assert.Equal(t, 1, strings.Count(log, "Finished at dawn."), log)
	assert.Contains(t, log, "The pod ended, and the agent carries on")
	assert.Contains(t, diff, "+evening\n")
	assert.Contains(t, diff, "+morning\n")
	w.requireWhole(agent.ID)
	assert.Equal(t, strings.Fields(inPod(t, podOf(agent), "sha256sum /data/spinney/bin/spinney"))[0], fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(program(t)))(t))))
	admin(t, "wait", "pod/"+podOf(agent)+"-0", "--for=jsonpath={.status.containerStatuses[0].restartCount}=1", "--timeout=2m")
}

func TestAPodIsSetUpSleepsWakesAndIsRemovedWithItsWorkSaved(t *testing.T) {
	const egress = `"egress": {"cidrs": ["0.0.0.0/0", "::/0"], "except": ["192.0.2.0/24"]}`
	w := newWorld(t, egress)
	w.repo.Write(".cursor/environment.json", `{"install": "echo install >>$HOME/ran", "start": "echo start >>$HOME/ran",
		"terminals": [{"name": "watch", "command": "echo terminal >>$HOME/ran; exec sleep 1000"}]}`)
	w.repo.Commit("Describe the pod")
	ran := func(name string, lines int) string {
		return inPod(t, name, fmt.Sprintf(`until [ "$(wc -l <$HOME/ran)" -ge %d ]; do sleep 0.1; done; echo $(cat $HOME/ran)`, lines))
	}
	w.model.Script("Begin.", model.Write("first.txt", "first\n"), model.Run(`echo shown >"$SPINNEY_ARTIFACTS/run.log"`))
	agent := w.start("cloud", "Begin.")
	name := podOf(agent)
	for _, command := range []string{"echo install", "echo start"} {
		asking := w.Until(w.c, agent.ID, func(a api.Agent) bool { return !a.Status.Busy() })
		require.Equal(t, api.StatusNeedsYou, asking.Status, "%+v", asking.Error)
		require.Contains(t, asking.Error.Output, command)
		assert.NotContains(t, inPod(t, name, "cat $HOME/ran || true"), strings.Fields(command)[1])
		must(w.c.AnswerSetup(w.Ctx, agent.ID, api.SetupApprove))(t)
	}
	agent = w.done(agent.ID)
	assert.Equal(t, "install start terminal", ran(name, 3))

	assert.ElementsMatch(t, []string{"statefulset", "pod", "persistentvolumeclaim", "secret", "networkpolicy"}, resources(t, name))
	assert.NotContains(t, admin(t, "get", "statefulset/"+name, "pod/"+name+"-0", "secret/"+name, "--output=yaml"), key)
	assert.Equal(t, key, inPod(t, name, "echo $"+keyVariable))
	assert.Empty(t, inPod(t, name, `grep -rlF "$`+keyVariable+`" /data; true`), "the volume holds no secret")
	assert.Empty(t, inPod(t, name, "ls /var/run/secrets; true"), "the pod has no token for the cluster")

	w.setCloud(egress + `, "idleMinutes": 0.02`)
	w.Until(w.c, agent.ID, func(a api.Agent) bool { return a.Remote.Link == api.LinkAsleep })
	w.untilGone(name, "pod", "secret")
	assert.Equal(t, "0", admin(t, "get", "statefulset", name, "--output=jsonpath={.spec.replicas}"))
	w.setCloud(egress)
	w.Run("daemon", "stop")
	w.c = w.Connect()
	assert.Contains(t, w.Run("diff", agent.ID), "+first\n")
	assert.Contains(t, w.Run("log", agent.ID), "first.txt")
	artifact := func() string {
		return string(must(os.ReadFile(strings.TrimSpace(w.Run("artifacts", agent.ID, "run.log", "--save", t.TempDir()))))(t))
	}
	assert.Equal(t, "shown\n", artifact())
	assert.NotContains(t, resources(t, name), "pod", "neither a restart nor reading wakes it")

	script := w.model.Script("Wake up.", model.Write("second.txt", "second\n"))
	w.Run("send", agent.ID, "Wake up.")
	assert.Contains(t, script.Requests()[0].Body, "Begin.")
	assert.Equal(t, "install start terminal start terminal", ran(name, 5))

	assert.Nil(t, must(w.c.WithdrawHostSecret(w.Ctx, "cloud", keyVariable))(t).Undelivered)
	assert.Empty(t, admin(t, "get", "secret", name, "--output=jsonpath={.data}"))

	idea := inPod(t, name, "cd "+host.Quote(agent.Checkouts[0].Path)+` && echo unseen >third.txt &&
		git branch idea "$(git -c user.name=owner -c user.email=owner@example.com commit-tree -p HEAD -m Idea 'HEAD^{tree}')" && git rev-parse idea`)
	saved := "refs/spinney/set-aside/" + agent.ID + "/branches/idea-" + idea[:8]
	assert.Contains(t, w.Run("discard", "--json", agent.ID), saved)
	assert.Equal(t, idea, w.repo.Git("rev-parse", saved))
	w.untilGone(name, "networkpolicy")
	assert.Empty(t, resources(t, name))
	assert.Equal(t, "shown\n", artifact())
	w.Run("restore", agent.ID)
	agent = w.agent(agent.ID)
	require.Equal(t, api.HostLocal, agent.Host)
	work := gitrepo.At(t, agent.Checkouts[0].Path)
	assert.Equal(t, "first\nsecond\nunseen\n", work.Read("first.txt")+work.Read("second.txt")+work.Read("third.txt"))
}

func TestAnOutOfMemoryKillIsExplainedAndTheTurnCarriesOn(t *testing.T) {
	w := newWorld(t, `"resources": {"requests": {"cpu": "50m"}, "limits": {"memory": "200Mi"}}`)
	// Each is smaller than the daemon, so that is what the kernel picks.
	const hogs = `for i in $(seq 200); do { head -c 4000000 /dev/zero | tr '\0' x; sleep 1000; } | tail & done; wait`
	w.model.Script("Use it all.", model.Run(hogs), model.Say("I will use less."))
	agent := w.start("cloud", "Use it all.")

	notice := w.untilItem(agent.ID, func(item api.Item) bool { return strings.Contains(item.Text, "out of memory") })
	assert.Contains(t, notice.Text, "at its limit of 200Mi")
	w.done(agent.ID)
	assert.Contains(t, w.Run("log", agent.ID), "I will use less.")
	w.requireWhole(agent.ID)
}

func TestAHostsTestTriesAPodAndLeavesNothing(t *testing.T) {
	w := newWorld(t, "")
	w.setHost("tried", w.hosts["cloud"]) // its name marks its objects, since other tests try pods too
	check := must(w.c.CheckHost(w.Ctx, "tried", api.CheckHost{Model: "lab/m1"}))(t)
	require.True(t, check.OK && check.Reached, "%+v", check.Findings)
	assert.True(t, slices.ContainsFunc(check.Findings, func(f api.HostFinding) bool { return f.Name == "Trial pod" }))
	assert.Empty(t, resources(t, host.PodName("tried", "check*")))
}

func TestAHarnessThatTheImageCannotInstallIsRefusedWithTheFix(t *testing.T) {
	w := newWorld(t, `"idleMinutes": 0.02`)
	agent := must(w.c.StartAgent(w.Ctx, api.StartAgent{Workspace: w.workspace, Host: "cloud", Harness: "qwen", Prompt: "Never sent."}))(t).Agent
	agent = w.Expect(w.c, agent.ID, api.StatusFailed)
	assert.Equal(t, api.HostLocal, agent.Host)
	assert.Equal(t, api.CodeHarnessMissing, agent.Error.Code)
	assert.Contains(t, agent.Error.Message, "Set the host's image to one that has Node.js 22 or newer, with npm.")
	w.untilGone(podOf(agent), "persistentvolumeclaim")
}

func TestTenAgentsWorkInTheCloudAtOnce(t *testing.T) {
	w := newWorld(t, "")
	var agents []api.Agent
	var gates []*model.Gate
	for i := range 10 {
		task, gate := fmt.Sprintf("Do task %d.", i), model.NewGate()
		w.model.Script(task, model.Run("hostname >where.txt").After(gate))
		agents, gates = append(agents, w.start("cloud", task)), append(gates, gate)
	}
	for i, gate := range gates {
		w.reach(agents[i].ID, gate)
	}
	for _, gate := range gates { // only now that all ten are in the middle of a turn
		gate.Open()
	}
	for _, agent := range agents {
		assert.Equal(t, "cloud", w.done(agent.ID).Host)
		assert.Contains(t, w.Run("diff", agent.ID), "+"+podOf(agent)+"-0\n")
	}
}
