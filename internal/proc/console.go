package proc

import (
	"slices"
	"sync"
	"time"
)

// hangUpGrace is how long a child has to leave by itself once its terminal has hung up.
const hangUpGrace = time.Second

// Exit is how a child ended. After a signal, Code is 128 plus its number, as in a shell.
type Exit struct {
	Code   int
	Signal string
}

// Console is a child in a pseudo-terminal. Read gives its output and Write types into it.
// Its owner must call End, and then Close.
type Console struct {
	*device
	family *family
	forget func()
	exited chan struct{}
	exit   Exit
	end    sync.Once
}

// StartConsole is Start in a new pseudo-terminal. The command's Stderr is not used.
func (t *Tracker) StartConsole(command Command, columns, rows int) (*Console, error) {
	entry := record{Marker: newMarker()}
	if err := t.save(entry); err != nil {
		return nil, err
	}
	command.Env = append(slices.Clone(command.Env), MarkerVariable+"="+entry.Marker)
	started, err := startInDevice(command, columns, rows)
	if err != nil {
		t.forget(entry.Marker)
		return nil, err
	}
	c := &Console{device: started, family: adopt(started.child, &entry), forget: func() { t.forget(entry.Marker) }, exited: make(chan struct{})}
	_ = t.save(entry) // the marker, already on disk, finds the child too
	go func() {
		c.exit = Exit{Code: -1}
		if state, err := c.child.Wait(); err == nil {
			c.exit = exitOf(state)
		}
		close(c.exited)
	}()
	return c, nil
}

// Exited is closed once the child itself has exited. Its descendants may live on until End.
func (c *Console) Exited() <-chan struct{} { return c.exited }

// Exit waits for the child to exit, and says how it did.
func (c *Console) Exit() Exit {
	<-c.exited
	return c.exit
}

// End hangs up, which lets a shell save its history and an editor its text, and then ends the child and all
// its descendants. It returns when they are gone, and may be repeated. Their last output can still be read.
func (c *Console) End() {
	c.end.Do(func() {
		c.hangUp(c.family)
		waitFor(c.exited, hangUpGrace)
		_, err := c.family.end()
		_ = c.child.Kill()
		<-c.exited
		if err == nil { // otherwise the next start tries again
			c.forget()
		}
	})
}
