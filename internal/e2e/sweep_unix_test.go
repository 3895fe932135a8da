//go:build unix

package e2e

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

// sweep kills a daemon at each point of one operation over two repositories.
type sweep struct {
	*world
	mains []*gitrepo.Repo
	agent api.Agent
}

// sweepCase prepares a scene, and returns the operation and a file that it writes, if it writes any.
type sweepCase func(*sweep) (run func() (*api.Operation, error), written string)

func TestACrashAtAnyPointLeavesTheOldStateOrTheNew(t *testing.T) {
	t.Parallel()
	after := func(first, name, written string) sweepCase {
		return func(s *sweep) (func() (*api.Operation, error), string) {
			if first != "" {
				must(s.operations()[first](s.agent.ID))(s.t)
			}
			return s.running(name, s.agent.ID), s.repo.Path(written)
		}
	}
	for name, prepare := range map[string]sweepCase{
		"apply":   after("", "apply", "README.md"),
		"promote": after("", "promote", "README.md"),
		"discard": after("", "discard", "mine.txt"),
		"restore": after("discard", "restore", "mine.txt"),
		"demote": func(s *sweep) (func() (*api.Operation, error), string) {
			must(s.c.Promote(s.Ctx, s.agent.ID))(s.t)
			s.repo.Write("meanwhile.txt", "edited\n")
			s.repo.Git("add", "meanwhile.txt")
			return s.running("demote", s.agent.ID), s.repo.Path("README.md")
		},
		"promote a second agent": func(s *sweep) (func() (*api.Operation, error), string) {
			s.workOn(s.repo.Dir)
			second := s.finish("write README.md second")
			must(s.c.Promote(s.Ctx, s.finish("write README.md first").ID))(s.t)
			return s.running("promote", second.ID), s.repo.Path("README.md")
		},
		"rewind": func(s *sweep) (func() (*api.Operation, error), string) {
			return s.running("rewind", s.agent.ID), s.checkout(s.agent).Path("README.md")
		},
		"revert": func(s *sweep) (func() (*api.Operation, error), string) {
			return s.running("revert", s.agent.ID), s.checkout(s.agent).Path("README.md")
		},
		"rename": func(s *sweep) (func() (*api.Operation, error), string) {
			return s.running("rename", s.agent.ID), s.repo.Path("mine.txt")
		},
		"delete": func(s *sweep) (func() (*api.Operation, error), string) {
			return s.running("delete", s.agent.ID), s.repo.Path("mine.txt")
		},
		"update": (*sweep).behind,
		"undo an update": func(s *sweep) (func() (*api.Operation, error), string) {
			update, written := s.behind()
			must(update())(s.t)
			return func() (*api.Operation, error) {
				undo, err := s.c.Undo(s.Ctx, "latest")
				return &undo, err
			}, written
		},
		"move": func(s *sweep) (func() (*api.Operation, error), string) {
			inMain := s.finishWith(api.StartAgent{Checkout: api.CheckoutMain, Permissions: api.PermissionsAuto, Prompt: sweepWork})
			return s.running("move", inMain.ID), s.repo.Path("README.md")
		},
		"resolve": func(s *sweep) (func() (*api.Operation, error), string) {
			s.repo.Write("README.md", "clashing\n")
			return func() (*api.Operation, error) {
				if _, err := s.c.Resolve(s.Ctx, s.agent.ID); err != nil {
					return nil, err
				}
				s.expect(s.agent.ID, api.StatusDone)
				return &must(s.c.Operations(s.Ctx))(s.t)[0], nil
			}, s.repo.Path("mine.txt")
		},
		"undo": func(s *sweep) (func() (*api.Operation, error), string) {
			applied := must(s.operations()["apply"](s.agent.ID))(s.t)
			return func() (*api.Operation, error) {
				undo, err := s.c.Undo(s.Ctx, applied.ID)
				return &undo, err
			}, s.repo.Path("README.md")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSweep(t)
			s.run(prepare(s))
		})
	}
}

var sweepWork = script("write README.md agent", "write ../library/new/file.txt agent")

func newSweep(t *testing.T) *sweep {
	t.Parallel()
	w := &world{t: t, repo: gitrepo.New(t), Home: testhome.New(t, program(t, "spinney"))}
	w.WriteSettings(scriptedSettings(t))
	w.Env = append(w.Env, doomedVariable+"=1")
	w.c = w.Connect()
	s := &sweep{world: w, mains: []*gitrepo.Repo{w.repo, w.repositoryBeside("library")}}
	w.workOn(s.mains[0].Dir, s.mains[1].Dir)
	s.agent = w.finishWith(api.StartAgent{Permissions: api.PermissionsAuto, Prompt: sweepWork})
	w.repo.Write("mine.txt", "staged\n")
	w.repo.Git("add", "mine.txt")
	w.repo.Write("mine.txt", "unstaged\r\n")
	w.repo.Chmod("mine.txt", 0o600)
	return s
}

