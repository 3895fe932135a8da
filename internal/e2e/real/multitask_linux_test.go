package real

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

func TestClaudeCodeMultitasksOverThreeRepositories(t *testing.T) {
	w := newWorld(t)
	c := w.Connect()
	w.Run("provider", "add", "lab", w.model.URL+"/v1")
	dir, args := gitrepo.TempDir(t), []string{"multitask", "--json", "--trust", "--harness", "claude"}
	var repos []*gitrepo.Repo
	for _, name := range []string{"shared", "api", "web"} {
		repo := gitrepo.InitAt(t, filepath.Join(dir, name))
		if name == "shared" {
			repo.Write("price.sh", "price() { echo \"$1\"; }\n")
			repo.Write(".spinney/project.json", `{"checks": {"test": "sh -n price.sh"}}`)
		} else {
			repo.Write("main.sh", ". ../shared/price.sh\nprice 5\n")
			repo.Write(".spinney/project.json", `{"checks": {"test": "test \"$(sh main.sh)\" = '5 EUR'"}}`)
		}
		repo.Commit("Begin")
		repos, args = append(repos, repo), append(args, "--workspace", repo.Dir)
	}

	w.model.Script("Give prices a currency", model.FindMCP("spinney", "propose_plan"), model.CallMCP("spinney", "propose_plan", api.PlanSpec{
		DeferChecks: true,
		Steps: []api.StepSpec{
			{ID: "shared", Prompt: "Change the library's interface.", Owns: []string{"shared/**"}, Harness: "codex"},
			{ID: "api", Prompt: "Update the API's call.", Owns: []string{"api/**"}, After: []string{"shared"}, Harness: "codex"},
			{ID: "web", Prompt: "Update the web app's call.", Owns: []string{"web/**"}, After: []string{"shared"}, Harness: "builtin", Model: "lab/m1"},
		},
	}))
	// Without this, the parent would follow the script of the last prompt in its own plan.
	w.model.Script("The plan of 3 steps has started", model.Say("The subagents are at work."))
	w.model.Script("Change the library's interface.",
		model.Edit("price.sh", `price() { echo "$1"; }`, `format_price() { echo "$1 $2"; }`), model.Say("It is now format_price AMOUNT CURRENCY."))
	inAPI := w.model.Script("Update the API's call.", model.Edit("../api/main.sh", "price 5", "format_price 5 EUR"))
	inWeb := w.model.Script("Update the web app's call.", model.Read("../shared/price.sh"), model.Read("../web/main.sh"), model.Edit("../web/main.sh", "price 5", "format_price 5 EUR"))
	report := w.model.Script("Tell the user what was done", model.Say("Prices have a currency."))

	var parent api.Agent
	require.NoError(t, json.Unmarshal([]byte(w.Run(append(args, "Give prices a currency")...)), &parent))

	plan, err := c.Plan(w.Ctx, parent.ID)
	require.NoError(t, err)
	assert.Equal(t, "3 steps merged, and the checks pass.", plan.Detail)
	assert.Len(t, parent.Checks, 3)
	assert.Equal(t, api.VerdictPassed, api.VerdictOf(parent.Checks))
	for i, step := range plan.Steps {
		child, err := c.Agent(w.Ctx, step.Agent)
		require.NoError(t, err)
		assert.Equal(t, 1, step.Files, step.ID)
		assert.Equal(t, step.Harness, child.Agent.Harness)
		assert.Contains(t, gitrepo.At(t, parent.Checkouts[i].Path).Git("diff"), "+format_price")
		assert.Empty(t, repos[i].Git("status", "--porcelain"))
	}
	assert.Contains(t, inAPI.Requests()[0].Body, "format_price AMOUNT CURRENCY", "a step is told what the one before it reported")
	assert.Contains(t, inWeb.Requests()[1].Body, "format_price() {", "and starts from its files")
	assert.Contains(t, report.Requests()[0].Body, "web/main.sh")
	assert.Empty(t, w.model.Rejections())
}
