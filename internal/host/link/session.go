package link

import (
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"
)

const (
	// A link is lost once nothing has come for missedBeats heartbeats.
	heartbeat   = 15 * time.Second
	missedBeats = 3
	// window lets one stream fill a fast line with a long round trip.
	window = 4 << 20
)

// multiplex starts one end of a session. Yamux's own keep-alive would take a slow line that is
// full for a dead one, so any byte that arrives counts as a sign of life.
func multiplex(pipes io.ReadWriteCloser, end func(io.ReadWriteCloser, *yamux.Config) (*yamux.Session, error), beat time.Duration) (*yamux.Session, error) {
	config := yamux.DefaultConfig()
	config.EnableKeepAlive, config.StreamOpenTimeout, config.ConnectionWriteTimeout = false, 0, time.Hour
	config.MaxStreamWindowSize, config.LogOutput = window, io.Discard
	heard := &listener{ReadWriteCloser: pipes}
	session, err := end(heard, config)
	if err != nil {
		return nil, err
	}
	go func() {
		ticker := time.NewTicker(beat)
		defer ticker.Stop()
		for heard.silentBeats.Add(1) <= missedBeats {
			select {
			case <-ticker.C:
				go func() { _, _ = session.Ping() }() // ends with the session
			case <-session.CloseChan():
				return
			}
		}
		_ = session.Close()
	}()
	return session, nil
}

type listener struct {
	io.ReadWriteCloser
	silentBeats atomic.Int32
}

func (l *listener) Read(into []byte) (int, error) {
	n, err := l.ReadWriteCloser.Read(into)
	if n > 0 {
		l.silentBeats.Store(0)
	}
	return n, err
}

// stream closes as a socket does. Yamux's own Close ends only the writing, and leaves a Read waiting.
type stream struct {
	*yamux.Stream
	closed atomic.Bool
}

func (s *stream) Read(into []byte) (int, error) {
	n, err := s.Stream.Read(into)
	if s.closed.Load() {
		return 0, net.ErrClosed
	}
	return n, err
}

func (s *stream) Close() error {
	s.closed.Store(true)
	_ = s.SetReadDeadline(time.Unix(1, 0))
	go func() { _ = s.Stream.Close() }() // it waits for the line, and ends with the session at the latest
	return nil
}
