package desktop

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

func TestTheInstallCommandFollowsTheDistribution(t *testing.T) {
	for release, command := range map[string]string{
		"NAME=\"Debian\"\nID=debian\n":                   "apt-get install tigervnc-standalone-server openbox",
		"ID=linuxmint\nID_LIKE=\"ubuntu debian\"\n":      "apt-get install tigervnc-standalone-server openbox",
		"ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n": "dnf install tigervnc-server-minimal openbox",
		"ID=alpine":                     "apk add tigervnc openbox",
		"ID=nixos\nVARIANT_ID=debian\n": "",
	} {
		assert.Equal(t, command, installCommand(release, serverPackages), release)
	}
}

func TestAHostWithoutServersOffersNothing(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	s := New(Options{Dir: t.TempDir()})
	assert.Empty(t, s.Tools(api.Agent{}))
	variables, readable, _ := s.Variables("a1")
	assert.Empty(t, variables)
	assert.Empty(t, readable)
	described := s.Describe("a1")
	assert.Equal(t, api.DesktopUnavailable, described.State)
	_, err := s.Start(t.Context(), api.Agent{ID: "a1"}, api.StartDesktop{})
	assert.True(t, api.HasCode(err, api.CodeRefused))
	assert.ErrorContains(t, err, described.Error.Message)
	assert.ErrorContains(t, err, described.Install)
}

func TestASizeOutOfRangeIsRefused(t *testing.T) {
	for _, request := range []api.StartDesktop{{Width: -1}, {Width: 319}, {Width: 3841}, {Height: 199}, {Height: 2161}} {
		_, err := sizeOf(request)
		assert.ErrorContains(t, err, "from 320x200 to 3840x2160", "%+v", request)
	}
}

func TestEveryToolIsKnownAsSpinneysOwn(t *testing.T) {
	var s Service
	for _, tool := range append(s.displayTools(), s.recordingTools()...) {
		assert.True(t, harness.IsOwnTool("spinney:"+tool.Name), "%s would need approval", tool.Name)
	}
}

func TestTheModelIsToldThatAWideScreenWasScaled(t *testing.T) {
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2560, 200))))
	content, err := forModel("wide.png", picture.Bytes())
	require.NoError(t, err)
	assert.Equal(t, "Saved as the artifact wide.png. The screen is 2560x200. This picture of it is scaled to 1280x100.", content[0].(*mcp.TextContent).Text)
}
