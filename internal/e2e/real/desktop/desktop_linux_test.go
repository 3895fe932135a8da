package desktop

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/sandbox"
	model "github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

const measure = "xdotool getdisplaygeometry"

func TestAgentsUseOnlyTheirOwnDesktopsFromTheirSandboxes(t *testing.T) {
	for kind, servers := range map[api.SandboxKind][]string{api.SandboxBubblewrap: {"Xvnc"}, api.SandboxLandlock: {"Xvfb", "x11vnc"}} {
		t.Run(string(kind)+"/"+servers[0], func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, []string{sandbox.KindVariable + "=" + string(kind)}, servers...)
			shown := model.NewGate()
			script := w.model.Script("Show me the page.",
				model.CallMCP("spinney", "start_desktop", api.StartDesktop{Width: 641, Height: 481}),
				model.CallMCP("spinney", "start_recording", api.CaptureDesktop{}).After(shown),
				model.Run(measure+" >own"),
				model.CallMCP("spinney", "take_screenshot", api.CaptureDesktop{Caption: "The page"}),
				model.CallMCP("spinney", "stop_recording", struct{}{}))
			first := w.start(api.HarnessBuiltin, "Show me the page.")
			select {
			case <-shown.Reached:
			case <-w.Ctx.Done():
				t.Fatal("the desktop never started")
			}
			d := w.running(first)
			page := w.on(d, "xmessage", "-bg", "#ff8000", "-geometry", "600x400+0+0", "Hello")
			require.NoError(t, page.Start())
			require.NoError(t, w.on(d, "xdotool", "search", "--sync", "--onlyvisible", "--class", "xmessage").Run())
			shown.Open()
			first = w.Expect(w.c, first.ID, api.StatusDone)
			assert.Equal(t, kind, first.Sandbox.Kind)
			assert.Equal(t, "641 481", written(first, "own"), "its harness started before its display")

			saved := w.artifacts(first)
			require.Len(t, saved, 2, w.Run("log", first.ID))
			screenshot, err := png.Decode(bytes.NewReader(saved[0]))
			require.NoError(t, err)
			assert.Equal(t, image.Rect(0, 0, 641, 481), screenshot.Bounds())
			assert.Equal(t, color.RGBA{R: 255, G: 128, A: 255}, screenshot.At(300, 200))
			assert.Contains(t, script.Requests()[4].Body, base64.StdEncoding.EncodeToString(saved[0]), "the model is shown it")
			assert.Empty(t, w.model.Rejections())
			red, green, blue, _ := firstFrame(t, saved[1]).At(300, 200).RGBA()
			assert.InDeltaSlice(t, []uint32{255, 128, 0}, []uint32{red >> 8, green >> 8, blue >> 8}, 12)

			private := filepath.Join(d.Authority, "..", "..", "private")
			w.repo.Write("reach.sh", fmt.Sprintf("export DISPLAY=%s; %s; XAUTHORITY=%s %[2]s; cat %[4]s/password; echo refused", d.Display, measure, d.Authority, private))
			w.repo.Commit("Add a script")
			second := w.finish("call start_desktop", "run "+measure+" >own", "run sh reach.sh >other")
			assert.Equal(t, "1280 800", written(second, "own"))
			assert.Equal(t, "refused", written(second, "other"))
			assert.Equal(t, []byte{1, 2}, securityOffered(t, private), "VNC takes only a password")
			assert.Equal(t, image.Pt(641, 481), w.sizeOverSocket(first))

			processes := processesOf(d)
			assert.ElementsMatch(t, append(servers, "openbox"), slices.Collect(maps.Keys(processes)))
			listening, err := exec.Command("ss", "--listening", "--tcp", "--udp", "--numeric", "--processes").Output()
			require.NoError(t, err)
			assert.Contains(t, string(listening), `"spinney"`)
			for name, pid := range processes {
				assert.NotContains(t, string(listening), fmt.Sprintf("pid=%d,", pid), name)
			}
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", processes["openbox"]))
			require.NoError(t, err)
			assert.Contains(t, string(status), "NoNewPrivs:\t1", "the window manager is confined")

			assert.Equal(t, "off\n", w.Run("desktop", "stop", first.ID))
			assert.Empty(t, processesOf(d))
			assert.Error(t, page.Wait(), "a program ends with its display")
			w.running(second)
		})
	}
}

func firstFrame(t *testing.T, video []byte) image.Image {
	decode := exec.Command("ffmpeg", "-f", "webm", "-c:v", "vp8", "-i", "-", "-frames:v", "1", "-f", "image2pipe", "-c:v", "png", "-")
	decode.Stdin = bytes.NewReader(video)
	encoded, err := decode.Output()
	require.NoError(t, err)
	frame, err := png.Decode(bytes.NewReader(encoded))
	require.NoError(t, err)
	return frame
}

// exchange sends one step of RFB's handshake, and reads the answer.
func exchange(t *testing.T, conn net.Conn, sent string, count int) []byte {
	if sent != "" {
		_, err := io.WriteString(conn, sent)
		require.NoError(t, err)
	}
	answer := make([]byte, count)
	_, err := io.ReadFull(conn, answer)
	require.NoError(t, err)
	return answer
}

func securityOffered(t *testing.T, private string) []byte {
	dir, err := os.Open(private)
	require.NoError(t, err)
	defer func() { _ = dir.Close() }()
	conn, err := net.Dial("unix", fmt.Sprintf("/proc/self/fd/%d/vnc.sock", dir.Fd()))
	require.NoError(t, err)
	defer func() { _ = conn.Close() }()
	return exchange(t, conn, string(exchange(t, conn, "", 12)), 2)
}

