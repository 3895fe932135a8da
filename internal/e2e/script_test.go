package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

// TestCommands runs the scripts in testdata. Each starts in a repository with one commit.
func TestCommands(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "field": field},
		Setup: func(env *testscript.Env) error {
			own := filepath.Join(env.WorkDir, ".own")
			home := filepath.Join(own, "spinney")
			if err := os.MkdirAll(home, 0o700); err != nil {
				return err
			}
			env.Vars = append(env.Vars, append(testhome.Environment(t, own), "SPINNEY_HOME="+home)...)
			env.Defer(func() { testhome.Stop(t, home) })

			repo := gitrepo.InitAt(t, filepath.Join(env.WorkDir, "shop"))
			repo.Write("README.md", "Shop\n")
			repo.Commit("Begin")
			env.Cd = repo.Dir
			settings, err := json.Marshal(scriptedSettings(t))
			return errors.Join(err, os.WriteFile(filepath.Join(home, "settings.json"), settings, 0o600),
				os.Symlink(program(t, "spinney"), filepath.Join(own, "bin", "spinney")))
		},
	})
}

// exits runs a program and requires its exit status: exits 3 spinney apply $ID
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// field requires stdout to be one JSON value, and sets a variable from it: field DIR checkouts.0.path
func field(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(args[1], ".") {
		if index, err := strconv.Atoi(key); err == nil {
			value = value.([]any)[index]
		} else {
			value = value.(map[string]any)[key]
		}
	}
	if value == nil {
		ts.Fatalf("there is no %s", args[1])
	}
	ts.Setenv(args[0], fmt.Sprint(value))
}
