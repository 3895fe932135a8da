package terminal

import (
	"context"
	"io"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	maxViewers = 32
	// redrawDelay lets a program see one size before it is given the other.
	redrawDelay = 60 * time.Millisecond
)

// Viewer follows a terminal. One that falls behind the scrollback starts again with a replay.
type Viewer struct {
	terminal *Terminal
	news     chan struct{}

	// The terminal's lock guards the rest.
	position int64 // -1 before the first replay
	// replayEnd is where the replay under way ends, or -1.
	replayEnd int64
	preamble  []byte
	size      api.TerminalSize
	starts    int
	queries
	// quiet is set for one that only reads, and so answers no query.
	quiet bool
}

// Frame is either output or a message.
type Frame struct {
	Output  []byte
	Message *api.TerminalMessage
}

// Attach adds a viewer. Its owner must call Detach.
func (t *Terminal) Attach() (*Viewer, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.viewers) >= maxViewers {
		return nil, api.Errorf(api.CodeRefused, "The terminal has reached the limit of %d viewers. Close one first.", maxViewers)
	}
	v := &Viewer{terminal: t, news: make(chan struct{}, 1), position: -1, starts: -1}
	t.viewers = append(t.viewers, v)
	return v, nil
}

// Detach removes the viewer. The program runs on.
func (v *Viewer) Detach() {
	t := v.terminal
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dismiss(v)
	v.passOnQueries()
}

// Next waits for what to show next. It returns io.EOF once the terminal is closed and all has been shown.
func (v *Viewer) Next(ctx context.Context) (Frame, error) {
	t := v.terminal
	for {
		t.mu.Lock()
		frame, over := v.next(), t.closed && t.program == nil
		t.mu.Unlock()
		switch {
		case frame.Output != nil || frame.Message != nil:
			return frame, nil
		case over:
			return frame, io.EOF
		}
		select {
		case <-v.news:
		case <-ctx.Done():
			return frame, ctx.Err()
		}
	}
}

func (v *Viewer) next() (frame Frame) {
	t := v.terminal
	s := &t.scrollback
	if v.position < s.start() {
		if v.position >= 0 {
			v.passOnQueries()
		}
		v.position, v.replayEnd, v.preamble, v.size = s.start(), s.end(), s.pages[0].modes.restore(), api.TerminalSize{}
		return Frame{Message: &api.TerminalMessage{Kind: api.TerminalReset}}
	}
	output, size := s.from(v.position)
	switch {
	case size != v.size:
		v.size = size
		frame.Message = &api.TerminalMessage{Kind: api.TerminalSized, Size: &size}
	case v.preamble != nil:
		frame.Output, v.preamble = v.preamble, nil
	case v.replayEnd >= 0 && v.position >= v.replayEnd:
		v.replayEnd = -1
		t.redrawIfCut()
		frame.Message = &api.TerminalMessage{Kind: api.TerminalLive}
	case len(v.unsent) > 0 && v.unsent[0].position <= v.position:
		if frame.Output = v.nextQuery(v.position, t.program); frame.Output == nil {
			return v.next()
		}
	case v.starts != t.starts && v.replayEnd < 0 && (t.program != nil || len(output) == 0): // an end comes after its output
		v.starts = t.starts
		frame.Message = &api.TerminalMessage{Kind: api.TerminalState, Terminal: new(t.describe())}
	case len(output) > 0:
		if len(v.unsent) > 0 {
			output = output[:min(int64(len(output)), v.unsent[0].position-v.position)]
		}
		frame.Output, v.position = output, v.position+int64(len(output))
	}
	return frame
}

// redrawIfCut has a full-screen program draw everything again, if the start of its output is forgotten.
// Many do so only for a size that differs.
func (t *Terminal) redrawIfCut() {
	s, program := &t.scrollback, t.program
	if program == nil || !s.modes.fullScreen() || !s.pages[0].modes.fullScreen() {
		return
	}
	_ = program.console.Resize(s.last().size.Columns-1, s.last().size.Rows)
	time.AfterFunc(redrawDelay, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		_ = program.console.Resize(s.last().size.Columns, s.last().size.Rows)
	})
}

// Type sends input to the program, if there is one.
func (v *Viewer) Type(keys []byte) error {
	t := v.terminal
	t.mu.Lock()
	program := t.program
	if isFocusReport(keys) && !t.scrollback.modes.reportsFocus() { // a replay switched that on for a program that is gone
		keys = nil
	}
	if keys = v.withoutLateAnswers(keys, program); len(keys) > 0 {
		v.lead()
	}
	t.mu.Unlock()
	if program == nil || len(keys) == 0 {
		return nil
	}
	program.observer.observe(Activity{Typed: keys})
	return program.keyboard.press(keys)
}

func isFocusReport(keys []byte) bool { return string(keys) == "\x1b[I" || string(keys) == "\x1b[O" }

// Resize sets the size for the program and for every viewer.
func (v *Viewer) Resize(size api.TerminalSize) {
	v.terminal.mu.Lock()
	defer v.terminal.mu.Unlock()
	v.lead()
	v.terminal.resize(size)
}

func (v *Viewer) stayQuiet() {
	t := v.terminal
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dismiss(v)
	t.viewers, v.quiet = append([]*Viewer{v}, t.viewers...), true
	v.passOnQueries()
}

// lead makes this the viewer that answers queries.
func (v *Viewer) lead() {
	t := v.terminal
	t.dismiss(v)
	t.viewers = append(t.viewers, v)
}
