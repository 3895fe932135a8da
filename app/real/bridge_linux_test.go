package real

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/window"
)

func TestFolderDialogAddsAWorkspace(t *testing.T) {
	u, repo := newUser(t), gitrepo.New(t)
	w := u.open()
	w.Click(window.Role("button", "Add a folder"))
	w.ChooseFolder("Add a workspace", repo.Dir)
	w.Click(window.Role("button", "Trust this folder"))
	w.WaitForNo(window.Role("dialog", ""))

	list, err := u.daemon().Workspaces(t.Context())
	require.NoError(t, err)
	require.Len(t, list.Workspaces, 1)
	assert.Equal(t, []string{repo.Dir}, list.Workspaces[0].Roots)
	assert.True(t, list.Workspaces[0].Trusted)
}

func TestFileDialogOpensAWorkspaceFile(t *testing.T) {
	u, repo := newUser(t), gitrepo.New(t)
	file := filepath.Join(t.TempDir(), "store.code-workspace")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, `{"folders": [{"path": %q}]}`, repo.Dir), 0o600))
	w := u.open()
	w.Click(window.Role("button", "Several folders"))
	w.Click(window.Role("button", "Open a .code-workspace"))
	w.ChooseFolder("Open a workspace file", file)
	w.WaitFor(window.Role("button", "Trust this folder"))

	list, err := u.daemon().Workspaces(t.Context())
	require.NoError(t, err)
	require.Len(t, list.Workspaces, 1)
	assert.Equal(t, file, list.Workspaces[0].File)
	assert.Equal(t, []string{repo.Dir}, list.Workspaces[0].Roots)
}

func TestPageReconnectsToARestartedDaemon(t *testing.T) {
	u := newUser(t)
	w := u.open()
	w.WaitFor(welcome)
	before := u.daemonPID()

	w.Eval("go.main.Shell.RestartDaemon()", nil)
	assert.NotEqual(t, before, u.daemonPID())

	demo, err := u.daemon().Demo(t.Context())
	require.NoError(t, err)
	w.WaitFor(window.Text(demo.Agents[0].Title))
}

func TestLinksOpenOutside(t *testing.T) {
	u := newUser(t)
	opener := filepath.Join(u.bin, "xdg-open")
	require.NoError(t, os.WriteFile(opener, []byte("#!/bin/sh\nprintf '%s\\n' \"$@\" >> \"$0.log\"\n"), 0o700))
	w := u.open()

	var refusal string
	w.Eval(`go.main.Shell.OpenLink("file:///notes.txt").catch(String)`, &refusal)
	assert.Contains(t, refusal, "only http, https and mailto")

	const link = "https://example.invalid/~docs/Go_(game)?a=1&b=$2"
	w.Eval(fmt.Sprintf("go.main.Shell.OpenLink(%q)", link), nil)
	opened, err := os.ReadFile(opener + ".log")
	require.NoError(t, err)
	assert.Equal(t, link+"\n", string(opened))
}

func TestWindowCannotLeaveTheUI(t *testing.T) {
	var visits atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/fetch" {
			visits.Add(1)
		}
	}))
	defer elsewhere.Close()
	w := newUser(t).open()
	w.WaitFor(welcome)

	w.Eval("window.original = true", nil)
	for _, attempt := range []string{"location.href = %q", "void open(%q)", "Object.assign(document.createElement('a'), {href: %q}).click()"} {
		w.Eval(fmt.Sprintf(attempt, elsewhere.URL), nil)
		// A refusal has no event. These requests come later, and take the road that the navigation would have.
		for range 3 {
			w.Eval(fmt.Sprintf("fetch(%q, {mode: 'no-cors'}).then(() => go.main.Shell.InitialAgent())", elsewhere.URL+"/fetch"), nil)
		}
	}
	w.WaitUntil("window.original")
	assert.Zero(t, visits.Load())
}
