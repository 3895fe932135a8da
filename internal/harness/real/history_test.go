package real_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/harness/catalog"
	"github.com/spinney-app/spinney/internal/testkit/isolate"
	"github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

func TestAHarnessCarriesOnFromItsOwnHistoryOnAnotherMachineAndBack(t *testing.T) {
	forEach(t, []string{"claude", "codex", "gemini", "opencode", "qwen"}, func(f *fixture) {
		home, homeDir := f.user, f.dir
		away := isolate.NewUser(f, f.model.URL)
		awayDir := filepath.Join(away.Home, "elsewhere")
		require.NoError(f, exec.Command("git", "init", "--quiet", awayDir).Run())
		f.start("")
		prompts := []string{f.turn(scriptedmodel.Say("Done at home.")).prompt}

		moveTo := func(user isolate.User, dir string, knownThere bool) {
			session := f.session.ID()
			f.session.Close()
			history, content, err := f.catalog.OpenHistory(f.Context(), catalog.Conversation{Harness: f.name, Session: session, Dir: f.dir})
			require.NoError(f, err)
			f.user, f.dir = user, dir
			require.NoError(f, f.catalog.PutHistory(f.Context(), catalog.Conversation{Harness: f.name, Session: session, Dir: dir}, history, content, knownThere))
			require.NoError(f, content.Close())

			f.start(session)
			require.True(f, f.session.Resumed())
			turn := f.turn(scriptedmodel.Run("echo here > marker"), scriptedmodel.Say("Done."))
			for _, earlier := range prompts {
				f.mentions(turn.last(), earlier)
			}
			require.Equal(f, "here\n", f.read("marker"), "it works in the new folder")
			prompts = append(prompts, turn.prompt)
		}
		moveTo(away, awayDir, false)
		moveTo(home, homeDir, true)
	})
}
