//go:build unix

package builtin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/harness/builtin/scrub"
	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/rooted"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
)

func everyFileTool(path string) []model.Block {
	return []model.Block{
		use("read", "path", path), use("list", "path", path), use("search", "pattern", ".", "path", path),
		use("edit", "path", path, "old_text", "private", "new_text", "x"), use("write", "path", path, "content", "x"),
	}
}

func TestNoFileToolLeavesTheRoots(t *testing.T) {
	f := newFixture(t)
	outside := f.folder("outside")
	outside.Write("a", "private\n")
	f.Link("folder", "../outside")
	f.Link("file", outside.Path("a"))
	f.Link("unborn", "../outside/new")
	for _, path := range []string{"../outside/a", outside.Path("a"), "folder", "folder/a", "folder/new", "file", "unborn"} {
		for _, result := range f.run(everyFileTool(path)...) {
			assert.Contains(t, result.Text, "leads outside", path)
		}
		assert.Empty(t, f.sink.Asked())
	}
	assert.Equal(t, "No matches.", f.ok("search", "pattern", "private"))
	assert.Equal(t, "file (a link)\nfolder (a link)\nunborn (a link)\n", f.ok("list", "depth", 3))
	assert.Equal(t, "private\n", outside.Read("a"))
	assert.False(t, outside.Exists("new"))
}

func TestASecondRoot(t *testing.T) {
	f := newFixture(t)
	lib := f.folder("lib")
	f.spec.Dirs = append(f.spec.Dirs, lib.Dir)
	f.ok("write", "path", "../lib/a", "content", "one\n")
	assert.Equal(t, []string{lib.Path("a")}, f.sink.Asked()[0].Paths)
	f.ok("edit", "path", lib.Path("a"), "old_text", "one", "new_text", "two")
	assert.Equal(t, lib.Path("a")+":1:two\n", f.ok("search", "pattern", "two", "path", "../lib"))
	assert.Contains(t, f.heard(), "You also work in "+lib.Dir)
}

func TestAnEditThroughALinkChangesItsTarget(t *testing.T) {
	f := newFixture(t)
	f.Write("AGENTS.md", "\ufeffone\r\ntwo\r\n")
	f.Link("CLAUDE.md", "AGENTS.md")
	f.ok("edit", "path", "CLAUDE.md", "old_text", "one\ntwo", "new_text", "one\n1.5\ntwo")
	assert.Equal(t, []string{"AGENTS.md", "CLAUDE.md"}, f.sink.Asked()[0].Paths)
	assert.Equal(t, "@@ -1,2 +1,3 @@\n one\n+1.5\n two\n", f.sink.Asked()[0].Edits[0].Hunks)
	assert.Equal(t, "\ufeffone\r\n1.5\r\ntwo\r\n", f.Read("AGENTS.md"))

	f.ok("read", "path", "AGENTS.md")
	f.ok("write", "path", "CLAUDE.md", "content", "all\r\nnew\n")
	assert.Equal(t, "\ufeffall\r\nnew\r\n", f.Read("AGENTS.md"))
	assert.Contains(t, f.ok("list"), "CLAUDE.md (a link)")
}

func TestGitsOwnDataIsNotChanged(t *testing.T) {
	f := newFixture(t)
	f.Write(".git/config", "private\n")
	f.Link("innocent", ".git/config")
	for _, path := range []string{".git/hooks/pre-commit", "innocent", "sub/.GIT/config", "sub/.git"} {
		assert.Contains(t, f.refused("write", "path", path, "content", "x"), "git's own data")
	}
}

func TestSpinneysHomeIsSealedEvenInsideARoot(t *testing.T) {
	f := newFixture(t)
	f.harness.opts.Dir = f.Path("home/sessions")
	f.Write("home/token", "private\n")
	f.Write("home/worktrees/mine/a", "mine\n")
	f.spec.Dirs = append(f.spec.Dirs, f.Path("home/worktrees/mine"))

	for _, result := range f.run(everyFileTool("home/token")...) {
		assert.Contains(t, result.Text, "Spinney's own data")
	}
	assert.Contains(t, f.refused("write", "path", "home/settings.json", "content", "{}"), "Spinney's own data")
	assert.Equal(t, "No matches.", f.ok("search", "pattern", "private"))
	assert.Equal(t, "1\tmine\n", f.ok("read", "path", "home/worktrees/mine/a"))
}

