package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

func TestTheBuiltInHarnessWorksWithAKeyThatIsThenFoundNowhere(t *testing.T) {
	t.Parallel()
	const pasted, exported, mistyped = "sk-made-up-and-pasted-1111", "sk-made-up-and-exported-2222", "sk-made-up-and-mistyped-3333"
	w := &world{t: t, repo: gitrepo.New(t), Home: testhome.New(t, program(t, "spinney"))}
	w.Env = append(w.Env, "SPARE_KEY="+exported, "ALSO_UNDER_THIS_NAME="+exported, "HARMLESS=shown")
	server, spare := scriptedmodel.Start(t), scriptedmodel.Start(t)
	server.RequireKey(pasted)
	spare.RequireKey("a newer key than the exported one")
	settings := filepath.Join(w.Dir, "settings.json")
	require.NoError(t, os.WriteFile(settings, []byte(`{
  // Mine.
  "providers": {"spare": {"baseUrl": "`+spare.URL+`/v1", "apiKeyEnv": "SPARE_KEY"}}
}`), 0o600))
	w.c = w.Connect()

	var printed strings.Builder
	spinney := func(status int, stdin string, args ...string) string {
		t.Helper()
		cmd := w.Command(args...)
		cmd.Stdin = strings.NewReader(stdin)
		output, err := cmd.CombinedOutput()
		if status != 0 {
			require.ErrorAs(t, err, new(*exec.ExitError))
		}
		require.Equal(t, status, cmd.ProcessState.ExitCode(), "%s", output)
		printed.Write(output)
		return string(output)
	}
	add := []string{"provider", "add", "lab", server.URL, "--api", "anthropic", "--with-key"}
	assert.Contains(t, spinney(2, mistyped, add...), "Nothing was saved")
	assert.Contains(t, spinney(0, pasted+"\n", add...), "--model lab/m1")
	assert.Contains(t, spinney(2, "", "provider", "key", "lab", mistyped), "never an argument")
	assert.Contains(t, spinney(0, "", "provider", "list"), "…2222, in $SPARE_KEY")
	assert.Contains(t, spinney(0, "", "doctor"), "lab (key in the file)")
	assert.Equal(t, "lab/m2", must(w.c.UpdateSettings(w.Ctx, api.UpdateSettings{DefaultModel: new("lab/m2")}))(t).DefaultModel)

	script := server.Script("Add a note",
		scriptedmodel.Write("note.txt", "one\n").Thinking("First the file."), scriptedmodel.Edit("note.txt", "one", "two"),
		scriptedmodel.Run("env"), scriptedmodel.Say("Noted."))
	run := []string{"run", "--workspace", w.repo.Dir, "--trust", "--harness", "builtin", "--permissions", "auto", "Add a note"}
	assert.Contains(t, spinney(0, "", run...), "Noted.")
	assert.Equal(t, "two\n", string(must(os.ReadFile(filepath.Join(w.repo.Dir, "note.txt")))(t)))
	final := script.Requests()[3]
	assert.Equal(t, "m2", final.Model)
	assert.Contains(t, final.Body, "HARMLESS=shown")
	assert.NotContains(t, final.Body, "SPARE_KEY")
	assert.Empty(t, server.Rejections())
	assert.Contains(t, spinney(1, "", append(run, "--model", "spare/m1")...), "The key is from $SPARE_KEY")
	for _, agent := range must(w.c.Agents(w.Ctx, true))(t) {
		spinney(0, "", "log", "--json", agent.ID)
	}

	// holders lists the files that hold any of the keys.
	holders := func() (paths []string) {
		require.NoError(t, filepath.WalkDir(filepath.Dir(w.Dir), func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.Type().IsRegular() {
				if data, _ := os.ReadFile(path); strings.Contains(string(data), "sk-made-up") {
					paths = append(paths, filepath.Dir(path))
				}
			}
			return nil
		}))
		return paths
	}
	assert.Equal(t, []string{filepath.Join(w.Dir, "secrets")}, holders(), "without a keyring, a stored key has its private file")
	assert.Contains(t, spinney(0, "", "provider", "key", "lab", "--remove"), "none needed")
	assert.NotContains(t, spinney(0, "", "provider", "remove", "lab"), "lab")
	assert.Contains(t, string(must(os.ReadFile(settings))(t)), "// Mine.")
	assert.Empty(t, holders())
	assert.NotContains(t, printed.String()+final.Body, "sk-made-up")
}