//nolint:bodyclose // Dial does
func (w *world) sizeOverSocket(a api.Agent) image.Point {
	t := w.t
	daemon, err := w.c.Daemon(w.Ctx)
	require.NoError(t, err)
	url := daemon.URL + "/v1/agents/" + a.ID + "/desktop/socket"
	_, refusal, err := websocket.Dial(w.Ctx, url, &websocket.DialOptions{Subprotocols: []string{api.DesktopProtocol}})
	require.Error(t, err)
	assert.Equal(t, http.StatusUnauthorized, refusal.StatusCode)

	token := api.TerminalTokenPrefix + strings.TrimSpace(w.Run("daemon", "token"))
	socket, _, err := websocket.Dial(w.Ctx, url, &websocket.DialOptions{Subprotocols: []string{api.DesktopProtocol, token}})
	require.NoError(t, err)
	defer func() { _ = socket.CloseNow() }()
	conn := websocket.NetConn(w.Ctx, socket, websocket.MessageBinary)
	assert.Equal(t, []byte{1, 1}, exchange(t, conn, string(exchange(t, conn, "", 12)), 2))
	assert.Equal(t, []byte{0, 0, 0, 0}, exchange(t, conn, "\x01", 4))
	size := exchange(t, conn, "\x01", 4)
	return image.Pt(int(binary.BigEndian.Uint16(size)), int(binary.BigEndian.Uint16(size[2:])))
}

func TestProgramsKeepTheUsersScreenUntilTheDesktopRuns(t *testing.T) {
	t.Parallel()
	w := newWorld(t, []string{"DISPLAY=the-users"}, "Xvnc")
	w.repo.Write(".spinney/project.json", `{"run": "`+measure+` >script"}`)
	w.repo.Commit("Add a script")
	a := w.finish("run echo $DISPLAY >harness")
	inShell := func(line, expected string) {
		shell, err := w.c.OpenTerminal(w.Ctx, a.ID, api.OpenTerminal{})
		require.NoError(t, err)
		viewer, err := w.c.AttachTerminal(w.Ctx, shell.ID)
		require.NoError(t, err)
		defer viewer.Close()
		require.NoError(t, viewer.Type(w.Ctx, []byte(line+" >shell\n")))
		eventually(t, func(t *assert.CollectT) { assert.Equal(t, expected, written(a, "shell")) })
	}
	inShell("echo $DISPLAY", "the-users")
	assert.Equal(t, "the-users", written(a, "harness"))

	started := w.Run("desktop", "start", a.ID, "--size", "800x600")
	assert.Equal(t, "running on "+w.running(a).Display+", at 800x600\n", started)
	_, err := w.c.Send(w.Ctx, a.ID, api.SendMessage{Text: "run " + measure + " >harness"})
	require.NoError(t, err)
	w.Expect(w.c, a.ID, api.StatusDone)
	assert.Equal(t, "800 600", written(a, "harness"))
	inShell(measure, "800 600")
	w.Run("script", "start", a.ID, "--approve")
	assert.Equal(t, "800 600", written(a, "script"))

	file := filepath.Join(t.TempDir(), "screen.png")
	w.Run("desktop", "screenshot", a.ID, "-o", file)
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, [][]byte{content}, w.artifacts(a))
}

func TestADesktopEndsWithItsAgentOrDaemonAndItsRecordingIsKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil, "Xvnc")
	a := w.finish("say Ready.")
	_, err := w.c.ScreenshotDesktop(w.Ctx, a.ID, api.CaptureDesktop{})
	assert.ErrorContains(t, err, "Start it first")
	recordings := 0
	endBy := func(end func(api.Desktop), then func()) {
		t.Helper()
		w.Run("desktop", "start", a.ID, "--size", "320x200")
		assert.Contains(t, w.Run("desktop", "record", "start", a.ID), "being recorded")
		d := w.running(a)
		require.Contains(t, processesOf(d), "ffmpeg")
		end(d)
		eventually(t, func(t *assert.CollectT) { assert.Empty(t, processesOf(d)) })
		then()
		recordings++
		eventually(t, func(t *assert.CollectT) { assert.Len(t, w.artifacts(a), recordings) })
		assert.Equal(t, 320, firstFrame(t, w.artifacts(a)[recordings-1]).Bounds().Dx())
	}
	command := func(args ...string) func(api.Desktop) { return func(api.Desktop) { w.Run(args...) } }
	reconnect := func() { w.c = w.Connect() }

	endBy(func(d api.Desktop) { require.NoError(t, syscall.Kill(processesOf(d)["Xvnc"], syscall.SIGKILL)) }, func() {
		const report = "The desktop ended, because Xvnc stopped (signal: killed)."
		eventually(t, func(t *assert.CollectT) { assert.Contains(t, w.Run("log", a.ID), report) })
		assert.Contains(t, w.Run("desktop", "status", a.ID), report)
	})
	endBy(command("archive", a.ID), func() {
		_, err := w.c.StartDesktop(w.Ctx, a.ID, api.StartDesktop{})
		assert.ErrorContains(t, err, "Unarchive it first")
		w.Run("unarchive", a.ID)
	})
	endBy(command("discard", a.ID), func() { w.Run("restore", a.ID) })
	endBy(command("daemon", "stop"), reconnect)
	endBy(func(api.Desktop) { kill(t, w.c) }, reconnect)
	assert.Equal(t, "off\n", w.Run("desktop", "status", a.ID))
}

func kill(t *testing.T, c *client.Client) {
	daemon, err := c.Daemon(t.Context())
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(daemon.PID, syscall.SIGKILL))
}
