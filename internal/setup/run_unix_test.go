//go:build unix

package setup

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
	"github.com/spinney-app/spinney/internal/proc"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// planOf reads a plan from a worktree that holds these files, and the folders "ui", "api" and "a & b".
func planOf(t *testing.T, files map[string]string) (Plan, *gitrepo.Repo) {
	work := gitrepo.At(t, gitrepo.TempDir(t))
	for _, name := range []string{"ui/x", "api/x", "a & b/x"} {
		work.Write(name, "")
	}
	for name, text := range files {
		work.Write(name, text)
	}
	plan, err := Find(api.Checkout{Root: gitrepo.TempDir(t), Path: work.Dir, Port: 20010, Branch: "spinney/fix", BaseBranch: "trunk"})
	require.NoError(t, err)
	return plan, work
}

func listing(t *testing.T, commands ...string) map[string]string {
	text, err := json.Marshal(map[string]any{"setup-worktree": commands})
	require.NoError(t, err)
	return map[string]string{".cursor/worktrees.json": string(text), "env/bin/activate": "function greet { echo activated; }\n"}
}

func run(t *testing.T, plan Plan) (Progress, error) {
	last, end, err := Runner{Tracker: proc.NewTracker(t.TempDir())}.Run(t.Context(), plan, plan.Recipe)
	if err == nil {
		end()
	}
	return last, err
}

func TestStepsShareOneShellAndOnlyALoneCdLasts(t *testing.T) {
	for name, c := range map[string]struct {
		commands   []string
		file, want string
	}{
		"folder and variables carry": {[]string{"cd ui", "P=4100", "echo $P > port", "cd ..", "cat ui/port > out"}, "out", "4100\n"},
		"the folder resets":          {[]string{"cd ui && echo 1 > out", "cd api && echo 2 > out"}, "api/out", "2\n"},
		"back to the step's start":   {[]string{"cd ui", "cd ../api; true", "echo here > out"}, "ui/out", "here\n"},
		"a guarded, quoted cd":       {[]string{`cd "a & b" || exit 1`, "echo here > out"}, "a & b/out", "here\n"},
		"activation carries":         {[]string{"source env/bin/activate", "greet > out"}, "out", "activated\n"},
		"a comment ends no step":     {[]string{"# deps", "true # why", "", "echo 'it'\\''s' > out"}, "out", "it's\n"},
		"nothing waits for input":    {[]string{"cat", "echo on > out"}, "out", "on\n"},
		"strict mode":                {[]string{"set -euo pipefail -C", "cd ui", "echo on > out"}, "ui/out", "on\n"},
	} {
		t.Run(name, func(t *testing.T) {
			plan, work := planOf(t, listing(t, c.commands...))
			last, err := run(t, plan)
			require.NoError(t, err, last.Output)
			assert.Equal(t, c.want, work.Read(c.file))
		})
	}
}

func TestTheVariablesThatFilesExpect(t *testing.T) {
	t.Setenv("GIT_DIR", "/elsewhere")
	t.Setenv("SPINNEY_TOKEN", "made-up")
	plan, work := planOf(t, listing(t, `echo $ROOT_WORKTREE_PATH $CONDUCTOR_ROOT_PATH ${workspaceFolder} $CONDUCTOR_WORKSPACE_PATH > out`,
		`echo $SPINNEY_PORT $CONDUCTOR_PORT $CONDUCTOR_WORKSPACE_NAME $CONDUCTOR_DEFAULT_BRANCH $GIT_DIR $SPINNEY_TOKEN >> out`))
	_, err := run(t, plan)
	require.NoError(t, err)
	assert.Equal(t, []string{plan.MainDir, plan.MainDir, work.Dir, work.Dir, "20010", "20010", "fix", "trunk"}, strings.Fields(work.Read("out")))
}

func TestAFailureNamesItsStepAndStopsTheRest(t *testing.T) {
	for _, bad := range []string{"cp $ROOT_WORKTREE_PATH/.env .env", "if then", "cd nowhere"} {
		plan, work := planOf(t, listing(t, "echo first", bad, "echo > later"))
		_, err := run(t, plan)
		assert.ErrorContains(t, err, "Step 2 of 3 of the worktree's setup failed (exit status")
		assert.ErrorContains(t, err, bad)
		assert.Contains(t, api.AsError(err).Output, "first\n$ "+bad+"\n")
		assert.False(t, work.Exists("later"))
	}
}

func TestAScriptRunsAsItWasReadWithNoExecuteBit(t *testing.T) {
	for _, start := range []string{"", "#!/bin/sh -e\r\n", "#!/usr/bin/env bash\n"} {
		plan, work := planOf(t, map[string]string{
			".cursor/worktrees.json": `{"setup-worktree": "prepare.sh"}`, ".cursor/beside": "found\n",
			".cursor/prepare.sh": start + "cat \"$(dirname \"$0\")/beside\" > out\r\n",
		})
		work.Write(".cursor/prepare.sh", "echo changed > out\n")
		last, err := run(t, plan)
		require.NoError(t, err, last.Output)
		assert.Equal(t, "found\n", work.Read("out"))
		left, err := os.ReadDir(work.Path(".cursor"))
		require.NoError(t, err)
		assert.Len(t, left, 3, "the copy that ran is removed")
	}
}

func TestATeardownIsEndedAtItsLimit(t *testing.T) {
	plan, _ := planOf(t, map[string]string{".spinney/project.json": `{"teardown": ["sleep 600"]}`})
	records := t.TempDir()
	err := Runner{Tracker: proc.NewTracker(records)}.TearDown(t.Context(), plan, 50*time.Millisecond)
	assert.ErrorContains(t, err, "ended at its limit of 50ms, in this step: sleep 600")
	running, _ := filepath.Glob(filepath.Join(records, "*"))
	assert.Empty(t, running)
}