// behind commits to both base branches, and returns the update that follows them.
func (s *sweep) behind() (func() (*api.Operation, error), string) {
	for i, name := range []string{"base.txt", "README.md"} {
		s.mains[i].Write(name, "moved on\n")
		s.mains[i].Git("add", name)
		s.mains[i].Git("commit", "--message", "Move on", name)
	}
	return s.running("update", s.agent.ID), filepath.Join(s.agent.Checkouts[1].Path, "README.md")
}

func (s *sweep) running(name, id string) func() (*api.Operation, error) {
	return func() (*api.Operation, error) { return s.operations()[name](id) }
}

func (s *sweep) run(operate func() (*api.Operation, error), written string) {
	old := s.situation(s.mains...)
	done := must(operate())(s.t)
	next := s.situation(s.mains...)
	require.NotEqual(s.t, old, next)
	s.undo(done.ID)
	require.Equal(s.t, old, s.situation(s.mains...))

	outcomes := map[bool]int{}
	for n := 1; ; n++ {
		s.doom(n)
		if _, err := operate(); err == nil {
			break // there is no nth point
		} else if !api.HasCode(err, api.CodeUnavailable) {
			require.NoError(s.t, err)
		}
		at := fmt.Sprintf("killed at point %d, %s", n, must(os.ReadFile(filepath.Join(s.Dir, diedAtFile)))(s.t))
		edit := "edited before the restart, " + at
		require.NoError(s.t, os.WriteFile(written, []byte(edit), 0o600))
		s.restart(n%3 == 0)

		require.Equal(s.t, edit, string(must(os.ReadFile(written))(s.t)), at)
		latest := must(s.c.Operations(s.Ctx))(s.t)[0]
		require.NotEqual(s.t, api.OperationOpen, latest.State, "%s: %v", at, latest.Warnings)
		finished := s.mendTo(written, next)
		if outcomes[finished]++; finished {
			require.Equal(s.t, api.OperationDone, latest.State, at)
			s.undo(latest.ID)
		}
		s.mendTo(written, old)
		require.Equal(s.t, old, s.situation(s.mains...), at)
		s.checkStores(at)
	}
	assert.Equal(s.t, next, s.situation(s.mains...))
	assert.GreaterOrEqual(s.t, outcomes[false], 3, "crashes that left the old state")
	assert.GreaterOrEqual(s.t, outcomes[true], 2, "crashes that left the new state")
}

func (s *sweep) doom(n int) {
	require.NoError(s.t, os.WriteFile(filepath.Join(s.Dir, countdownFile), []byte(strconv.Itoa(n)), 0o600))
}

// restart may first have one more daemon die, in the middle of rolling back.
func (s *sweep) restart(twice bool) {
	if twice {
		s.doom(1)
		_ = s.Command("daemon", "start").Run() // fails if it had anything to roll back
		require.NoError(s.t, os.RemoveAll(filepath.Join(s.Dir, countdownFile)))
	}
	s.c = s.Connect()
}

// mendTo takes the user's edit back out, as if this were the situation, and reports whether it then is.
func (s *sweep) mendTo(path string, want situation) bool {
	for dir, state := range want.Checkouts {
		if described, ok := state.Files[filepath.Base(path)]; ok && dir == filepath.Dir(path) {
			const modeLength = len("-rw-r--r-- ")
			require.NoError(s.t, os.WriteFile(path, []byte(described[modeLength:]), 0o600))
		}
	}
	return reflect.DeepEqual(want, s.situation(s.mains...))
}

func (s *sweep) checkStores(at string) {
	db := must(sql.Open("sqlite3", "file:"+filepath.Join(s.Dir, "spinney.db")+"?mode=ro"))(s.t)
	defer func() { assert.NoError(s.t, db.Close()) }()
	var verdict string
	require.NoError(s.t, db.QueryRowContext(s.Ctx, "PRAGMA integrity_check").Scan(&verdict))
	require.Equal(s.t, "ok", verdict, at)
	require.ErrorIs(s.t, db.QueryRowContext(s.Ctx, "PRAGMA foreign_key_check").Scan(), sql.ErrNoRows, at)
	for _, main := range s.mains {
		main.Git("fsck", "--strict", "--no-dangling")
		for _, pattern := range []string{"*.lock", "spinney-*.index", "worktrees/*/*.lock", "worktrees/*/spinney-*.index"} {
			require.Empty(s.t, must(filepath.Glob(main.Path(".git/"+pattern)))(s.t), at)
		}
	}
}
