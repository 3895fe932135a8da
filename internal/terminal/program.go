package terminal

import (
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/proc"
)

// drainPatience bounds the wait for the last output, since a process that was spared may hold the terminal open.
const drainPatience = time.Second

// Command says what to run in a terminal.
type Command struct {
	// Args starts with the program's path.
	Args []string
	Dir  string
	// Env is the program's whole environment. See Environment.
	Env []string
	// Observe, if set, is told what happens, in order, and never after Done. Blocking holds the program up.
	Observe func(Activity)
}

// Activity is a piece of output, or of what a viewer typed.
type Activity struct {
	// Text is output without its escape sequences. It may be part of a line, and lines end in "\r\n". A move of the cursor is white space.
	Text []byte
	// Alert is set by the bell or a desktop notification, whose words are in Notice.
	Alert  bool
	Notice string
	// TakesPastes is what Program.TakesPastes said just after this output.
	TakesPastes bool
	// Typed is a viewer's input.
	Typed []byte
}

// Program is one run of a command.
type Program struct {
	terminal *Terminal
	console  *proc.Console
	keyboard *keyboard
	observer observer
	done     chan struct{}
	// start is where its output begins in the scrollback.
	start int64

	// The terminal's lock guards the rest.
	scanner scanner
	reason  string
	exit    api.TerminalExit
}

// Run starts a program, unless one is running.
func (t *Terminal) Run(command Command) (*Program, error) {
	p, err := t.start(command)
	if err != nil {
		return nil, err
	}
	t.pool.opts.Changed(t.spec.AgentID)
	go p.attend()
	return p, nil
}

func (t *Terminal) start(command Command) (*Program, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, api.Errorf(api.CodeRefused, "The terminal has been closed. Open another.")
	}
	if t.program != nil {
		return nil, api.Errorf(api.CodeRefused, "A program is still running in the terminal. End it first.")
	}
	t.leaveLastPicture()
	size := t.scrollback.last().size
	console, err := t.pool.opts.Tracker.StartConsole(proc.Command{Args: command.Args, Dir: command.Dir, Env: command.Env}, size.Columns, size.Rows)
	if err != nil {
		return nil, api.Errorf(api.CodeRefused, "%s could not be started in %s: %v.", command.Args[0], command.Dir, err)
	}
	t.program = &Program{
		terminal: t, console: console, keyboard: newKeyboard(), observer: observer{tell: command.Observe},
		done: make(chan struct{}), start: t.scrollback.end(),
	}
	t.path, t.exit = command.Dir, nil
	t.starts++
	t.wake()
	return t.program, nil
}

// attend owns the program's goroutines, from its start until all that it started is gone.
func (p *Program) attend() {
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		p.read()
	}()
	go p.keyboard.typeInto(p.console, p.done)

	exit := p.console.Exit()
	p.console.End()
	select {
	case <-drained:
	case <-time.After(drainPatience):
	}
	_ = p.console.Close()
	<-drained
	p.observer.stop()

	t := p.terminal
	t.mu.Lock()
	p.exit = api.TerminalExit{Code: exit.Code, Signal: exit.Signal, Reason: p.reason}
	t.scrollback.resetModes()
	t.program, t.exit = nil, &p.exit
	t.starts++
	t.wake()
	t.mu.Unlock()
	t.Save()
	t.pool.opts.Changed(t.spec.AgentID)
	close(p.done)
}

func (p *Program) read() {
	buffer := make([]byte, 32<<10)
	for {
		n, err := p.console.Read(buffer)
		if n > 0 {
			p.observer.observe(p.take(buffer[:n]))
		}
		if err != nil {
			return
		}
	}
}

func (p *Program) take(output []byte) (seen Activity) {
	t := p.terminal
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.wake()
	p.scanner.scan(output, func(kind tokenKind, data []byte) {
		switch kind {
		case tokenText:
			if p.observer.tell != nil {
				seen.Text = append(seen.Text, data...)
			}
		case tokenBell:
			seen.Alert = true
		case tokenCommand:
			if text, ok := notice(data); ok {
				seen.Alert, seen.Notice = true, text
			}
		case tokenControl:
			if _, name := splitControl(data); p.observer.tell != nil {
				seen.Text = append(seen.Text, movement(name)...)
			}
		case tokenEscape:
		}
		if query := t.scrollback.record(kind, data); query != nil {
			p.ask(query)
		}
	})
	seen.TakesPastes = t.scrollback.modes.bracketedPaste()
	return seen
}

// record keeps a token that draws. It returns one that is only for a viewer who is there now.
func (s *scrollback) record(kind tokenKind, data []byte) (query []byte) {
	var whole []byte
	how := drop
	switch kind {
	case tokenText:
		s.addText(data)
	case tokenBell:
		return []byte{bell}
	case tokenEscape:
		whole, how = slices.Concat([]byte{escape}, data), treatEscape(data)
		defer s.modes.noteEscape(data)
	case tokenControl:
		parameters, name := splitControl(data)
		whole, how = slices.Concat([]byte("\x1b["), data), treatControl(name)
		if strings.HasPrefix(name, "?") && slices.Contains([]string{"h", "l", "$p"}, name[1:]) { // sets, resets or asks about modes
			if parameters = knownModes(parameters); len(parameters) == 0 {
				return nil
			}
			whole = slices.Concat([]byte("\x1b[?"), parameters, []byte(name[1:]))
		}
		defer s.modes.noteControl(parameters, name)
	case tokenCommand:
		whole, how = slices.Concat([]byte("\x1b]"), data, []byte("\x1b\\")), treatCommand(data)
	}
	if how == ask {
		return whole
	}
	if how == draw {
		s.add(whole)
	}
	return nil
}

// Listens reports whether a TCP port belongs to the program, or to something that it started.
func (p *Program) Listens(port int) bool { return p.console.Listens(port) }

// Done is closed once the program and all that it started are gone, and their output has been taken.
func (p *Program) Done() <-chan struct{} { return p.done }

// Exit waits for Done, and says how the program ended.
func (p *Program) Exit() api.TerminalExit {
	<-p.done
	return p.exit
}

// End ends the program and all that it started, and waits for Done. The terminal keeps the output,
// and shows the reason, which is a sentence. It may be repeated.
func (p *Program) End(reason string) {
	p.terminal.mu.Lock()
	select {
	case <-p.console.Exited():
	default:
		if p.reason == "" {
			p.reason = reason
		}
	}
	p.terminal.mu.Unlock()
	p.console.End()
	<-p.done
}
