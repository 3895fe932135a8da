package desktop

import (
	"context"
	"crypto/des"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"net"
	"os"
	"slices"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

// The start of RFB, from RFC 6143.
const (
	rfbVersion                = "RFB 003.008\n"
	securityNone, securityVNC = 1, 2
	securityOK                = "\x00\x00\x00\x00"
)

const talkPatience = 30 * time.Second

// password guards the VNC socket, since Landlock before version 9 lets a sandbox connect to one in a folder that it hides.
type password [8]byte

func newPassword() (p password) {
	_, _ = rand.Read(p[:]) // it never fails
	for i := range p {
		p[i] = 1 + p[i]%127 // servers stop at a zero, and the cipher ignores the top bit
	}
	return p
}

// encrypt is VNC's use of DES, which takes each byte of the key with its bits reversed.
func (p password) encrypt(plain []byte) []byte {
	for i := range p {
		p[i] = bits.Reverse8(p[i])
	}
	cipher, _ := des.NewCipher(p[:]) // the length is right
	sealed := make([]byte, len(plain))
	for at := 0; at < len(plain); at += des.BlockSize {
		cipher.Encrypt(sealed[at:], plain[at:])
	}
	return sealed
}

// stored is the content of a password file, which every VNC server reads with this same key.
func (p password) stored() []byte { return password{23, 82, 107, 6, 35, 78, 88, 7}.encrypt(p[:]) }

// talk is an exchange that stops at its first error. From then on it reads zeros.
type talk struct {
	conn io.ReadWriter
	err  error
}

func (t *talk) read(count int) []byte {
	data := make([]byte, count)
	if t.err == nil {
		_, t.err = io.ReadFull(t.conn, data)
	}
	return data
}

func (t *talk) write(data ...byte) {
	if t.err == nil {
		_, t.err = t.conn.Write(data)
	}
}

func (t *talk) require(met bool, otherwise string) {
	if t.err == nil && !met {
		t.err = errors.New(otherwise)
	}
}

// dialVNC returns a connection that is past the security handshake.
func (d *display) dialVNC(ctx context.Context) (net.Conn, error) {
	dir, err := os.Open(d.private)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	// The folder's own path may be too long for a socket.
	conn, err := new(net.Dialer).DialContext(ctx, "unix", fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), vncSocket))
	if err != nil {
		return nil, err
	}
	t := talk{conn: conn, err: conn.SetDeadline(time.Now().Add(talkPatience))}
	t.require(string(t.read(len(rfbVersion))) >= rfbVersion, "its VNC server is too old")
	t.write([]byte(rfbVersion)...)
	t.require(slices.Contains(t.read(int(t.read(1)[0])), securityVNC), "its VNC server takes no password")
	t.write(securityVNC)
	t.write(d.password.encrypt(t.read(16))...)
	t.require(string(t.read(len(securityOK))) == securityOK, "its VNC server refused the password")
	if err := errors.Join(t.err, conn.SetDeadline(time.Time{})); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// Dial connects to an agent's display for a viewer, which must be given Welcome before the two are joined.
func (s *Service) Dial(ctx context.Context, agentID string) (net.Conn, error) {
	_, now := s.look(agentID)
	if now.display == nil {
		return nil, errOff
	}
	conn, err := now.display.dialVNC(ctx)
	if err != nil {
		return nil, errNoAnswer(err)
	}
	return conn, nil
}

func errNoAnswer(cause error) error {
	return api.Errorf(api.CodeHostFailed, "The agent's desktop did not answer (%v). Stop it, and start it again.", cause)
}

// Welcome takes a viewer that the daemon has let in through a handshake with no password, which so never leaves its host.
func Welcome(viewer net.Conn) error {
	t := talk{conn: viewer, err: viewer.SetDeadline(time.Now().Add(talkPatience))}
	t.write([]byte(rfbVersion)...)
	t.require(string(t.read(len(rfbVersion))) == rfbVersion, "the viewer does not speak RFB 3.8")
	t.write(1, securityNone)
	t.require(t.read(1)[0] == securityNone, "the viewer chose a kind of security that was not offered")
	t.write([]byte(securityOK)...)
	return errors.Join(t.err, viewer.SetDeadline(time.Time{}))
}
