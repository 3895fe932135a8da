//go:build unix

package artifact

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/idleagents"
)

const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\x0dIHDR"

type fixture struct {
	*Service
	t     *testing.T
	home  *idleagents.Home
	agent idleagents.Agent
	dir   string
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t, home: idleagents.New(t, gitrepo.New(t).Dir)}
	f.agent = f.home.Start("Shown")
	f.dir = f.home.Agents.ArtifactDir(f.agent.ID)
	require.NoError(t, os.MkdirAll(f.dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(f.home.Dir, "token"), []byte("secret"), 0o600))
	f.restart()
	return f
}

func (f *fixture) restart() {
	f.Service = New(Options{Store: f.home.Store, Agents: f.home.Agents, Home: f.home.Dir, DraftDir: filepath.Join(f.home.Dir, "drafts")})
}

func (f *fixture) at(name string) string { return filepath.Join(f.dir, name) }

func (f *fixture) put(name, content string) {
	require.NoError(f.t, os.MkdirAll(filepath.Dir(f.at(name)), 0o700))
	require.NoError(f.t, os.WriteFile(f.at(name), []byte(content), 0o600))
}

func (f *fixture) look(times int) {
	for range times {
		f.collect(f.t.Context(), f.agent.ID, false)
	}
}

func (f *fixture) endTurn() { f.collect(f.t.Context(), f.agent.ID, true) }

// saved lists each artifact as NAME=CONTENT.
func (f *fixture) saved() (all []string) {
	list, err := f.List(f.t.Context(), f.agent.ID)
	require.NoError(f.t, err)
	for _, a := range list.Artifacts {
		require.NoError(f.t, f.read(f.t.Context(), f.agent.ID, a.ID, func(file io.Reader) error {
			content, err := io.ReadAll(file)
			all = append(all, a.Name+"="+string(content))
			return err
		}))
	}
	return all
}

func (f *fixture) warnings() (text string) {
	items, err := store.Get(f.t.Context(), f.home.Store, func(tx *store.Tx) ([]api.Item, error) { return tx.Items(f.agent.ID, 1, api.MaxArtifacts) })
	require.NoError(f.t, err)
	for _, item := range items {
		if item.Level == api.LevelWarning {
			text += item.Text + "\n"
		}
	}
	return text
}

func (f *fixture) call(in saveInput) error {
	arguments, err := json.Marshal(in)
	require.NoError(f.t, err)
	caller := f.home.Get(f.agent)
	_, err = f.Tools(caller)[0].Run(f.t.Context(), caller, arguments)
	return err
}

func TestEachVersionIsSavedOnceItHasStoppedChanging(t *testing.T) {
	f := newFixture(t)
	f.put("run.log", "1")
	for _, passedOver := range []string{".hidden", ".cache/a", "clip.webm.part", "notes~"} {
		f.put(passedOver, "x")
	}
	f.put("empty", "")
	f.look(1)
	f.put("run.log", "12")
	f.look(1)
	assert.Empty(t, f.saved())
	f.look(3)
	assert.Equal(t, []string{"run.log=12"}, f.saved())

	f.put("run.log", "123")
	f.look(4)
	assert.Len(t, f.saved(), 1, "a later version must stay longer")
	f.look(1)
	f.put("login/shot\n.png", png)
	f.endTurn()
	all := []string{"run.log=12", "run.log=123", "login-shot .png=" + png}
	assert.Equal(t, all, f.saved())

	f.restart()
	f.look(2)
	f.endTurn()
	assert.Equal(t, all, f.saved())
	assert.Empty(t, f.warnings())

	f.put("unsaved.txt", "12")
	require.NoError(t, f.clear(t.Context(), f.agent.ID))
	assert.NoFileExists(t, f.at("run.log"))
	assert.NoFileExists(t, f.at("login/shot\n.png"))
	assert.FileExists(t, f.at("unsaved.txt"), "it is the only copy")
	assert.Equal(t, all, f.saved())
}

func TestContentThatComesBackIsTheLatestVersionAgain(t *testing.T) {
	f := newFixture(t)
	for _, result := range []string{"failed", "ok", "failed", "failed"} {
		f.put("tests.log", result)
		f.endTurn()
		require.NoError(t, f.call(saveInput{Name: "lint.log", Text: result}))
	}
	all := []string{"tests.log=failed", "lint.log=failed", "tests.log=ok", "lint.log=ok", "tests.log=failed", "lint.log=failed"}
	assert.Equal(t, all, f.saved())

	require.NoError(t, f.call(saveInput{Name: "tests.log", Text: "newer"}))
	f.restart()
	f.endTurn()
	assert.Equal(t, append(all, "tests.log=newer"), f.saved(), "a file that was only left there does not come back")
}

