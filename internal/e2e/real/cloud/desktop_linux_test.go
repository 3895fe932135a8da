package cloud

import (
	"bytes"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

func TestADesktopInAPodKeepsItAwakeOnlyWhileItIsWatched(t *testing.T) {
	const image = `"image": "localhost/spinney-vnc:test"`
	w := newWorld(t, image)
	w.model.Script("Show it.", model.CallMCP("spinney", "start_desktop", api.StartDesktop{}), model.CallMCP("spinney", "take_screenshot", api.CaptureDesktop{}))
	w.model.Script("Look on.", model.Say("Looking."))
	agent, unwatched := w.start("cloud", "Show it."), w.start("cloud", "Look on.")
	agent = w.done(agent.ID)
	w.done(unwatched.ID)
	state := func() api.DesktopState { return must(w.c.Desktop(w.Ctx, agent.ID))(t).State }
	require.Equal(t, api.DesktopRunning, state(), w.Run("log", agent.ID))
	assert.Equal(t, "1000", inPod(t, podOf(agent), "stat -c %u /proc/$(pidof Xtigervnc Xvnc)"))
	saved := must(w.c.Artifacts(w.Ctx, agent.ID))(t).Artifacts
	require.Len(t, saved, 1)

	url := must(w.c.Daemon(w.Ctx))(t).URL + "/v1/agents/" + agent.ID + "/desktop/socket"
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + strings.TrimSpace(w.Run("daemon", "token"))}}}
	viewer, _, err := websocket.Dial(w.Ctx, url, options) //nolint:bodyclose // Dial does
	require.NoError(t, err)
	for _, answer := range []string{"RFB 003.008\n", "\x01", "\x01"} { // the version, no password, and sharing
		_, _, err := viewer.Read(w.Ctx)
		require.NoError(t, err)
		require.NoError(t, viewer.Write(w.Ctx, websocket.MessageBinary, []byte(answer)))
	}

	w.setCloud(image + `, "idleMinutes": 0.02`)
	asleep := func(a api.Agent) bool { return a.Remote.Link == api.LinkAsleep }
	w.Until(w.c, unwatched.ID, asleep)
	w.untilGone(podOf(unwatched), "pod")
	assert.Equal(t, api.DesktopRunning, state(), "the pod that is watched was idle for as long")
	require.NoError(t, viewer.CloseNow())
	w.Until(w.c, agent.ID, asleep)
	w.untilGone(podOf(agent), "pod")

	assert.Equal(t, api.DesktopOff, state())
	assert.Equal(t, "off\n", w.Run("desktop", "stop", agent.ID))
	_, _, err = websocket.Dial(w.Ctx, url, options) //nolint:bodyclose // Dial does
	assert.Error(t, err)
	var picture bytes.Buffer
	require.NoError(t, w.c.Attachment(w.Ctx, agent.ID, saved[0].ID, &picture))
	assert.Equal(t, 1280, must(png.DecodeConfig(&picture))(t).Width)
	assert.Equal(t, "0", admin(t, "get", "statefulset", podOf(agent), "--output=jsonpath={.spec.replicas}"), "none of that wakes it")
}
