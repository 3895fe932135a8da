package main

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/pkg/browser"
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

const daemonTimeout = time.Minute

// Shell is the bridge: the page can call each exported method, as window.go.main.Shell.
type Shell struct {
	home string
	// daemon keeps a reconnecting page from starting the daemon in the middle of a restart.
	daemon sync.Mutex

	mu     sync.Mutex
	window context.Context
	agent  string
}

// Connection is what the page needs to call the daemon.
type Connection struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	// Version is the window's own, for the page to compare with the daemon's.
	Version string `json:"version"`
}

// Connect starts the daemon if need be, and says where it is.
func (s *Shell) Connect() (Connection, error) {
	s.daemon.Lock()
	defer s.daemon.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), daemonTimeout)
	defer cancel()
	c, err := s.connect(ctx)
	if err != nil {
		return Connection{}, err
	}
	defer c.Close()
	daemon, err := c.Daemon(ctx)
	if err != nil {
		return Connection{}, err
	}
	return Connection{URL: daemon.URL, Token: c.Token(), Version: api.Version}, nil
}

// RestartDaemon replaces the running daemon with the one that came with this window.
func (s *Shell) RestartDaemon() error {
	s.daemon.Lock()
	defer s.daemon.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), daemonTimeout)
	defer cancel()
	c, err := s.connect(ctx)
	if err != nil {
		return err
	}
	if err := c.StopDaemon(ctx); err != nil {
		return err
	}
	if c, err = s.connect(ctx); err != nil {
		return err
	}
	c.Close()
	return nil
}

// PickFolder shows the system's folder dialog. It returns "" if that is cancelled.
func (s *Shell) PickFolder() (string, error) {
	return runtime.OpenDirectoryDialog(s.attached(), dialogInHome("Add a workspace"))
}

// PickWorkspaceFile shows the system's file dialog for a .code-workspace file. It returns "" if that is cancelled.
func (s *Shell) PickWorkspaceFile() (string, error) {
	dialog := dialogInHome("Open a workspace file")
	dialog.Filters = []runtime.FileFilter{{DisplayName: "Workspace files (*.code-workspace)", Pattern: "*.code-workspace"}}
	dialog.ShowHiddenFiles = true // such files are often kept in .vscode
	return runtime.OpenFileDialog(s.attached(), dialog)
}

func dialogInHome(title string) runtime.OpenDialogOptions {
	dialog := runtime.OpenDialogOptions{Title: title}
	// GTK would start in "Recent", where a typed path cannot be opened.
	if home, err := os.UserHomeDir(); err == nil {
		if home, err = filepath.EvalSymlinks(home); err == nil {
			dialog.DefaultDirectory = home
		}
	}
	return dialog
}

// OpenLink opens a web or mail link outside the window.
func (*Shell) OpenLink(link string) error {
	if !opensOutside(link) {
		return api.Errorf(api.CodeInvalid, "Spinney opens only http, https and mailto links, and %q is not one.", link)
	}
	// Wails' own opener silently drops valid links, such as those with brackets or a tilde.
	if err := browser.OpenURL(link); err != nil {
		return api.Errorf(api.CodeUnavailable, "No program could open the link (%v). Copy it into your browser.", err)
	}
	return nil
}

// InitialAgent is the ID that the latest launch named, if any. A page that has only just loaded has missed its event.
// It is given once, so that a reload stays where it is.
func (s *Shell) InitialAgent() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	agent := s.agent
	s.agent = ""
	return agent
}

func (s *Shell) attach(window context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.window = window
	s.attachToPlatform()
}

func (s *Shell) attached() context.Context {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.window
}

func (s *Shell) raise(agent string) {
	s.Raise()
	if agent == "" {
		return
	}
	s.mu.Lock()
	s.agent = agent
	s.mu.Unlock()
	runtime.EventsEmit(s.attached(), "spinney:open-agent", agent)
}

func (s *Shell) connect(ctx context.Context) (*client.Client, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	executable, err := findSpinney(self)
	if err != nil {
		return nil, err
	}
	return client.Connect(ctx, client.Options{Home: s.home, Executable: executable})
}

// findSpinney prefers the copy beside the window's own binary, which was built with it.
func findSpinney(self string) (string, error) {
	if target, err := filepath.EvalSymlinks(self); err == nil {
		self = target
	}
	for _, candidate := range []string{filepath.Join(filepath.Dir(self), "spinney"), "spinney"} {
		if found, err := exec.LookPath(candidate); err == nil {
			return found, nil
		}
	}
	return "", api.Errorf(api.CodeUnavailable,
		"The spinney program is neither in %s nor on your PATH. Put it beside spinney-desktop; make build builds both.", filepath.Dir(self))
}

func opensOutside(link string) bool {
	parsed, err := url.Parse(link)
	if err != nil {
		return false
	}
	return parsed.Scheme == "mailto" || (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != ""
}

// describe is what the page gets for an error. A daemon that cannot start says why only in its output.
func describe(err error) any {
	failure := api.AsError(err)
	return strings.TrimSpace(failure.Message + "\n" + failure.Output)
}
