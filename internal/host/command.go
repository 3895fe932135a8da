package host

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spinney-app/spinney/internal/proc"
)

const (
	// exitGrace is how long the command has to leave by itself once its pipes are closed.
	exitGrace = 2 * time.Second
	// maxGreetingBytes bounds all that may come before the link begins.
	maxGreetingBytes = 4 << 20
)

// command is the user's ssh or kubectl, running the script. Its pipes become the link's.
type command struct {
	in, out *os.File
	lines   *bufio.Reader
	read    int
	// noise is the end of what came before the link, and was not said by the script or by dial.
	noise, stderr proc.Tail
	// signingIn is what stderr held once the script was running. A password that was mistyped then explains nothing later.
	signingIn string
	kill      context.CancelFunc
	exited    chan struct{}
	failure   error // once it has exited
}

// start makes the pipes itself, because exec's own are closed by Wait with output unread.
func start(ctx context.Context, driver Driver) (*command, error) {
	theirIn, in, inErr := os.Pipe()
	out, theirOut, outErr := os.Pipe()
	defer func() { _, _ = theirIn.Close(), theirOut.Close() }()
	c := &command{in: in, out: out, lines: bufio.NewReaderSize(out, 128<<10), exited: make(chan struct{})}
	ctx, c.kill = context.WithCancel(context.WithoutCancel(ctx))
	cmd := driver.Command(ctx, bootstrap)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirIn, theirOut, &c.stderr
	cmd.WaitDelay = time.Second // a proxy that lingers may keep stderr open
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		c.kill()
		_, _ = in.Close(), out.Close()
		return nil, err
	}
	go func() {
		c.failure = cmd.Wait()
		c.kill()
		close(c.exited)
	}()
	return c, nil
}

func (c *command) Read(into []byte) (int, error)  { return c.lines.Read(into) }
func (c *command) Write(data []byte) (int, error) { return c.in.Write(data) }

// Close ends the pipes, and soon the command.
func (c *command) Close() error {
	time.AfterFunc(exitGrace, c.kill)
	_, _ = c.in.Close(), c.out.Close()
	return nil
}

// end is Close that waits for the exit.
func (c *command) end() {
	_ = c.Close()
	<-c.exited
}

func (c *command) complaints() string {
	return strings.TrimSpace(strings.TrimPrefix(c.stderr.String(), c.signingIn))
}

// hear returns the next thing that the far end says.
func (c *command) hear() (what, detail string, err error) {
	for c.read < maxGreetingBytes {
		line, err := c.lines.ReadSlice('\n')
		c.read += len(line)
		if said, ours := strings.CutPrefix(string(line), marker); ours && err == nil {
			what, detail, _ = strings.Cut(strings.TrimSpace(said), " ")
			return what, detail, nil
		}
		if _, _ = c.noise.Write(line); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", "", err
		}
	}
	return "", "", io.ErrShortBuffer
}
