package sshd

import (
	"io"
	"net"
	"os/exec"
	"sync"

	"github.com/stretchr/testify/assert"
)

// Drop ends every connection. New ones are taken.
func (s *Server) Drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop()
}

func (s *Server) drop() {
	for conn := range s.connections {
		_ = conn.Close()
	}
	clear(s.connections)
}

// Cut ends every connection, and hangs up on new ones until Mend.
func (s *Server) Cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cut = true
	s.drop()
}

// CutAfter cuts the line once this many more bytes have passed, in either direction.
func (s *Server) CutAfter(bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.allowance = bytes
}

// Mend undoes Cut and CutAfter.
func (s *Server) Mend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cut, s.allowance = false, 0
}

// Accepted counts the connections so far, those that were hung up on too.
func (s *Server) Accepted() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.accepted
}

func (s *Server) accept() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.mu.Lock()
		if s.accepted++; s.cut {
			_ = conn.Close()
		} else {
			s.connections[conn] = true
			s.running.Go(func() { s.serve(conn) })
		}
		s.mu.Unlock()
	}
}

func (s *Server) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	cmd := exec.Command(s.program, "-i", "-f", s.Path("sshd_config"), "-E", s.Path("sshd.log"))
	cmd.Env = []string{}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if !assert.NoError(s.t, inErr) || !assert.NoError(s.t, outErr) || !assert.NoError(s.t, cmd.Start()) {
		return
	}
	var copying sync.WaitGroup
	copying.Go(func() {
		_, _ = io.Copy(metered{s, in}, conn)
		_ = in.Close()
	})
	_, _ = io.Copy(metered{s, conn}, out)
	_, _ = conn.Close(), out.Close()
	copying.Wait()
	_ = cmd.Wait() // a cut line is a failure to it
}

type metered struct {
	server *Server
	to     io.Writer
}

func (m metered) Write(data []byte) (int, error) {
	s := m.server
	s.mu.Lock()
	spent := s.allowance > 0 && s.allowance <= int64(len(data))
	if s.allowance = max(0, s.allowance-int64(len(data))); spent {
		s.cut = true
		s.drop()
	}
	s.mu.Unlock()
	if spent {
		return 0, net.ErrClosed
	}
	return m.to.Write(data)
}
