package carry_test

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/idlegate"
	"github.com/spinney-app/spinney/internal/worktree"
)

// end is one daemon's part in carrying.
type end struct {
	*carry.Carrier
	dir   string
	store *store.Store
	log   *oplog.Log
}

func newEnd(t *testing.T) *end {
	t.Helper()
	e := &end{dir: gitrepo.TempDir(t)}
	var err error
	e.store, err = store.Open(t.Context(), filepath.Join(e.dir, "spinney.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, e.store.Close()) })
	e.log = oplog.New(e.store, filepath.Join(e.dir, "operations"), idlegate.Gate{Store: e.store})
	e.Carrier = carry.New(carry.Options{Store: e.store, Operations: e.log, Dir: filepath.Join(e.dir, "carried"), WorktreeDir: e.worktrees()})
	return e
}

func (e *end) worktrees() string { return filepath.Join(e.dir, "worktrees") }

// wire is a link to a site, which can count, cut and change what crosses it.
type wire struct {
	site  *end
	steps []string
	bytes int
	// request and answer, if set, replace what is sent in a step.
	request, answer func(step string, sent []byte) []byte
}

func (w *wire) Stream(ctx context.Context, _, path string, body io.Reader) (io.ReadCloser, error) {
	step := strings.TrimPrefix(path, carry.Route)
	sent, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	if w.request != nil {
		sent = w.request(step, sent)
	}
	var answer bytes.Buffer
	err = w.site.Answer(ctx, step, bytes.NewReader(sent), &answer)
	w.steps, w.bytes = append(w.steps, step), w.bytes+len(sent)+answer.Len()
	if err != nil {
		return nil, api.AsError(err)
	}
	if w.answer != nil {
		return io.NopCloser(bytes.NewReader(w.answer(step, answer.Bytes()))), nil
	}
	return io.NopCloser(&answer), nil
}

// trip is an agent with worktrees at home, and a site to go to.
type trip struct {
	t          *testing.T
	home, site *end
	wire       *wire
	agent      api.Agent
	// here and there are the top of its first checkout at each end.
	here, there *gitrepo.Repo
}

func newTrip(t *testing.T, roots ...string) *trip {
	t.Helper()
	tr := &trip{t: t, home: newEnd(t), site: newEnd(t)}
	tr.wire = &wire{site: tr.site}
	return tr.another("Fix it", roots...)
}

// another returns a new agent's trip between the same two ends.
func (tr *trip) another(title string, roots ...string) *trip {
	t := tr.t
	t.Helper()
	next := &trip{t: t, home: tr.home, site: tr.site, wire: tr.wire, agent: api.Agent{ID: api.NewID(), Title: title, Host: api.HostLocal}}
	var sources []worktree.Source
	var plain []string
	mains := map[string]*git.Repo{}
	for _, root := range roots {
		repo, err := git.Open(t.Context(), root)
		if err != nil {
			plain = append(plain, root)
			continue
		}
		if mains[root] = repo; mains[repo.Top] == repo || mains[repo.Top] == nil {
			sources = append(sources, worktree.Source{Repo: repo})
		}
	}
	options := worktree.Options{Home: tr.home.worktrees(), Title: title}
	if len(roots) > 1 {
		options.Workspace = "shop"
	}
	set, err := worktree.CreateSet(t.Context(), sources, plain, options)
	require.NoError(t, err)
	for _, root := range roots {
		checkout := api.Checkout{Root: root, Path: root, Kind: api.CheckoutMain, NotIsolated: true}
		if mains[root] != nil {
			checkout, err = set.Of(mains[root]).Checkout(root)
			require.NoError(t, err)
		}
		next.agent.Checkouts = append(next.agent.Checkouts, checkout)
	}
	next.here = topOf(t, next.agent.Checkouts[0])
	return next
}

func topOf(t *testing.T, c api.Checkout) *gitrepo.Repo {
	t.Helper()
	top, err := git.FindTop(c.Path)
	require.NoError(t, err)
	return gitrepo.At(t, top)
}

func (tr *trip) tryPush(request carry.Request) (carry.Result, error) {
	request.Agent, tr.wire.steps, tr.wire.bytes = tr.agent, nil, 0
	return tr.home.Push(tr.t.Context(), tr.wire, request)
}

func (tr *trip) tryPull(request carry.Request) (carry.Result, error) {
	request.Agent, tr.wire.steps, tr.wire.bytes = tr.agent, nil, 0
	return tr.home.Pull(tr.t.Context(), tr.wire, request)
}

// leave moves the agent out, after which its worktrees are its copy.
func (tr *trip) leave(include ...api.FileRef) carry.Result {
	tr.t.Helper()
	result, err := tr.tryPush(carry.Request{Moving: true, Force: true, Include: include})
	require.NoError(tr.t, err, output(err))
	tr.agent.Remote, tr.there = &api.Remote{}, topOf(tr.t, result.There[0])
	for i, c := range result.Here {
		if tr.agent.Checkouts[i].Path = result.There[i].Path; !c.NotIsolated {
			tr.agent.Checkouts[i].Copy = c.Path
		}
	}
	return result
}

func (tr *trip) push() carry.Result {
	tr.t.Helper()
	result, err := tr.tryPush(carry.Request{})
	require.NoError(tr.t, err, output(err))
	return result
}

func (tr *trip) pull() carry.Result {
	tr.t.Helper()
	result, err := tr.tryPull(carry.Request{})
	require.NoError(tr.t, err, output(err))
	return result
}

func (tr *trip) edited() bool {
	tr.t.Helper()
	edited, _, err := tr.home.Edited(tr.t.Context(), tr.agent)
	require.NoError(tr.t, err)
	return edited
}

func output(err error) string {
	if err == nil {
		return ""
	}
	return api.AsError(err).Output
}

// requireSame compares the two ends by other means than the package's own, but for these paths.
func (tr *trip) requireSame(except ...string) {
	tr.t.Helper()
	requireSame(tr.t, tr.here, tr.there, except...)
}

func requireSame(t *testing.T, a, b *gitrepo.Repo, except ...string) {
	t.Helper()
	describe := func(r *gitrepo.Repo) (gitrepo.State, string) {
		state := r.State()
		state.Refs, state.Config = "", ""
		for path := range state.Files {
			for _, left := range except {
				if path == left || strings.HasPrefix(path, left+"/") {
					delete(state.Files, path)
				}
			}
		}
		return state, r.Git("status", "--porcelain", "--untracked-files=no")
	}
	stateA, statusA := describe(a)
	stateB, statusB := describe(b)
	require.Equal(t, stateA, stateB)
	require.Equal(t, statusA, statusB)
}

// shelved returns what an end has set aside.
func (e *end) shelved(t *testing.T, path string) []string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(e.dir, "set-aside", "*", "*", path))
	require.NoError(t, err)
	var contents []string
	for _, file := range found {
		contents = append(contents, gitrepo.At(t, filepath.Dir(file)).Read(filepath.Base(file)))
	}
	return contents
}

func requireCode(t *testing.T, err error, code api.Code, says string) {
	t.Helper()
	require.ErrorContains(t, err, says)
	require.Equal(t, code, api.AsError(err).Code, err)
}
