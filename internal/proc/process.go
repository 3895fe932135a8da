// Package proc starts child processes and ends them with all their descendants, also those
// that changed process group or lost their parent, and also after the daemon itself was killed.
// It never ends a process that it cannot trace to a child of its own, nor a Spinney daemon.
package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"
)

const (
	// exitGrace is how long a child has to leave by itself once its stdin is closed.
	exitGrace = 3 * time.Second
	// pipeGrace bounds the wait for the end of stderr, which a spared process may hold open.
	pipeGrace = time.Second
	tailBytes = 8 << 10
)

// Command says what to start.
type Command struct {
	// Args starts with the program's path.
	Args []string
	Dir  string
	// Env is the child's whole environment. It inherits nothing.
	Env []string
	// Stderr, if set, gets a copy of the child's stderr.
	Stderr io.Writer
}

// Process is a running child. Its owner must call End.
type Process struct {
	Stdin io.WriteCloser
	// Stdout stays readable until it is drained or its reader closes it.
	Stdout io.ReadCloser

	cmd        *exec.Cmd
	family     *family
	forget     func()
	stderr     *os.File
	tail       Tail
	stderrDone chan struct{}
	exited     chan struct{}
	end        sync.Once
}

// Start records a child on disk and then starts it.
func (t *Tracker) Start(command Command) (*Process, error) {
	entry := record{Marker: newMarker()}
	if err := t.save(entry); err != nil {
		return nil, err
	}
	p := &Process{
		cmd:        exec.Command(command.Args[0], command.Args[1:]...),
		forget:     func() { t.forget(entry.Marker) },
		stderrDone: make(chan struct{}),
		exited:     make(chan struct{}),
	}
	p.cmd.Dir = command.Dir
	p.cmd.Env = append(slices.Clone(command.Env), MarkerVariable+"="+entry.Marker)
	p.cmd.SysProcAttr = detached()
	if err := p.startWithPipes(); err != nil {
		p.forget()
		return nil, err
	}
	p.family = adopt(p.cmd.Process, &entry)
	_ = t.save(entry) // the marker, already on disk, finds the child too
	go p.copyStderr(command.Stderr)
	go func() {
		_ = p.cmd.Wait() // Status reports it
		close(p.exited)
	}()
	return p, nil
}

// startWithPipes makes the pipes itself, because exec's own are closed by Wait with output unread.
func (p *Process) startWithPipes() error {
	inR, inW, inErr := os.Pipe()
	outR, outW, outErr := os.Pipe()
	errR, errW, errErr := os.Pipe()
	defer closeAll(inR, outW, errW)
	err := errors.Join(inErr, outErr, errErr)
	if err == nil {
		p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = inR, outW, errW
		err = p.cmd.Start()
	}
	if err != nil {
		closeAll(inW, outR, errR)
		return err
	}
	p.Stdin, p.Stdout, p.stderr = inW, outR, errR
	return nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

func (p *Process) copyStderr(also io.Writer) {
	defer close(p.stderrDone)
	var to io.Writer = &p.tail
	if also != nil {
		to = io.MultiWriter(to, also)
	}
	_, _ = io.Copy(to, p.stderr)
}

// Exited is closed once the child itself has exited. Its descendants may live on until End.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Status waits for the child to exit, and says how it did.
func (p *Process) Status() *os.ProcessState {
	<-p.exited
	return p.cmd.ProcessState
}

// StderrTail is the end of what the child has written to stderr. It is complete after End.
func (p *Process) StderrTail() string { return p.tail.String() }

// End closes the child's stdin, gives it a moment to leave, and then ends it and all its
// descendants. It returns when they are gone, and may be repeated.
func (p *Process) End() { p.endAfter(exitGrace) }

// Kill is End for a child that does not watch its stdin.
func (p *Process) Kill() { p.endAfter(0) }

func (p *Process) endAfter(grace time.Duration) {
	p.end.Do(func() {
		p.family.note() // while parents still link it together
		_ = p.Stdin.Close()
		waitFor(p.exited, grace)
		_, err := p.family.end()
		_ = p.cmd.Process.Kill()
		<-p.exited
		waitFor(p.stderrDone, pipeGrace)
		_ = p.stderr.Close()
		if err == nil { // otherwise the next start tries again
			p.forget()
		}
	})
}

func waitFor(done <-chan struct{}, limit time.Duration) {
	select {
	case <-done:
	case <-time.After(limit):
	}
}
