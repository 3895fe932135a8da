package workspace_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/workspace"
)

// project is a folder with the repositories api and "web app", and the plain folder notes.
type project struct {
	*gitrepo.Repo
	t  *testing.T
	st *store.Store
}

func newProject(t *testing.T) project {
	st, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "spinney.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, st.Close()) })
	p := project{Repo: gitrepo.At(t, gitrepo.TempDir(t)), t: t, st: st}
	gitrepo.InitAt(t, p.Path("api")).Write("docs/a.md", "")
	gitrepo.InitAt(t, p.Path("web app"))
	p.Write("notes/todo.txt", "")
	return p
}

func (p project) paths(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, p.Path(name))
	}
	return paths
}

func (p project) try(trust bool, names ...string) (api.Workspace, error) {
	return workspace.Add(p.t.Context(), p.st, api.AddWorkspace{Roots: p.paths(names...), Trust: trust})
}

func (p project) add(trust bool, names ...string) api.Workspace {
	p.t.Helper()
	added, err := p.try(trust, names...)
	require.NoError(p.t, err)
	return added
}

func (p project) listed() (names []string) {
	all, err := store.Get(p.t.Context(), p.st, (*store.Tx).Workspaces)
	require.NoError(p.t, err)
	for _, one := range all {
		names = append(names, one.Name)
	}
	return names
}

func TestTheFirstRootIsAFolderToWorkFrom(t *testing.T) {
	p := newProject(t)
	added := p.add(false, "notes", "api/docs", "web app", "api", "api/docs/..")
	assert.Equal(t, p.paths("api", "notes", "api/docs", "web app"), added.Roots)
	assert.Equal(t, p.paths("notes"), added.NotIsolated)
	assert.Equal(t, "api + notes + docs + 1 more", added.Name)

	named, err := workspace.Add(t.Context(), p.st, api.AddWorkspace{Roots: added.Roots, Name: " Shop "})
	require.NoError(t, err)
	assert.Equal(t, added.ID, named.ID)
	assert.Equal(t, "Shop", p.add(false, "api", "notes", "api/docs", "web app").Name)
}

func TestRootsThatMakeNoWorkspace(t *testing.T) {
	p := newProject(t)
	p.Git("init", "--quiet", "--bare", "bare")
	p.Write("a.code-workspace", "{}")
	for roots, message := range map[string]string{
		"notes":                "is not in a git repository",
		"notes|.":              "None of",
		"api|bare":             "bare repository",
		"api|api/.git/refs":    "bare repository",
		"api|gone":             "no folder",
		"api|a.code-workspace": "file alone",
		"gone.code-workspace":  "no file",
	} {
		_, err := p.try(true, strings.Split(roots, "|")...)
		assert.ErrorContains(t, err, message, roots)
	}
	assert.Empty(t, p.listed())
}

func TestTrustCoversEveryRoot(t *testing.T) {
	p := newProject(t)
	p.add(true, "api")
	both := p.add(false, "api", "web app")
	assert.False(t, both.Trusted)
	p.add(true, "web app")
	_, err := workspace.Trusted(t.Context(), p.st, both.ID)
	require.NoError(t, err)

	withNotes := p.add(false, "api", "notes")
	assert.False(t, withNotes.Trusted)
	p.add(true, "api", "notes")
	require.NoError(t, os.RemoveAll(p.Path("notes")))
	_, err = workspace.Trusted(t.Context(), p.st, withNotes.ID)
	require.NoError(t, err, "a folder that is not isolated may go")

	gitrepo.InitAt(t, p.Path("notes"))
	_, err = workspace.Trusted(t.Context(), p.st, withNotes.ID)
	assert.ErrorContains(t, err, p.Path("notes")+" now holds another repository")
	again, err := workspace.Trust(t.Context(), p.st, withNotes.ID)
	require.NoError(t, err)
	assert.Empty(t, again.NotIsolated)
}

