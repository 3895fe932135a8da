package desktop

import (
	"context"
	"io"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
)

const startPatience = 40 * time.Second

// program is one of a display's processes. Its owner must call end.
type program struct {
	*proc.Process
	name string
	// spoke is closed at its first output, which is all that is wanted of that.
	spoke chan struct{}
}

func launch(tracker *proc.Tracker, name string, command proc.Command) (program, error) {
	process, err := tracker.Start(command)
	if err != nil {
		return program{}, api.Errorf(api.CodeHostFailed, "%s could not be run (%v). Check how it is installed.", name, err)
	}
	p := program{Process: process, name: name, spoke: make(chan struct{})}
	go func() { // until end
		if _, err := io.CopyN(io.Discard, p.Stdout, 1); err == nil {
			close(p.spoke)
			_, _ = io.Copy(io.Discard, p.Stdout)
		}
	}()
	return p, nil
}

func (p program) awaitOutput(ctx context.Context) error {
	select {
	case <-p.spoke:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-p.Exited():
	case <-time.After(startPatience):
	}
	return p.failedToStart()
}

func (p program) end() {
	p.Kill()
	_ = p.Stdout.Close()
}

func (p program) failedToStart() error {
	return p.failure("%s did not start (%s). Put right what it printed, and try again.")
}

// failure ends the program, and words an error with its name and how it exited.
func (p program) failure(format string) *api.Error {
	p.end()
	failure := api.Errorf(api.CodeHostFailed, format, p.name, p.Status())
	failure.Output = p.StderrTail()
	return failure
}
