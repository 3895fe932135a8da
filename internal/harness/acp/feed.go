package acp

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/proc"
)

const (
	maxEarlyNotices = 16
	// maxCalls is how many calls are remembered, for the updates that come late.
	maxCalls = 256
	// outputPause spaces out the updates of a command that is printing.
	// Each holds all the output so far and is logged, so they slow down as it grows.
	outputPause   = 300 * time.Millisecond
	bytesPerPause = 2 << 10
)

// feed hands updates to the sink, one at a time and in order.
type feed struct {
	label  string
	dir    string
	sink   harness.Sink
	closed atomic.Bool
	noise  proc.Tail

	mu sync.Mutex
	// live is false until the first prompt, so replayed history is dropped and notices wait in early.
	live            bool
	early           []harness.Notice
	noiseShown      bool
	message, latest string
	// calls are in order of their last update.
	calls []*toolCall
	pause *time.Timer
}

func newFeed(label string, spec harness.Spec) *feed {
	return &feed{label: label, dir: spec.Dirs[0], sink: spec.Sink}
}

func (f *feed) emit(update harness.Update) {
	if f.live && !f.closed.Load() {
		f.sink.Update(update)
	}
}

func (f *feed) beginTurn() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.live, f.calls, f.latest = true, nil, ""
	f.showNoise()
	for _, notice := range f.early {
		f.emit(notice)
	}
	f.early = nil
}

// flush shows the output that is being held back.
func (f *feed) flush() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pause != nil {
		f.pause.Stop()
		f.pause = nil
	}
	for _, call := range f.calls {
		if call.unshown {
			f.show(call)
		}
	}
}

func (f *feed) text(text string, thought bool, message string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if text != "" {
		f.emit(harness.Text{Text: text, Thought: thought, Fresh: message != "" && message != f.message})
		f.message, f.latest = message, shorten(text, maxMessageBytes)
	}
}

// lastWords is the turn's latest piece of text.
func (f *feed) lastWords() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return cmp.Or(strings.TrimSpace(f.latest), "it gave no reason")
}

func (f *feed) plan(plan harness.Plan) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.emit(plan)
}

func (f *feed) notice(level api.Level, text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	notice := harness.Notice{Level: level, Text: shorten(text, api.MaxInlineBytes)}
	if !f.live && len(f.early) < maxEarlyNotices {
		f.early = append(f.early, notice)
	}
	f.emit(notice)
}

func (f *feed) printed(noise []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, _ = f.noise.Write(noise)
	_, _ = f.noise.Write([]byte{'\n'})
	f.showNoise()
}

func (f *feed) showNoise() {
	if f.live && !f.noiseShown && f.noise.String() != "" {
		f.noiseShown = true
		f.emit(harness.Notice{Level: api.LevelInfo, Text: f.label + " printed text that is not ACP, which was ignored:\n" + shorten(f.noise.String(), maxMessageBytes)})
	}
}

// toolReport is a call as it stands after an update.
type toolReport struct {
	api.Tool
	// unasked is set when it has been carried out with no permission request.
	unasked bool
}

func (f *feed) tool(u toolUpdate, announced bool) toolReport {
	f.mu.Lock()
	defer f.mu.Unlock()
	call := f.take(u.ToolCallID)
	if !f.live || (call == nil && !announced && u.Title == "") {
		return toolReport{} // replayed, or the tail of a call that has been forgotten
	}
	if call == nil || (announced && call.finished()) {
		call = newToolCall(u.ToolCallID)
	}
	f.keep(call)
	call.merge(u, f.dir)
	if call.unshown = u.onlyPrints(call); !call.unshown {
		f.show(call)
	} else if f.pause == nil && call.shownBytes <= api.MaxInlineBytes {
		f.pause = time.AfterFunc(outputPause*time.Duration(1+call.shownBytes/bytesPerPause), f.flush)
	}
	return toolReport{Tool: call.Tool, unasked: call.Status == api.ToolDone && !call.asked}
}

// asked joins a permission request to what is already known of its call.
func (f *feed) asked(u toolUpdate) harness.ToolCall {
	f.mu.Lock()
	defer f.mu.Unlock()
	call := f.take(u.ToolCallID)
	if call == nil || call.finished() {
		call = newToolCall(u.ToolCallID)
	}
	f.keep(call)
	call.asked = true
	call.merge(u, f.dir)
	f.show(call)
	return call.view()
}

func (f *feed) show(call *toolCall) {
	view := call.view()
	call.unshown, call.shownBytes = false, len(view.Output)
	f.emit(view)
}

func (f *feed) take(id string) *toolCall {
	at := slices.IndexFunc(f.calls, func(call *toolCall) bool { return call.id == id })
	if at < 0 {
		return nil
	}
	call := f.calls[at]
	f.calls = slices.Delete(f.calls, at, at+1)
	return call
}

// keep remembers a call, and makes room by forgetting the oldest, a finished one if it can.
func (f *feed) keep(call *toolCall) {
	if len(f.calls) >= maxCalls {
		at := max(0, slices.IndexFunc(f.calls, (*toolCall).finished))
		f.calls = slices.Delete(f.calls, at, at+1)
	}
	f.calls = append(f.calls, call)
}