func TestSomeoneElsesChangeIsNeverOverwritten(t *testing.T) {
	f := newFixture(t)
	f.Write("a", "one\ntwo\n")
	assert.Contains(t, f.refused("write", "path", "a", "content", "x"), "have not read it")

	f.ok("read", "path", "a")
	f.Write("a", "one\ntwo\ntheirs\n")
	assert.Contains(t, f.refused("write", "path", "a", "content", "x"), "changed since you read it")
	assert.Contains(t, f.ok("edit", "path", "a", "old_text", "one", "new_text", "1"), "Something else has changed it")
	assert.Contains(t, f.refused("write", "path", "a", "content", "x"), "changed since you read it")
	assert.Equal(t, "1\ntwo\ntheirs\n", f.Read("a"))

	f.ok("read", "path", "a")
	f.sink.Decide = func(_ context.Context, call harness.ToolCall) api.Decision {
		f.Write(call.Paths[0], "two, saved during "+call.ID)
		return api.DecisionApproved
	}
	for _, call := range []model.Block{
		use("write", "path", "a", "content", "x"), use("edit", "path", "a", "old_text", "two", "new_text", "2"), use("write", "path", "new", "content", "x"),
	} {
		assert.Contains(t, f.run(call)[0].Text, "changed in the meantime")
		assert.Equal(t, "two, saved during "+f.sink.Asked()[0].ID, f.Read(f.sink.Asked()[0].Paths[0]))
	}
}

func TestReadPagesThroughAnyFile(t *testing.T) {
	f := newFixture(t)
	f.Write("three", "a\r\n\nc")
	f.Write("empty", "")
	f.Write("wide", strings.Repeat("é", 100_000)+"\nnext\n")
	f.Write("binary", "a\x00b")
	f.Write("dir/x", "")
	f.Write("huge", strings.Repeat("a line\n", 10_000))
	require.NoError(t, os.Truncate(f.Path("huge"), 1<<30))

	assert.Equal(t, "1\ta\n2\t\n3\tc\n", f.ok("read", "path", "three"))
	assert.Equal(t, "2\t\n[There is more. Go on with offset 3.]", f.ok("read", "path", "three", "offset", 2, "limit", 1))
	assert.Contains(t, f.refused("read", "path", "three", "offset", 4), "only 3 lines")
	assert.Equal(t, "The file is empty.", f.ok("read", "path", "empty"))
	assert.Equal(t, "1\t"+strings.Repeat("é", 1000)+" [the line is cut here]\n2\tnext\n", f.ok("read", "path", "wide"))
	assert.Contains(t, f.refused("read", "path", "binary"), "binary file of 3 bytes")
	assert.Contains(t, f.refused("edit", "path", "binary", "old_text", "a", "new_text", "b"), "binary")
	assert.Contains(t, f.refused("read", "path", "dir"), "is a folder")
	assert.Contains(t, f.refused("read", "path", "no/such"), "no/such does not exist")
	assert.Contains(t, f.ok("read", "path", "huge", "offset", 9000, "limit", 1), "9000\ta line\n")
	assert.Contains(t, f.refused("edit", "path", "huge", "old_text", "a", "new_text", "b"), rooted.ErrTooLarge.Error())
	assert.Contains(t, f.ok("search", "pattern", "a line"), "Not searched: 1 files")
}

func TestListAndSearch(t *testing.T) {
	f := newFixture(t)
	t.Setenv("PATH", "") // neither needs any program
	f.Write(".gitignore", "dist/\n")
	f.Write("main.go", "package main\n\n// Needle one\nfunc a() {}\n")
	f.Write("src/deep/b.ts", "x\r\nneedle two\r\n")
	f.Write("src/min.js", strings.Repeat("x", 5000)+"needle"+strings.Repeat("y", 5000))
	f.Write("src/blob", "needle\x00")
	f.Write("dist/out.ts", "needle three\n")

	assert.Equal(t, ".gitignore\nmain.go\nsrc/\n", f.ok("list"))
	assert.Equal(t, "main.go\nsrc/deep/b.ts\n", f.ok("list", "pattern", "*.{go,ts}"))
	assert.Equal(t, "src/deep/b.ts\n", f.ok("list", "path", "src", "pattern", "deep/**/*.ts"))
	assert.Equal(t, "dist/out.ts\n", f.ok("list", "path", "dist"))
	assert.Contains(t, f.refused("list", "pattern", "[a"), "not a valid glob")
	assert.Contains(t, f.refused("list", "path", "main.go"), "not a folder")

	assert.Equal(t, "src/deep/b.ts:2:needle two\n", f.ok("search", "pattern", "^needle .*o$"))
	assert.Equal(t, "main.go-2-\nmain.go:3:// Needle one\nmain.go-4-func a() {}\n", f.ok("search", "pattern", "needle", "ignore_case", true, "path", "main.go", "context", 1))
	assert.Equal(t, "dist/out.ts\nsrc/deep/b.ts\n", f.ok("search", "pattern", "needle", "glob", "*.ts", "files_only", true, "include_ignored", true))
	assert.Regexp(t, `^src/min.js:1:…x{75}needley{200,300} \[the line is cut here\]\n$`, f.ok("search", "pattern", "needle", "glob", "*.js"))
	assert.Contains(t, f.refused("search", "pattern", "a("), "backslash")

	f.Write("many", strings.Repeat("hay\n", 1000))
	found := f.ok("search", "pattern", "hay")
	assert.Equal(t, maxMatches, strings.Count(found, "hay"))
	assert.Contains(t, found, "There is more")
}

