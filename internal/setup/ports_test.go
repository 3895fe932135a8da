package setup

import (
	"net"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func TestPortsAreKeptUntilNoneAreFree(t *testing.T) {
	ctx, repo := t.Context(), gitrepo.New(t)
	repo.Write("sub/file", "")
	st, err := store.Open(ctx, filepath.Join(t.TempDir(), "db"))
	require.NoError(t, err)
	defer func() { assert.NoError(t, st.Close()) }()
	write := func(fn func(*store.Tx) error) { require.NoError(t, st.Write(ctx, fn)) }
	write(func(tx *store.Tx) error { return tx.PutWorkspace(api.Workspace{ID: "w", Roots: []string{repo.Dir}}) })
	newAgent := func(id string) *api.Agent {
		return &api.Agent{ID: id, Workspace: "w", Checkouts: []api.Checkout{
			{Path: repo.Dir, Kind: api.CheckoutWorktree}, {Path: repo.Path("sub"), Kind: api.CheckoutWorktree}, {Path: t.TempDir(), Kind: api.CheckoutMain},
		}}
	}
	assign := func(agent *api.Agent) int {
		write(func(tx *store.Tx) error { return tx.PutAgent(*agent) })
		write(func(tx *store.Tx) error { return AssignPorts(ctx, tx, agent.ID, agent.Checkouts) })
		assert.Equal(t, agent.Checkouts[0].Port, agent.Checkouts[1].Port, "roots in one worktree share a range")
		assert.Zero(t, agent.Checkouts[2].Port)
		return agent.Checkouts[0].Port
	}

	// Only the last three ranges are left, which no other test's daemon reaches.
	assign(&api.Agent{ID: "crowd", Workspace: "w", Checkouts: make([]api.Checkout, 3)})
	const free = lastPort - 3*PortsEach
	write(func(tx *store.Tx) (err error) {
		for port := int64(firstPort); port < free && err == nil; port += PortsEach {
			err = tx.ReservePort(ctx, db.ReservePortParams{Port: port, AgentID: "crowd"})
		}
		return err
	})
	server, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(free+5))
	require.NoError(t, err)
	defer func() { _ = server.Close() }()

	old := newAgent("old")
	assert.Equal(t, free+10, assign(old), "a range that something listens in is passed over")
	old.Discarded = &api.Discarded{}
	assert.Equal(t, free+10, assign(old))
	assert.Equal(t, free+20, assign(newAgent("second")))
	assert.Equal(t, free+10, assign(newAgent("third")), "a discarded agent's range goes last")
	old.Discarded = nil
	assert.Zero(t, assign(old), "it never shares one")
	require.NoError(t, server.Close())
	assert.Equal(t, free, assign(old))
}
