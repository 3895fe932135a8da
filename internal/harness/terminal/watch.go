package terminal

import (
	"bytes"
	"cmp"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/terminal"
)

const (
	// echoWindow is how long after a key the output, or a bell, is taken for its echo.
	echoWindow = 300 * time.Millisecond
	// checkpointPatience is how long Enter is held back, so that the turn's first checkpoint comes before its edits.
	checkpointPatience = 5 * time.Second
	reportInterval     = time.Second
	maxLineBytes       = 400
	rangTheBell        = "Rang the bell in its terminal"
)

// watch works out what a program is doing from its output and from what is typed into it.
type watch struct {
	sink   harness.Sink
	quiet  time.Duration
	closed <-chan struct{}
	// woken tells the turn that the program no longer waits for the user.
	woken chan struct{}

	mu     sync.Mutex
	inTurn bool
	// stirred is set while a turn has been asked for, and is closed when it begins.
	stirred  chan struct{}
	awaiting bool
	pastes   bool
	alert    string
	// lastText is the latest output. Output that only repeats it, as an idle program's redrawing does, is no sign of work.
	lastText []byte
	line     string
	recent   recent
	// writing is set from a key between turns until the next turn.
	writing bool

	heardAt, typedAt, reportedAt time.Time
	// busySince is the start of output that has had no quiet spell, and no key.
	busySince time.Time
}

func newWatch(sink harness.Sink, quiet time.Duration, closed <-chan struct{}) *watch {
	return &watch{sink: sink, quiet: quiet, closed: closed, woken: make(chan struct{}, 1)}
}

func (w *watch) observe(activity terminal.Activity) {
	w.mu.Lock()
	var updates []harness.Update
	if len(activity.Typed) > 0 {
		updates = w.noteKeys(activity.Typed)
	} else {
		updates = w.noteOutput(activity)
	}
	stirred := w.stirred
	w.mu.Unlock()
	for _, update := range updates {
		w.sink.Update(update)
	}
	if stirred != nil && isEnter(activity.Typed) {
		select {
		case <-stirred:
		case <-w.closed:
		case <-time.After(checkpointPatience):
		}
	}
}

// isEnter leaves out a paste, and Alt+Enter, which both start with ESC.
func isEnter(keys []byte) bool { return bytes.HasSuffix(keys, []byte("\r")) && keys[0] != 0x1b }

func (w *watch) noteKeys(keys []byte) []harness.Update {
	w.typedAt, w.busySince = time.Now(), time.Now()
	switch {
	case len(keys) > 1 && keys[0] == 0x1b: // moving about, or a viewer's answer to a query
		return nil
	case isEnter(keys):
		if w.recent = nil; !w.inTurn {
			return w.stir(true)
		}
	}
	w.recent, w.writing = w.recent.lastLine(), !w.inTurn
	return w.resume()
}

func (w *watch) noteOutput(activity terminal.Activity) (updates []harness.Update) {
	now := time.Now()
	isEcho := now.Sub(w.typedAt) < echoWindow
	if activity.Alert && !isEcho && w.inTurn {
		w.alert = cmp.Or(activity.Notice, rangTheBell)
	}
	w.recent, w.pastes = w.recent.with(activity.Text), activity.TakesPastes
	text := bytes.TrimSpace(activity.Text)
	if len(text) == 0 || bytes.Equal(text, w.lastText) {
		return nil
	}
	if now.Sub(w.heardAt) >= w.quiet {
		w.busySince = now
	}
	w.heardAt, w.lastText = now, text
	w.line = strings.TrimSpace(api.Clip(string(text[bytes.LastIndexAny(text, "\r\n")+1:]), maxLineBytes))

	// A short burst may be only a redraw for a new size.
	switch lasting := now.Sub(w.busySince) >= w.quiet; {
	case !w.inTurn && (lasting || w.asksAnew()):
		updates = w.stir(false)
	case lasting && !activity.Alert, w.awaiting && w.alert == "":
		updates = w.resume()
	}
	if now.Sub(w.reportedAt) >= reportInterval {
		w.reportedAt = now
		updates = append(updates, harness.Alive{Activity: w.line})
	}
	return updates
}

// asksAnew reports a question between turns, unless the user is writing a message that only looks like one.
func (w *watch) asksAnew() bool { return !w.writing && w.recent.question() != "" }

func (w *watch) stir(typed bool) []harness.Update {
	if w.stirred != nil && !typed {
		return nil
	}
	if w.stirred == nil {
		w.stirred = make(chan struct{})
	}
	asked := w.stirred
	return []harness.Update{harness.Stirred{Typed: typed, Pending: func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.stirred == asked
	}}}
}

func (w *watch) resume() []harness.Update {
	was := w.awaiting
	if w.awaiting, w.alert, w.heardAt = false, "", time.Now(); !was {
		return nil
	}
	select {
	case w.woken <- struct{}{}:
	default:
	}
	return []harness.Update{harness.Awaiting{}}
}

// beginTurn reports whether the watch had asked for one.
func (w *watch) beginTurn() (stirred bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if stirred = w.stirred != nil; stirred {
		close(w.stirred)
	} else {
		w.recent = nil
	}
	w.inTurn, w.stirred, w.awaiting, w.alert, w.line, w.lastText = true, nil, false, "", "", nil
	w.heardAt, w.busySince, w.reportedAt, w.writing = time.Now(), time.Now(), time.Time{}, false
	return stirred
}

func (w *watch) endTurn() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inTurn, w.awaiting = false, false
}

func (w *watch) await(what string, since time.Time) {
	w.sink.Update(harness.Awaiting{What: what}) // first, so that news of its end cannot overtake it
	w.mu.Lock()
	w.awaiting = true
	overtaken := !w.heardAt.Equal(since)
	w.mu.Unlock()
	if overtaken {
		w.answered()
	}
}

// answered follows a message that Spinney typed.
func (w *watch) answered() {
	w.mu.Lock()
	updates := w.resume()
	w.mu.Unlock()
	for _, update := range updates {
		w.sink.Update(update)
	}
}

// starting comes before a new program.
func (w *watch) starting() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.recent, w.pastes = nil, false
}

// typing comes before a message that Spinney types, which answers any question.
func (w *watch) typing() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.recent = nil
}

// lookLater is for a script that works in silence, and may yet come to ask something.
func (w *watch) lookLater() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.heardAt, w.busySince = time.Now(), time.Now()
}

func (w *watch) untilQuiet() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.quiet - time.Since(w.heardAt)
}

func (w *watch) isAwaiting() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.awaiting
}

// silence is what was known of a program at one moment when it had gone quiet.
type silence struct {
	since  time.Time
	pastes bool
	// alert says why it wants the user, if it has rung or, being interactive, shows a question.
	alert string
}

func (w *watch) silence() (s silence, isQuiet bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.heardAt) < w.quiet {
		return s, false
	}
	if w.pastes && (w.alert == "" || w.alert == rangTheBell) {
		w.alert = cmp.Or(w.recent.question(), w.alert)
	}
	return silence{w.heardAt, w.pastes, w.alert}, true
}

func (w *watch) lastLine() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.line
}
