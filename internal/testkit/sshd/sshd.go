// Package sshd gives a test a real OpenSSH server on loopback, with keys, known hosts and a client config of its own.
//
// The test holds the port, and runs one sshd for each connection. So it can cut the line at any moment.
package sshd

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
)

// Alias is the server's name in its client config.
const Alias = "testbed"

// The files in a server's Dir.
const (
	ClientConfig   = "ssh_config"
	ClientKey      = "client_key"
	HostKey        = "host_key"
	KnownHosts     = "known_hosts"
	AuthorizedKeys = "authorized_keys"
)

// HOME is set so that the account's shell reads none of the real user's files.
const serverConfig = `HostKey "DIR/host_key"
AuthorizedKeysFile "DIR/authorized_keys"
ForceCommand exec /bin/sh 'DIR/enter'
SetEnv "HOME=DIR"
PidFile none
UsePAM no
StrictModes no
PermitUserRC no
PasswordAuthentication no
KbdInteractiveAuthentication no
AllowAgentForwarding no
PermitOpen 127.0.0.1:*
LoginGraceTime 0
LogLevel ERROR
`

const clientConfig = `Host *
HostName 127.0.0.1
Port %d
User %s
HostKeyAlias ` + Alias + `
IdentityFile "DIR/client_key"
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile "DIR/known_hosts"
GlobalKnownHostsFile /dev/null
UpdateHostKeys no
KexAlgorithms curve25519-sha256
Ciphers aes128-gcm@openssh.com
`

// Each session holds the fifo open, which is how Close knows that all have ended. A daemon inherits no descriptor.
const enter = `exec 9<>%s
exec /usr/bin/env -i %s /bin/sh -c 'cd; eval "$0"' "$SSH_ORIGINAL_COMMAND"
`

// Server fails its test on any error, and is closed when the test ends.
type Server struct {
	Dir string

	t        testing.TB
	program  string
	env      []string
	listener net.Listener
	sessions *os.File
	running  sync.WaitGroup
	close    sync.Once

	mu          sync.Mutex
	cut         bool
	connections map[net.Conn]bool
	accepted    int
	// allowance, if above 0, is how many more bytes may pass before the line is cut.
	allowance int64
}

// Start runs a server whose commands get exactly this environment.
func Start(t testing.TB, env []string) *Server {
	t.Helper()
	s := &Server{Dir: t.TempDir(), t: t, program: find(t), env: slices.Clone(env), connections: map[net.Conn]bool{}}
	me, err := user.Current()
	require.NoError(t, err)
	if me.Uid == "0" {
		require.NoError(t, os.MkdirAll("/run/sshd", 0o755), "sshd wants this folder when it runs as root")
	}
	s.listener, err = net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s.Write(AuthorizedKeys, s.NewKey(ClientKey, ""))
	s.Write(KnownHosts, Alias+" "+s.NewKey(HostKey, ""))
	inDir := strings.NewReplacer("DIR", s.Dir)
	s.Write("sshd_config", inDir.Replace(serverConfig))
	s.Write(ClientConfig, inDir.Replace(fmt.Sprintf(clientConfig, s.listener.Addr().(*net.TCPAddr).Port, me.Username)))
	require.NoError(t, exec.Command("mkfifo", s.Path("sessions")).Run())
	s.sessions, err = os.OpenFile(s.Path("sessions"), os.O_RDWR, 0)
	require.NoError(t, err)
	s.writeEnter()
	s.running.Go(s.accept)
	t.Cleanup(s.Close)
	return s
}

func find(t testing.TB) string {
	path, err := exec.LookPath("sshd")
	if err != nil {
		path, err = exec.LookPath("/usr/sbin/sshd")
	}
	require.NoError(t, err, "install openssh-server, or run build/setup.sh")
	return path
}

// Spec is the host's entry in the settings, with Spinney's folder there.
func (s *Server) Spec(home string) api.HostSpec {
	return api.HostSpec{SSH: Alias, SSHArgs: []string{"-F", s.Path(ClientConfig)}, Home: home}
}

// Path is that of one of the server's files.
func (s *Server) Path(name string) string { return filepath.Join(s.Dir, name) }

// Write replaces one of the server's files. The next connection goes by it.
func (s *Server) Write(name, text string) {
	s.t.Helper()
	require.NoError(s.t, os.WriteFile(s.Path(name+".new"), []byte(text), 0o600))
	require.NoError(s.t, os.Rename(s.Path(name+".new"), s.Path(name)))
}

// NewKey replaces a private key, and returns the public one.
func (s *Server) NewKey(name, passphrase string) string {
	s.t.Helper()
	_ = os.Remove(s.Path(name))
	output, err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-C", "test", "-N", passphrase, "-f", s.Path(name)).CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	public, err := os.ReadFile(s.Path(name + ".pub"))
	require.NoError(s.t, err)
	return string(public)
}

// Setenv sets a variable for later commands.
func (s *Server) Setenv(name, value string) {
	s.t.Helper()
	s.env = append(s.env, name+"="+value)
	s.writeEnter()
}

// Environment is what commands get now.
func (s *Server) Environment() []string { return slices.Clone(s.env) }

func (s *Server) writeEnter() {
	var words []string
	for _, variable := range s.env {
		words = append(words, host.Quote(variable))
	}
	s.Write("enter", fmt.Sprintf(enter, host.Quote(s.Path("sessions")), strings.Join(words, " ")))
}

// Close stops the server, and waits for every command that it ran. A daemon that one started keeps running.
func (s *Server) Close() {
	s.close.Do(func() {
		_ = s.listener.Close()
		s.Cut()
		s.running.Wait()
		assert.NoError(s.t, os.Remove(s.Path("enter")))
		if ended, err := os.Open(s.Path("sessions")); assert.NoError(s.t, err) {
			_ = s.sessions.Close()
			_, _ = io.Copy(io.Discard, ended)
			_ = ended.Close()
		}
	})
}

// Offer puts ssh in the first folder of an environment's PATH, for a daemon that has only a few tools.
func Offer(t testing.TB, env []string) {
	t.Helper()
	client, err := exec.LookPath("ssh")
	require.NoError(t, err, "install openssh-client, or run build/setup.sh")
	for _, variable := range env {
		if path, ok := strings.CutPrefix(variable, "PATH="); ok {
			if err := os.Symlink(client, filepath.Join(filepath.SplitList(path)[0], "ssh")); !os.IsExist(err) {
				require.NoError(t, err)
			}
		}
	}
}

var programIDs sync.Map

// Place makes it look as if this program had been uploaded to a home, which saves a test the second that it takes.
func Place(t testing.TB, program, home string) {
	t.Helper()
	hash, _ := programIDs.LoadOrStore(program, sync.OnceValues(func() (string, error) { return host.BlobID(program) }))
	id, err := hash.(func() (string, error))()
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, host.Program)), 0o700))
	require.NoError(t, os.Symlink(program, filepath.Join(home, host.Program)))
	require.NoError(t, host.Stamp(home, id))
}