func TestALogThatKeepsGrowingLeavesRoomForTheRest(t *testing.T) {
	f := newFixture(t)
	sizes := func() (all []int) {
		kept, err := f.kept(t.Context(), f.agent.ID)
		require.NoError(t, err)
		for _, a := range kept {
			all = append(all, a.Bytes)
		}
		return all
	}
	long := strings.Repeat("request\n", maxWholeLogBytes/16)
	for _, log := range []string{"request\n", long, long + "next\n", long + "next\nlast\n"} {
		f.put("server.log", log)
		f.endTurn()
		f.restart()
		f.endTurn()
	}
	require.Equal(t, []int{8, len(long), logEndBytes, logEndBytes}, sizes())
	assert.True(t, strings.HasSuffix(f.saved()[3], "next\nlast\n"))
	list, err := f.List(t.Context(), f.agent.ID)
	require.NoError(t, err)
	assert.Contains(t, list.Artifacts[3].Caption, "Only the last 1 MiB")
	assert.False(t, isLongLog(list.Artifacts, "server.log", strings.NewReader("new"+long), int64(len(long)+3)), "one that was written anew is whole")
	require.NoError(t, f.clear(t.Context(), f.agent.ID))
	assert.FileExists(t, f.at("server.log"), "it is the only whole copy")

	for i := len(list.Artifacts); i < api.MaxArtifacts/2; i++ {
		require.NoError(t, f.call(saveInput{Name: "note.txt", Text: strconv.Itoa(i)}))
	}
	for _, more := range []string{"a", "ab"} {
		f.put("server.log", more)
		f.put("shot.png", png+more)
		f.endTurn()
	}
	require.NoError(t, f.call(saveInput{Path: "server.log"}))
	assert.Equal(t, []int{len(png) + 1, len(png) + 2, 2}, sizes()[api.MaxArtifacts/2:])
	assert.Equal(t, 1, strings.Count(f.warnings(), "server.log was not saved: the agent has used half"), f.warnings())
}

func TestTheFolderGivesUpOnlyItsOwnPlainFiles(t *testing.T) {
	f := newFixture(t)
	token := filepath.Join(f.home.Dir, "token")
	require.NoError(t, os.Symlink(token, f.at("soft")))
	require.NoError(t, os.Symlink(f.home.Dir, f.at("folder")))
	require.NoError(t, os.Link(token, f.at("hard")))
	require.NoError(t, syscall.Mkfifo(f.at("pipe"), 0o600))
	f.put("huge", "x")
	require.NoError(t, os.Truncate(f.at("huge"), api.MaxArtifactBytes+1))
	f.look(3)
	f.endTurn()
	for _, said := range []string{"soft was not saved: it is a link", "folder was not saved: it is a link", "hard link", "it is a pipe", "limit of 100 MiB"} {
		assert.Equal(t, 1, strings.Count(f.warnings(), said), "%s in:\n%s", said, f.warnings())
	}

	require.NoError(t, os.RemoveAll(f.dir))
	require.NoError(t, os.Symlink(f.home.Dir, f.dir))
	f.endTurn()
	require.Error(t, f.call(saveInput{Path: "$SPINNEY_ARTIFACTS/token"}))
	assert.Empty(t, f.saved())
}

func TestTheToolReadsOnlyWhatTheAgentMay(t *testing.T) {
	f := newFixture(t)
	other := f.home.Start("Other")
	other.Write("theirs.txt", "theirs")
	f.agent.Write("out/report.txt", "fine")
	f.agent.Write(".env", "KEY=1")
	f.agent.Write("empty", "")
	f.put("shot.png", png)
	_, err := f.home.Agents.AddRule(t.Context(), api.AddRule{Pattern: "Read(.env)", Effect: api.EffectDeny})
	require.NoError(t, err)
	require.NoError(t, os.Symlink(filepath.Join(f.home.Dir, "token"), f.agent.Path("token")))
	require.NoError(t, os.Symlink(".env", f.agent.Path("alias")))
	require.NoError(t, syscall.Mkfifo(f.agent.Path("pipe"), 0o600))

	for path, refusal := range map[string]string{
		filepath.Join(f.home.Dir, "token"): "outside your checkouts", "token": "outside your checkouts", other.Path("theirs.txt"): "outside your checkouts",
		"$SPINNEY_ARTIFACTS/../../../token": "outside your checkouts", ".env": "keeps it from you", "alias": "keeps it from you", ".git": "git's",
		"pipe": "it is a pipe", "out": "it is a folder", "missing": "no such file", "empty": "it is empty", "a\x00b": "NUL", "": "Give either",
	} {
		assert.ErrorContains(t, f.call(saveInput{Path: path}), refusal, path)
	}
	assert.Empty(t, f.saved())

	f.endTurn()
	for _, in := range []saveInput{{Path: "out/report.txt"}, {Path: "shot.png"}, {Path: "${SPINNEY_ARTIFACTS}/shot.png", Caption: "The\nform"}, {Name: "../a.md", Text: "# A"}} {
		require.NoError(t, f.call(in))
	}
	assert.Equal(t, []string{"shot.png=" + png, "report.txt=fine", "a.md=# A"}, f.saved())
	list, err := f.List(t.Context(), f.agent.ID)
	require.NoError(t, err)
	assert.Equal(t, []string{"The form", "image/png"}, []string{list.Artifacts[0].Caption, list.Artifacts[0].MediaType})
	drafts, err := os.ReadDir(f.opts.DraftDir)
	require.NoError(t, err)
	assert.Empty(t, drafts)
}