// guardedSink has a rule against reading what is named "secret".
type guardedSink struct{ *harnesstest.Sink }

func (guardedSink) Unreadable(path string) bool { return filepath.Base(path) == "secret" }

func TestWhatARuleHidesIsNotRevealed(t *testing.T) {
	f := newFixture(t)
	f.spec.Sink = guardedSink{f.sink}
	f.Write("a/secret", "private\n")
	f.Write("secret/b", "private\n")
	f.Link("alias", "a/secret")
	assert.Equal(t, "a/\nalias (a link)\n", f.ok("list", "depth", 5))
	assert.Equal(t, "No matches.", f.ok("search", "pattern", "private", "include_ignored", true))
	assert.Contains(t, f.refused("search", "pattern", "private", "path", "alias"), "a rule keeps you from reading it")
	assert.NotContains(t, f.refused("edit", "path", "alias", "old_text", "pri vate", "new_text", "x"), "private")

	f.ok("read", "path", "a/secret") // as when the rule only asks, and the user agrees
	f.ok("edit", "path", "a/secret", "old_text", "private", "new_text", "x")
}

func TestAnEditThatDoesNotMatchQuotesOnlyWhatMayBeRead(t *testing.T) {
	f := newFixture(t)
	f.Write("a", "private\n")
	assert.Contains(t, f.refused("edit", "path", "a", "old_text", "pri vate", "new_text", "x"), "exactly:\nprivate")
	assert.Equal(t, api.ToolRead, f.sink.Asked()[0].Kind)
	f.sink.Decide = func(context.Context, harness.ToolCall) api.Decision { return api.DecisionDenied }
	assert.NotContains(t, f.refused("edit", "path", "a", "old_text", "pri vate", "new_text", "x"), "private")
}

func TestKeysReachNeitherModelNorSinkNorDisk(t *testing.T) {
	f := newFixture(t)
	t.Setenv("FAKE_API_KEY", "an older key")
	t.Setenv("A_COPY", "Bearer "+testKey)
	f.spec.Env = []string{"SPINNEY_PORT=4100"}
	f.Write(".env", "KEY="+testKey+"\nPORT=1\n")
	f.Write("edge", strings.Repeat("x", maxLineBytes-10)+testKey+"\n")
	var seen strings.Builder
	f.sink.Seen = func(update harness.Update) { fmt.Fprintf(&seen, "%+v\n", update) }

	assert.Equal(t, "||4100\n", f.ok("shell", "command", `echo "$FAKE_API_KEY|$A_COPY|$SPINNEY_PORT"`))
	assert.Equal(t, "KEY="+scrub.Mark+"\nPORT=1\n", f.ok("shell", "command", "cat .env"))
	f.ok("read", "path", ".env")
	f.ok("read", "path", "edge")
	assert.Equal(t, "No matches.", f.ok("search", "pattern", "KEY=s[k]"))
	f.ok("edit", "path", ".env", "old_text", "PORT=1", "new_text", "PORT=2")
	assert.Contains(t, f.refused("write", "path", ".env", "content", "KEY="+scrub.Mark+"\n"), "stands for a key")
	assert.Equal(t, "KEY="+testKey+"\nPORT=2\n", f.Read(".env"))
	f.turn("My key is "+testKey, replies(text(testKey), use("shell", "command", "echo "+testKey)), says("Done."))

	for _, text := range []string{f.heard(), seen.String(), f.saved()} {
		assert.NotContains(t, text, testKey[:10])
	}
	for path, mode := range map[string]os.FileMode{f.logPath(): 0o600, f.harness.opts.Dir: 0o700} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm())
	}
}
