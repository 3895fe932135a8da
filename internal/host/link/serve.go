package link

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"strconv"
	"time"

	"github.com/hashicorp/yamux"
)

// Serve is the far end of a link. It joins each stream to the daemon or to a loopback port, until ctx or the link ends.
func Serve(ctx context.Context, pipes io.ReadWriteCloser, daemon func(context.Context) (net.Conn, error)) error {
	session, err := multiplex(pipes, yamux.Server, heartbeat)
	if err != nil {
		return err
	}
	ctx, end := context.WithCancel(ctx)
	defer end()
	for {
		accepted, err := session.AcceptStreamWithContext(ctx)
		if err != nil {
			go func() { _ = session.Close() }() // it waits for a read of stdin, which only the process's exit may end
			return nil
		}
		go serveStream(ctx, accepted, daemon, end)
	}
}

func serveStream(ctx context.Context, from *yamux.Stream, daemon func(context.Context) (net.Conn, error), daemonGone func()) {
	defer func() { _ = from.Close() }()
	var port uint16
	if binary.Read(from, binary.BigEndian, &port) != nil {
		return
	}
	var to net.Conn
	var err error
	if port == daemonPort {
		if to, err = daemon(ctx); err != nil {
			daemonGone()
		}
	} else if to, err = DialLoopback(ctx, int(port)); err == nil {
		_, _ = from.Write([]byte{1}) // a failure shows in the copying
	}
	if err != nil {
		return
	}
	defer func() { _ = to.Close() }()
	go func() {
		_, _ = io.Copy(from, to)
		_ = from.Close()
	}()
	if _, err := io.Copy(to, from); err != nil {
		_, _ = io.Copy(io.Discard, from) // an early answer must still get out, and the sender must not be left waiting
	}
}

// DialLoopback tries both addresses that localhost stands for.
func DialLoopback(ctx context.Context, port int) (conn net.Conn, err error) {
	dialer := net.Dialer{Timeout: time.Second}
	for _, host := range []string{"127.0.0.1", "::1"} {
		if conn, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port))); err == nil {
			break
		}
	}
	return conn, err
}
