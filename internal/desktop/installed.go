package desktop

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// windowManagers are light, and place a window without asking.
var windowManagers = []string{"openbox", "jwm", "icewm", "fluxbox"}

// servers holds the paths of TigerVNC's X server, or of Xvfb and x11vnc.
type servers struct{ x, x11vnc string }

func firstProgram(names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

// findServers looks each time, so that what is installed needs no restart.
func findServers() (servers, *lack) {
	if runtime.GOOS != "linux" {
		system := map[string]string{"darwin": "macOS", "windows": "Windows"}[runtime.GOOS]
		return servers{}, &lack{what: "A desktop needs Linux, and this agent runs on " + system + ". Move it to an SSH host or a pod that has Linux."}
	}
	if path := firstProgram("Xtigervnc"); path != "" {
		return servers{x: path}, nil
	}
	if path := firstProgram("Xvnc"); path != "" && isTigerVNC(path) {
		return servers{x: path}, nil
	}
	if found := (servers{x: firstProgram("Xvfb"), x11vnc: firstProgram("x11vnc")}); found.x != "" && found.x11vnc != "" {
		return found, nil
	}
	return servers{}, lacking("TigerVNC, or Xvfb with x11vnc", serverPackages)
}

var tigerPaths sync.Map

// isTigerVNC tells it from the other programs named Xvnc, which cannot do without a TCP port.
func isTigerVNC(path string) bool {
	if known, asked := tigerPaths.Load(path); asked {
		return known.(bool)
	}
	ctx, cancel := context.WithTimeout(context.Background(), startPatience)
	defer cancel()
	version, _ := exec.CommandContext(ctx, path, "-version").CombinedOutput() // some exit with an error
	is := bytes.Contains(version, []byte("TigerVNC"))
	tigerPaths.Store(path, is)
	return is
}

// packages names what to install, for each family of distributions.
type packages map[string]string

var (
	installers     = packages{"debian": "apt-get install", "fedora": "dnf install", "arch": "pacman -S", "alpine": "apk add", "suse": "zypper install"}
	serverPackages = packages{
		"debian": "tigervnc-standalone-server openbox", "fedora": "tigervnc-server-minimal openbox",
		"arch": "tigervnc openbox", "alpine": "tigervnc openbox", "suse": "xorg-x11-Xvnc openbox",
	}
	recorderPackages = packages{"debian": "ffmpeg", "fedora": "ffmpeg-free", "arch": "ffmpeg", "alpine": "ffmpeg", "suse": "ffmpeg"}
)

// lack is something that a host does not have.
type lack struct {
	what     string
	packages packages
}

func lacking(programs string, remedy packages) *lack {
	if repoconfig.InPod() {
		return &lack{"The pod's image needs " + programs + ". Add that to the image.", remedy}
	}
	return &lack{"The agent's host needs " + programs + ". Install that there.", remedy}
}

func (l *lack) install() string {
	release, _ := os.ReadFile("/etc/os-release") // without it no command is known
	command := installCommand(string(release), l.packages)
	if command != "" && os.Geteuid() != 0 && !repoconfig.InPod() {
		return "sudo " + command
	}
	return command
}

func (l *lack) refusal() error {
	if command := l.install(); command != "" {
		return api.Errorf(api.CodeRefused, "%s The command is `%s`.", l.what, command)
	}
	return api.Errorf(api.CodeRefused, "%s", l.what)
}

// installCommand goes by the text of os-release(5).
func installCommand(release string, wanted packages) string {
	for line := range strings.Lines(release) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		if name != "ID" && name != "ID_LIKE" {
			continue
		}
		for family := range strings.FieldsSeq(strings.Trim(value, `"'`)) {
			if wanted[family] != "" {
				return installers[family] + " " + wanted[family]
			}
		}
	}
	return ""
}
