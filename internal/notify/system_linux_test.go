package notify

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/bus"
)

func systemOn(t *testing.T, address string) System {
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", address)
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	t.Setenv(SwitchVariable, "")
	system := NewSystem()
	t.Cleanup(system.Close)
	return system
}

func TestTheSessionBusShowsReplacesWithdrawsAndReportsClicks(t *testing.T) {
	address := bus.Start(t)
	system, server := systemOn(t, address), bus.ServeNotifications(t, address, "actions", "body-markup")
	show := func(id string) {
		require.NoError(t, system.Show(t.Context(), api.Notification{ID: id, Title: "a < b", Body: `<a href="x">y</a> &amp;`}))
	}
	name, err := system.Name(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "Recorder", name)

	show("first")
	assert.Equal(t, bus.Notification{ID: 1, Summary: "a < b", Body: `&lt;a href="x"&gt;y&lt;/a&gt; &amp;amp;`, Actions: []string{"default", "Open"}}, server.Next())
	show("first")
	assert.EqualValues(t, 1, server.Next().Replaces)
	show("second")
	server.Click(77) // another program's
	server.Click(server.Next().ID)
	assert.Equal(t, "second", <-system.Clicks())

	// A new server counts from 1 again, and its numbers must not be taken for the old one's.
	plain := bus.ServeNotifications(t, address)
	show("third")
	assert.Equal(t, bus.Notification{ID: 1, Summary: "a < b", Body: `<a href="x">y</a> &amp;`, Actions: []string{}}, plain.Next())
	system.Withdraw(t.Context(), "first")
	assert.EqualValues(t, 1, server.NextWithdrawn())
	plain.Click(1)
	assert.Equal(t, "third", <-system.Clicks())
	name, _ = system.Name(t.Context())
	assert.Contains(t, name, "opens no agent")
}

func TestTheSystemSaysWhyItShowsNothing(t *testing.T) {
	for address, want := range map[string]string{
		"":            "outside a desktop session",
		"autolaunch:": "outside a desktop session",
		"unix:path=" + filepath.Join(t.TempDir(), "gone"): "cannot reach its session bus",
		bus.Start(t): "No notification server",
	} {
		err := systemOn(t, address).Show(t.Context(), api.Notification{})
		assert.ErrorContains(t, err, want)
		assert.True(t, api.HasCode(err, api.CodeUnavailable))
	}
	t.Setenv(SwitchVariable, "off")
	assert.ErrorContains(t, NewSystem().Show(t.Context(), api.Notification{}), SwitchVariable)
}
