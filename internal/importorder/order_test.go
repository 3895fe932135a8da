// Package importorder tests that Spinney's packages depend on one another in one direction only.
package importorder

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/spinney-app/spinney/"

// order lists every package, each standing for those below its folder too.
// A package may import only the ones before it.
var order = []string{
	"backend/api", "backend/client", "frontend",
	"internal/lexical", "internal/memo", "internal/proc", "internal/git", "internal/store", "internal/jsonc", "internal/settings", "internal/secret", "internal/repoconfig", "internal/rooted",
	"internal/snapshot", "internal/sandbox", "internal/model", "internal/hook", "internal/owntool", "internal/forge", "internal/host",
	"internal/oplog", "internal/terminal", "internal/harness", "internal/permit", "internal/harness/real",
	"internal/worktree", "internal/setup", "internal/demo",
	"internal/workspace", "internal/budget", "internal/agent",
	"internal/fleet", "internal/equip", "internal/carry", "internal/mirror", "internal/copies",
	"internal/review", "internal/integrate", "internal/promotion", "internal/rewind", "internal/handoff", "internal/cleanup",
	"internal/update", "internal/files", "internal/ide", "internal/preview", "internal/history", "internal/notify",
	"internal/check", "internal/gather", "internal/evidence", "internal/forecast", "internal/landing", "internal/bestof", "internal/plan", "internal/subagent",
	"internal/transfer", "internal/cloud", "internal/spread",
	"internal/pullrequest", "internal/origin", "internal/autopilot", "internal/artifact", "internal/desktop",
	"internal/server",
	"internal/daemon", "internal/cli",
	"backend/cmd", "app",
	testkit, "internal/e2e", "internal/importorder",
}

const testkit = "internal/testkit"

// only narrows the order for the packages that must reach state through backend/client.
// The CLI needs the others to run the daemon and its hidden commands, and to read a plan file.
var only = map[string][]string{
	"app":          {"backend/api", "backend/client", "frontend"},
	"internal/cli": {"backend/api", "backend/client", "frontend", "internal/daemon", "internal/demo", "internal/server", "internal/lexical", "internal/jsonc", "internal/proc", "internal/settings", "internal/sandbox", "internal/host"},
	"backend/cmd":  {"backend/api", "internal/cli"},
}

func within(dir, parent string) bool { return dir == parent || strings.HasPrefix(dir, parent+"/") }

func rank(dir string) int {
	if own := slices.Index(order, dir); own >= 0 {
		return own
	}
	return slices.IndexFunc(order, func(listed string) bool { return within(dir, listed) })
}

// judge returns why a file may not import a package, or nil.
func judge(file, imported string) error {
	from, to := rank(path.Dir(file)), rank(imported)
	switch {
	case from < 0 || to < 0:
		return fmt.Errorf("%s imports %s, and one of them has no place in the order", file, imported)
	case from == to, strings.HasSuffix(file, "_test.go") && order[to] == testkit:
		return nil
	case to > from:
		return fmt.Errorf("%s imports %s, which comes after it in the order", file, imported)
	}
	if allowed, narrowed := only[order[from]]; narrowed && !slices.Contains(allowed, order[to]) {
		return fmt.Errorf("%s imports %s, but may import only %s", file, imported, strings.Join(allowed, ", "))
	}
	return nil
}

// goFiles ignores build constraints, so the rules hold on every platform.
func goFiles(t *testing.T, repository fs.FS) []string {
	t.Helper()
	var files []string
	require.NoError(t, fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata"}, entry.Name()):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go"):
			files = append(files, name)
		}
		return nil
	}))
	return files
}

func TestImportsFollowTheOrder(t *testing.T) {
	repository := os.DirFS("../..")
	files := goFiles(t, repository)
	require.Contains(t, files, "backend/api/api.go")
	for _, file := range files {
		assert.NotEqual(t, -1, rank(path.Dir(file)), "give %s a place in the order", path.Dir(file))
		source, err := fs.ReadFile(repository, file)
		require.NoError(t, err)
		parsed, err := parser.ParseFile(token.NewFileSet(), file, source, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range parsed.Imports {
			if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, "\"`"), module); ours {
				assert.NoError(t, judge(file, imported))
			}
		}
	}
}

func TestRules(t *testing.T) {
	for _, c := range []struct {
		file, imported string
		allowed        bool
	}{
		{"internal/agent/a.go", "internal/harness/acp", true},
		{"internal/harness/acp/a.go", "internal/harness", true},
		{"internal/git/a_test.go", "internal/testkit/gitrepo", true},
		{"internal/cli/a.go", "internal/daemon", true},
		{"internal/git/a.go", "internal/testkit/gitrepo", false},
		{"internal/git/a_test.go", "internal/agent", false},
		{"internal/workspace/a.go", "internal/agent", false},
		{"internal/cli/a.go", "internal/store", false},
		{"internal/cli/a.go", "internal/agent", false},
		{"internal/gitextra/a.go", "backend/api", false},
		{"backend/client/a.go", "internal/proc", false},
		{"app/a.go", "internal/proc", false},
	} {
		assert.Equal(t, c.allowed, judge(c.file, c.imported) == nil, "%s importing %s", c.file, c.imported)
	}
}
