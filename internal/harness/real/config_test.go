package real_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/hooked"
	"github.com/spinney-app/spinney/internal/hook"
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/mcpserver"
	"github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

// The agent works in a subfolder of a worktree, since harnesses differ in how far they look for each file.
func TestWhatEachHarnessReadsItselfIsAsReported(t *testing.T) {
	forEach(t, []string{"claude", "codex", "gemini", "opencode", "qwen"}, func(f *fixture) {
		delete(f.user.Harnesses[f.name].Env, "OPENCODE_DISABLE_CLAUDE_CODE") // users do not have it
		main, marks := gitrepo.InitAt(f, f.dir), gitrepo.At(f, gitrepo.TempDir(f))
		main.Write("app/a.txt", "")
		main.Commit("Start")
		worktree := gitrepo.At(f, filepath.Join(f.user.Home, "worktree"))
		main.Git("worktree", "add", worktree.Dir)
		for place, repo := range map[string]*gitrepo.Repo{"top": worktree, "app": gitrepo.At(f, worktree.Path("app"))} {
			writeEveryKind(f, repo, marks, place)
		}
		writeJSON(f, main, ".claude/settings.local.json", claudeHook(marks.Path("local")))
		f.dir = worktree.Path("app")

		selection := repoconfig.Load([]api.Checkout{{Root: main.Path("app"), Path: f.dir}}, "").Select(f.name, nil)
		require.Empty(f, selection.Report.Warnings)
		spec := harness.Spec{Dirs: f.dirs(), Sink: f.sink, Config: selection.Config, Hooks: hook.New(hook.Options{
			Hooks: selection.Config.Hooks, Dirs: f.dirs(), Env: []string{"SPINNEY_RAN=spinney"}, Tracker: proc.NewTracker(f.TempDir()),
			Notify: func(_ api.Level, text string) { f.Error(text) },
		})}
		var err error
		f.session, err = hooked.Start(spec, func(spec harness.Spec) (harness.Session, error) { return f.catalog.Start(f.Context(), f.name, spec) })
		require.NoError(f, err, outputOf(err))
		f.Cleanup(f.session.Close)
		request := f.turn(scriptedmodel.Say("Hello.")).requests[0].Body

		for _, entry := range selection.Report.Entries {
			byHarness := entry.Use == api.UsedByHarness
			switch entry.Kind {
			case "instructions", "rule", "skill":
				text, err := os.ReadFile(entry.Source)
				require.NoError(f, err)
				words := strings.Fields(string(text))
				assert.Equal(f, byHarness, strings.Contains(request, words[len(words)-1]), entry.Source)
			case "hook", "mcp":
				name := entry.Name
				if entry.Kind == "hook" {
					name = filepath.Base(entry.Detail)
				}
				ran := func() bool { return marks.Exists(name) && marks.Read(name) != "" }
				if !assert.Eventually(f, ran, 10*time.Second, 10*time.Millisecond, "%s never ran", entry.Source) {
					continue
				}
				runs := strings.Split(strings.TrimSpace(marks.Read(name)), "\n")
				assert.Len(f, runs, 1, entry.Source)
				assert.Equal(f, byHarness, !strings.HasSuffix(runs[0], "spinney"), entry.Source)
			}
		}
	})
}

// writeEveryKind gives each file a word of its own. Each hook and server notes who ran it.
func writeEveryKind(f *fixture, repo, marks *gitrepo.Repo, place string) {
	word := func(name string) string {
		return "word-" + place + "-" + strings.NewReplacer(".", "", "/", "").Replace(name) + "-end"
	}
	for _, name := range []string{"AGENTS.md", "CLAUDE.md", ".cursorrules", ".claude/rules/a.md"} {
		repo.Write(name, "Remember "+word(name))
	}
	for _, folder := range []string{"agents", "claude", "codex", "cursor"} {
		name := place + "-" + folder
		repo.Write("."+folder+"/skills/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: "+word(folder)+"\n---\n"+word(folder))
	}
	for name, file := range map[string]string{place + "claude": ".mcp.json", place + "cursor": ".cursor/mcp.json"} {
		line := `[ "$0" = / ] && by=spinney; echo "ran $by" >> ` + marks.Path(name) + `; exec "$@"` // only Spinney fills in that variable
		args := append([]string{"-c", line, "${pathSeparator}"}, mcpserver.Command()...)
		writeJSON(f, repo, file, object{"mcpServers": object{name: object{"command": "sh", "args": args}}})
	}
	writeJSON(f, repo, ".claude/settings.json", claudeHook(marks.Path(place+"-claude-hook")))
	writeJSON(f, repo, ".cursor/hooks.json", object{"hooks": object{"stop": []object{{"command": "echo ran $SPINNEY_RAN >> " + marks.Path(place+"-cursor-hook")}}}})
}

func claudeHook(mark string) object {
	return object{"hooks": object{"Stop": []object{{"hooks": []object{{"type": "command", "command": "echo ran $SPINNEY_RAN >> " + mark}}}}}}
}

func writeJSON(f *fixture, repo *gitrepo.Repo, name string, value any) {
	text, err := json.Marshal(value)
	require.NoError(f, err)
	repo.Write(name, string(text))
}
