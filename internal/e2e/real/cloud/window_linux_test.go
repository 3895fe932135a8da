package cloud

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
	"github.com/spinney-app/spinney/internal/testkit/window"
)

func TestTheWindowAddsAClusterAndTakesAnAgentThroughAPodsLife(t *testing.T) {
	w := newWorld(t, "")
	clear(w.hosts)
	w.writeSettings()
	w.model.Script("Raise the price.", model.Write("price.txt", "twelve euros\n"), model.Say("Raised."))
	agent := w.done(w.start("local", "Raise the price.").ID)
	page := window.NewDesktop(t).Open(program(t)+"-desktop", w.Env)
	press := func(name string) { page.Click(window.Role("button", name)) }
	see := func(what window.Locator, picture string) {
		page.WaitFor(what)
		page.Screenshot(filepath.Join(t.ArtifactDir(), picture+".png"))
	}

	page.Click(window.Role("link", "Raise the price"))
	press("Move to cloud")
	page.Click(window.Text("A Kubernetes cluster"))
	page.Fill(window.Label("Name"), "cloud")
	page.Fill(window.Label("Image"), agentImage)
	page.Fill(window.Label("CPU request"), "50m")
	page.Fill(window.Label("Volume size"), "1Gi")
	see(window.Text("Set up your cloud"), "guide")
	press("Add and test")
	see(window.Role("listitem", "Trial pod"), "test")
	press("Send " + keyVariable)
	press("Send to cloud")
	press("Continue")
	see(window.Text("Goes with it"), "preview")
	press("Move to cloud")
	see(window.Role("link", "Runs on cloud"), "there")

	page.Click(window.Role("tab", "Files"))
	page.WaitFor(window.Role("treeitem", "price.txt"))
	w.setCloud(`"idleMinutes": 0.02`)
	page.WaitFor(window.Role("link", "Runs on cloud · Asleep"))
	w.setCloud("")
	page.Eval(`dispatchEvent(new Event("focus"))`, nil)
	for _, tab := range [][2]string{
		{"Checks", "No checks yet"}, {"Plan", "No plan"}, {"Preview", "Add a run script"}, {"Terminal", "No terminal is open"}, {"Changes", "twelve euros"},
	} {
		page.Click(window.Role("tab", tab[0]))
		page.WaitFor(window.Text(tab[1]))
	}
	page.Reload()
	see(window.Text("twelve euros"), "asleep")
	assert.Equal(t, api.LinkAsleep, w.agent(agent.ID).Remote.Link, "looking at it does not wake it")

	w.model.Script("Say where.", model.Run("hostname >where.txt"), model.Say("In a pod."))
	page.Fill(window.Label("Follow-up"), "Say where.")
	page.Press("Return")
	see(window.Text("Connecting to its pod on cloud"), "waking")
	page.WaitFor(window.Text(podOf(agent) + "-0"))
	page.Click(window.Role("tab", "Terminal"))
	press("New terminal")
	page.WaitUntil(`document.activeElement.closest("[data-terminal=attached]")`)
	page.Type("echo typed-in-$SPINNEY_HOME\n")
	see(window.Text("typed-in-/data/spinney"), "terminal")

	press("Move to local")
	see(window.Text("Goes with it"), "back")
	press("Move to local")
	see(window.Text("This agent moved back from cloud"), "home")
	assert.Equal(t, podOf(agent)+"-0\n", gitrepo.At(t, agent.Checkouts[0].Path).Read("where.txt"))

	press("Agent actions")
	page.Click(window.Role("menuitem", "Discard worktree"))
	page.WaitFor(window.Role("region", "Discarded"))
	w.untilGone(podOf(agent), "persistentvolumeclaim")
	assert.Empty(t, resources(t, podOf(agent)))
}
