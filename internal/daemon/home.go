package daemon

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/spinney-app/spinney/backend/client"
)

// The shortest limit on a socket's path among the systems we run on.
const maxSocketPath = 103

// prepareHome makes the home private, and resolves its links so that paths match what git reports.
func prepareHome(home string) (string, error) {
	err := os.MkdirAll(home, 0o700)
	if err == nil {
		err = os.Chmod(home, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("cannot use %s as Spinney's home (%w): set SPINNEY_HOME to a folder of your own", home, err)
	}
	return filepath.EvalSymlinks(home)
}

// ownerToken outlives the daemon, so that scripts and open windows keep working after a restart.
func ownerToken(home string) (string, error) {
	path := filepath.Join(home, client.TokenFile)
	saved, _ := os.ReadFile(path)
	if token := strings.TrimSpace(string(saved)); token != "" {
		return token, nil
	}
	token := rand.Text() + rand.Text()
	return token, replaceFile(path, []byte(token+"\n"))
}

func replaceFile(path string, data []byte) error {
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// listeners are the two ways in.
type listeners struct {
	socket, loopback net.Listener
	socketDir        string // set if one had to be made
}

func listen(home string) (*listeners, error) {
	l := &listeners{}
	err := l.listenOnLoopback(home)
	if err == nil {
		err = l.listenOnSocket(home)
	}
	if err != nil {
		l.close()
		return nil, fmt.Errorf("cannot listen for clients: %w", err)
	}
	return l, nil
}

// listenOnLoopback takes the last daemon's port if it can, so that open browser tabs reconnect.
func (l *listeners) listenOnLoopback(home string) (err error) {
	path := filepath.Join(home, "port")
	last, _ := os.ReadFile(path)
	if l.loopback, err = net.Listen("tcp", "127.0.0.1:"+strings.TrimSpace(string(last))); err != nil {
		if l.loopback, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return err
		}
	}
	return replaceFile(path, fmt.Appendln(nil, l.loopback.Addr().(*net.TCPAddr).Port))
}

func (l *listeners) listenOnSocket(home string) (err error) {
	address := client.Address{Socket: filepath.Join(home, "daemon.sock"), PID: os.Getpid()}
	if len(address.Socket) > maxSocketPath {
		dir, err := privateShortDir()
		if err != nil {
			return err
		}
		address.Socket, l.socketDir = filepath.Join(dir, "daemon.sock"), dir
	}
	_ = os.Remove(address.Socket) // a killed daemon's; we hold the lock
	if l.socket, err = net.Listen("unix", address.Socket); err != nil {
		return err
	}
	data, err := json.Marshal(address)
	if err != nil {
		return err
	}
	return errors.Join(os.Chmod(address.Socket, 0o600), replaceFile(filepath.Join(home, client.AddressFile), data))
}

func privateShortDir() (string, error) {
	parent := os.TempDir()
	if len(parent) > maxSocketPath/2 {
		parent = "/tmp"
	}
	return os.MkdirTemp(parent, "spinney-")
}

func (l *listeners) close() {
	for _, listener := range []net.Listener{l.socket, l.loopback} {
		if listener != nil {
			_ = listener.Close()
		}
	}
	if l.socketDir != "" {
		_ = os.Remove(l.socketDir)
	}
}
