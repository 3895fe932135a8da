package real_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

func TestEveryRootIsReachedAndJudged(t *testing.T) {
	forBoth(t, func(f *fixture) {
		lib := filepath.Join(f.user.Home, "shared lib")
		f.user.WriteFile(f, "shared lib/CLAUDE.md", "The library is written in Esperanto.\n")
		f.user.WriteFile(f, "shared lib/lib.txt", "old\n")
		require.NoError(f, exec.Command("git", "init", "--quiet", lib).Run())
		f.others, f.permissions = []string{lib}, api.PermissionsEdits
		f.start("")

		turn := f.turn(model.Read(filepath.Join(lib, "lib.txt")), model.Edit("../shared lib/lib.txt", "old", "new"), model.Write("../outside.txt", "x\n"))

		assert.Contains(f, turn.requests[0].Body, lib, "the model is told of it")
		if f.name == "claude" {
			assert.Contains(f, turn.requests[0].Body, "Esperanto")
		}
		assert.Equal(f, "new\n", f.read("../shared lib/lib.txt"))
		assert.NoFileExists(f, f.path("../outside.txt"))

		f.permissions = api.PermissionsAsk
		f.turn(model.Write(filepath.Join(lib, "unasked.txt"), "x\n"))
		assert.NoFileExists(f, filepath.Join(lib, "unasked.txt"))
	})
}

func TestASessionFollowsAMoveAndItsUndo(t *testing.T) {
	forBoth(t, func(f *fixture) {
		require.True(f, f.catalog.ResumesElsewhere(f.name))
		main, worktree := f.dir, filepath.Join(f.user.Home, "worktrees", "fix")
		for _, args := range [][]string{{"commit", "--allow-empty", "--message=Start"}, {"worktree", "add", worktree}} {
			require.NoError(f, exec.Command("git", append([]string{"-C", main, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...).Run())
		}
		f.start("")
		said := []string{f.turn(model.Say("Noted.")).prompt}

		for _, move := range [][2]string{{main, worktree}, {worktree, main}} {
			f.session.Close()
			f.dir = move[1]
			f.start(f.session.ID())
			require.True(f, f.session.Resumed())
			name := filepath.Base(f.dir) + ".txt"

			turn := f.turn(model.Write(name, "x\n"), model.Run("pwd > pwd.txt"))

			for _, earlier := range said {
				assert.Contains(f, turn.requests[0].Body, earlier)
			}
			said = append(said, turn.prompt)
			assert.Equal(f, "x\n"+f.dir+"\n", f.read(name)+f.read("pwd.txt"))
			assert.NoFileExists(f, filepath.Join(move[0], name))
			assert.NoError(f, os.Remove(f.path("pwd.txt")))
		}
	})
}