func TestWorkspaceFilesAsPeopleSaveThem(t *testing.T) {
	p := newProject(t)
	uri := url.URL{Scheme: "file", Path: p.Path("web app")}
	text := "// The shop\n{\n\t\"folders\": [\n\t\t{\"name\": \"API\", \"path\": \"..\"},\n\t\t{\"uri\": \"" + uri.String() + "\"},\n" +
		"\t\t{\"path\": \"..\\\\..\\\\notes\"},\n\t\t{\"path\": \"../gone\"},\n\t\t{\"uri\": \"vscode-remote://ssh-remote+box/src\"},\n\t],\n\t\"settings\": {\"a\": 1,},\n}"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), utf16} {
		p.Write("api/.vscode/shop.code-workspace", saved)
		opened := p.add(false, "api/.vscode/shop.code-workspace")
		assert.Equal(t, p.paths("api", "web app", "notes"), opened.Roots)
		assert.Equal(t, []string{"shop", p.Path("api/.vscode/shop.code-workspace")}, []string{opened.Name, opened.File})
		require.Len(t, opened.Warnings, 2)
		assert.Regexp(t, "line 7.*gone", opened.Warnings[0])
		assert.Regexp(t, "line 8.*not a folder on this computer", opened.Warnings[1])
	}
}

func TestAccentsInAWorkspaceFileAsMacOSWritesThem(t *testing.T) {
	p := newProject(t)
	p.Write("caf\u00e9/menu.txt", "")
	p.Write("shop.code-workspace", `{"folders": [{"path": "api"}, {"path": "cafe\u0301"}]}`)
	assert.Len(t, p.add(false, "shop.code-workspace").Roots, 2)
}

func TestABrokenWorkspaceFileIsNamedWithLineAndCause(t *testing.T) {
	p := newProject(t)
	for text, cause := range map[string]string{
		"{\"folders\": [\n{\"path\": \"api\"}\n{\"path\": \"notes\"}]}": "line 3",
		"{\n\"folders\": \"api\"}":                                      "line 2, column 12: folders needs a list",
		"{\"folders\": [\n\"api\"]}":                                    "line 2, column 1: folders needs an object",
		"{\"folders\": [\n{\"path\": 1}]}":                              "line 2, column 10: folders.path needs text",
		"{\"folders\": [\n{\"name\": \"api\"}]}":                        `line 2, column 1: this folder needs a "path"`,
		"{\"folders\": [\n{\"path\": \"gone\"}]}":                       "line 2, column 1: none of its folders",
		"": "line 1, column 1: it lists no folders",
	} {
		p.Write("shop.code-workspace", text)
		_, err := p.try(false, "shop.code-workspace")
		assert.True(t, api.HasCode(err, api.CodeInvalid), err)
		assert.ErrorContains(t, err, p.Path("shop.code-workspace")+": "+cause)
	}
}

func TestReopeningAChangedFileGivesItsNewRoots(t *testing.T) {
	p := newProject(t)
	open := func(trust bool, folders string) api.Workspace {
		p.Write("shop.code-workspace", `{"folders": [`+folders+`]}`)
		return p.add(trust, "shop.code-workspace")
	}
	open(true, `{"path": "api"}, {"path": "notes"}`)
	fewer := open(false, `{"path": "api"}`)
	assert.True(t, fewer.Trusted)
	assert.Equal(t, []string{"shop"}, p.listed())

	require.NoError(t, p.st.Write(t.Context(), func(tx *store.Tx) error { return tx.PutAgent(api.Agent{ID: "a", Workspace: fewer.ID}) }))
	more := open(false, `{"path": "api"}, {"path": "web app"}`)
	assert.Equal(t, p.paths("api", "web app"), more.Roots)
	assert.False(t, more.Trusted, "the file cannot bring in a repository unasked")
	assert.Equal(t, []string{"shop (earlier roots)", "shop"}, p.listed())
}
