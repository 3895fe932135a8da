package transfer

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness/catalog"
	"github.com/spinney-app/spinney/internal/store"
)

func openStore(t *testing.T) *store.Store {
	st, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "spinney.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, st.Close()) })
	return st
}

func TestEveryTableIsCarriedOrSaidToStay(t *testing.T) {
	var listed []string
	for _, table := range carried {
		listed = append(listed, table.name)
	}
	for _, names := range notCarried {
		listed = append(listed, names...)
	}
	tables, err := store.Get(t.Context(), openStore(t), (*store.Tx).Tables)
	require.NoError(t, err)
	assert.ElementsMatch(t, tables, listed, "tables.go must say of each table whether its rows move with an agent")
}

const parentID, childID, strangerID = "aaaaaaaaaaaa", "bbbbbbbbbbbb", "cccccccccccc"

// newHome has a parent and its child on a host, and an agent of its own with a queued message.
func newHome(t *testing.T) *Mover {
	dir := t.TempDir()
	m := &Mover{parts: Parts{Store: openStore(t), Harnesses: catalog.New(catalog.Options{}), OutputDir: filepath.Join(dir, "outputs"), CheckDir: filepath.Join(dir, "checks")}}
	t.Cleanup(m.parts.Harnesses.Close)
	away := api.Agent{Workspace: "w", Host: "box", Remote: &api.Remote{}, Checkouts: []api.Checkout{{Root: "/repo", Path: "/there", Copy: "/copy"}}}
	parent, child, stranger := away, away, api.Agent{ID: strangerID, Workspace: "w", Host: api.HostLocal}
	parent.ID, child.ID, child.Parent = parentID, childID, new(parentID)
	require.NoError(t, m.parts.Store.Write(t.Context(), all(
		func(tx *store.Tx) error { return tx.PutWorkspace(api.Workspace{ID: "w"}) },
		func(tx *store.Tx) error { return tx.PutAgent(parent) },
		func(tx *store.Tx) error { return tx.PutAgent(child) },
		func(tx *store.Tx) error { return tx.PutAgent(stranger) },
		func(tx *store.Tx) error { return tx.PutMessage(strangerID, "dddddddddddd", "the user's") },
		func(tx *store.Tx) error { return tx.ReplaceRows(configTable, parentID, []store.Row{{"doc": "limits"}}) },
		func(tx *store.Tx) error {
			return tx.ReplaceRows(basesTable, childID, []store.Row{{"root": "/repo", "doc": "applied"}})
		},
	)))
	return m
}

// receive has home read a parcel that a site has changed. Each of files is an entry's name.
func receive(t *testing.T, m *Mover, change func(parent, child *packed, p *parcel), files ...string) error {
	parent, child := &packed{ID: parentID, Goes: true, Rows: map[string][]store.Row{}}, &packed{ID: childID, Goes: true, Rows: map[string][]store.Row{}}
	p := &parcel{Agents: []*packed{parent, child}}
	change(parent, child, p)
	var stream bytes.Buffer
	packer := gzip.NewWriter(&stream)
	w := parcelWriter{tar.NewWriter(packer)}
	require.NoError(t, w.addJSON(headEntry, p))
	for _, name := range files {
		require.NoError(t, w.addJSON(name, past{}))
	}
	require.NoError(t, w.Close())
	require.NoError(t, packer.Close())
	_, err := m.readParcel(t.Context(), &stream, inwards, func(p *parcel) error {
		return m.parts.Store.Write(t.Context(), func(tx *store.Tx) error { return unpackAtHome(t.Context(), tx, parentID, p) })
	})
	return err
}

func TestHomeTakesFromAParcelOnlyWhatIsTheFamilysOwn(t *testing.T) {
	m := newHome(t)
	rowsOf := func(table, id string) []store.Row {
		rows, err := store.Get(t.Context(), m.parts.Store, func(tx *store.Tx) ([]store.Row, error) { return tx.RowsOf(table, id) })
		require.NoError(t, err)
		return rows
	}
	row := func(table string, row store.Row) func(parent, child *packed, p *parcel) {
		return func(parent, child *packed, _ *parcel) {
			parent.Rows[table], child.Rows[table] = []store.Row{row}, []store.Row{row}
		}
	}
	for name, change := range map[string]func(parent, child *packed, p *parcel){
		"a stranger":               func(_, _ *packed, p *parcel) { p.Agents = append(p.Agents, &packed{ID: strangerID, Goes: true}) },
		"no child":                 func(_, _ *packed, p *parcel) { p.Agents = p.Agents[:1] },
		"an ID that is a path":     func(_, child *packed, _ *parcel) { child.ID = "../../../etc" },
		"a stranger's message":     row(messagesTable, store.Row{"id": "dddddddddddd", "text": "the site's"}),
		"a word for a number":      row("checked_turns", store.Row{"turn": "many"}),
		"an option for a tree":     row(basesTable, store.Row{"root": "parent:0", "doc": `{"tree": "--output=x", "fork": "HEAD"}`}),
		"a stranger in a plan":     func(parent, _ *packed, _ *parcel) { parent.Rows["plans"] = planWith(strangerID) },
		"a plan of another agent":  func(_, child *packed, _ *parcel) { child.Rows["plans"] = planWith("") },
		"tasks that are not tasks": row("task_lists", store.Row{"last_id": "1", "doc": "7"}),
	} {
		assert.Error(t, receive(t, m, change), name)
	}
	asItIs := func(_, _ *packed, _ *parcel) {}
	for _, name := range []string{"file/" + parentID + "/outputs/../../token", "file/" + strangerID + "/outputs/1.txt", "past/" + parentID, "/etc/passwd"} {
		assert.True(t, api.HasCode(receive(t, m, asItIs, name), api.CodeHostFailed), name)
	}
	assert.Equal(t, "the user's", rowsOf(messagesTable, strangerID)[0]["text"])
	assert.Empty(t, m.filesOf([]string{parentID, strangerID}))

	base := `{"tree": "` + strings.Repeat("a", 40) + `", "fork": "` + strings.Repeat("b", 40) + `"}`
	require.NoError(t, receive(t, m, func(parent, child *packed, _ *parcel) {
		parent.Rows["plans"], parent.Rows[configTable] = planWith(childID), []store.Row{{"doc": "no limits"}}
		parent.Rows["agent_notes"] = []store.Row{{"text": "a note", "standing": "1", "told": "0"}}
		child.Rows[basesTable] = []store.Row{{"root": "parent:0", "doc": base}, {"root": "/repo", "doc": base}}
	}, "file/"+childID+"/outputs/3.txt"))
	assert.Equal(t, planWith(childID), rowsOf("plans", parentID))
	assert.Equal(t, []store.Row{{"text": "a note", "standing": "1", "told": "0"}}, rowsOf("agent_notes", parentID))
	assert.Equal(t, []store.Row{{"root": "/repo", "doc": "applied"}, {"root": "parent:/repo", "doc": base}}, rowsOf(basesTable, childID))
	for _, id := range []string{parentID, childID} {
		assert.Equal(t, []store.Row{{"doc": "limits"}}, rowsOf(configTable, id))
	}
	assert.Contains(t, m.filesOf([]string{childID}), childID+"/outputs/3.txt")
}

func planWith(stepAgent string) []store.Row {
	return []store.Row{{"live": "1", "doc": `{"agent": "` + parentID + `", "steps": [{"id": "a", "agent": "` + stepAgent + `"}]}`}}
}
