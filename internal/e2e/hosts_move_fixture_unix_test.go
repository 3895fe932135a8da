//go:build unix

package e2e

import (
	"bufio"
	"context"
	"database/sql"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/testhome"
)

func (w *world) moveTo(id, host string) api.AgentOperation {
	w.t.Helper()
	done := must(w.c.Move(w.Ctx, id, api.Move{To: host}))(w.t)
	require.Equal(w.t, host, done.Agent.Host)
	require.Nil(w.t, done.Agent.Moving)
	return done
}

func (w *world) moveInBackground(id, host string) <-chan error {
	moved, c := make(chan error, 1), w.c
	go func() {
		_, err := c.Move(w.Ctx, id, api.Move{To: host})
		moved <- err
	}()
	return moved
}

// beginMove returns once the move waits for the tool call of the agent busyID to end.
func (w *world) beginMove(id string, request api.Move, busyID string) <-chan error {
	w.t.Helper()
	cursor := must(w.c.Agent(w.Ctx, busyID))(w.t).Cursor
	ctx, over := context.WithCancelCause(w.Ctx)
	moved := make(chan error, 1)
	go func() {
		_, err := w.c.Move(w.Ctx, id, request)
		moved <- err
		over(fmt.Errorf("the move did not wait, and ended with: %w", err))
	}()
	for event, err := range w.c.Events(ctx, client.EventQuery{After: cursor, Agent: busyID, Follow: true}) {
		require.NoError(w.t, err, context.Cause(ctx))
		if event.Agent != nil && event.Agent.Activity == "Pausing after its tool call" {
			break
		}
	}
	return moved
}

func (w *world) untilSettled(id string) api.Agent {
	w.t.Helper()
	return w.until(id, func(a api.Agent) bool { return a.Moving == nil })
}

// makeAwkward gives a checkout one of each thing that a careless copy loses.
func makeAwkward(r *gitrepo.Repo) {
	r.Write("tool.sh", "#!/bin/sh\n")
	r.Write("old name.txt", "to be renamed\n")
	r.Commit("Add files")
	r.Chmod("tool.sh", 0o755)
	r.Git("mv", "old name.txt", "new name.txt")
	r.Write("README.md", "staged\n")
	r.Git("add", "README.md")
	r.Write("README.md", "unstaged\r\n")
	r.Write("assets/logo.bin", "\x00\xff\xfe binary")
	r.Link("latest", "assets/logo.bin")
}

// travelling is what must be the same of a checkout on every host.
func travelling(t *testing.T, c api.Checkout) gitrepo.State {
	t.Helper()
	state := gitrepo.At(t, c.Path).State()
	state.Refs, state.Config = "", ""
	return state
}

// requireWholeSequence requires that the agent's events are numbered from 1, each once, whichever hosts they came from.
func (w *world) requireWholeSequence(id string) {
	w.t.Helper()
	var last int64
	for event, err := range w.c.Events(w.Ctx, client.EventQuery{Agent: id}) {
		require.NoError(w.t, err)
		if event.Seq != 0 {
			require.Equal(w.t, last+1, event.Seq, "%+v", event)
			last = event.Seq
		}
	}
}

// countIn reads a daemon's own database, which can be done while it is stopped or held.
func countIn(t *testing.T, home, query string, args ...any) (count int) {
	path := filepath.Join(home, "spinney.db")
	if _, err := os.Stat(path); err != nil {
		return 0
	}
	db, err := sql.Open("sqlite3", "file:"+path+"?mode=ro&_busy_timeout=10000")
	if assert.NoError(t, err) {
		assert.NoError(t, db.QueryRowContext(t.Context(), query, args...).Scan(&count))
		assert.NoError(t, db.Close())
	}
	return count
}

func ownersOf(t *testing.T, id string, homes ...string) (owners int) {
	for _, home := range homes {
		owners += countIn(t, home, "SELECT count(*) FROM agents WHERE id = ? AND owner_host = 'local'", id)
	}
	return owners
}

// observed is a world whose daemons stop at each point of a move until the test has looked.
type observed struct {
	*world
	address string

	mu sync.Mutex
	at func(point string)
}

func newObserved(t *testing.T) *observed {
	t.Parallel()
	w := &world{t: t, repo: gitrepo.New(t), Home: testhome.New(t, program(t, "spinney"))}
	w.WriteSettings(scriptedSettings(t))
	w.Env = append(w.Env, doomedVariable+"=1")
	w.c = w.Connect()
	w.workOn(w.repo.Dir)

	listener := must(new(net.ListenConfig).Listen(w.Ctx, "tcp", "127.0.0.1:0"))(t)
	o := &observed{world: w, address: listener.Addr().String()}
	var serving sync.WaitGroup
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			line, _ := bufio.NewReader(conn).ReadString('\n')
			o.mu.Lock()
			if source, point, _ := strings.Cut(strings.TrimSpace(line), ": "); (source == "move" || source == "carry") && o.at != nil {
				o.at(point)
			}
			o.mu.Unlock()
			_ = conn.Close()
		}
	})
	t.Cleanup(func() { _ = listener.Close(); serving.Wait() })
	o.watch(w.Dir)
	return o
}

func (o *observed) watch(home string) {
	require.NoError(o.t, os.WriteFile(filepath.Join(home, observerFile), []byte(o.address), 0o600))
}

func (o *observed) addHost(name string) *sshHost {
	h := o.addSSHHost(name)
	h.Setenv(doomedVariable, "1")
	o.watch(h.Dir)
	return h
}

// observe returns once the last observer has finished. The new one runs on another goroutine.
func (o *observed) observe(at func(point string)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.at = at
}

// once runs fn the next time that a point is reached.
func (o *observed) once(point string, fn func()) {
	o.observe(func(reached string) {
		if reached == point {
			o.at = nil
			fn()
		}
	})
}
