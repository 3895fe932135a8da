package acp

import (
	"cmp"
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

	compactingActivity = "Summarising the conversation"
)

// feed hands updates to the sink, one at a time and in order.
type feed struct {
	label string
	dir   string
	sink  harness.Sink
	// servers names the MCP servers that the program was given.
	servers []string
	traits  Traits
	closed  atomic.Bool
	noise   proc.Tail

	mu sync.Mutex
	// live is false until the first prompt, so replayed history is dropped and notices wait in early.
	live            bool
	early           []harness.Notice
	earlyCommands   *harness.Commands
	noiseShown      bool
	message, latest string
	// compacted is the ID of the last compaction that was reported as done.
	compacted string
	// calls are in order of their last update.
	calls []*toolCall
	pause *time.Timer
}

func newFeed(label string, spec harness.Spec) *feed {
	f := &feed{label: label, dir: spec.Dirs[0], sink: spec.Sink}
	for _, server := range spec.Config.MCP {
		f.servers = append(f.servers, server.Name)
	}
	return f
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
	if f.earlyCommands != nil {
		f.emit(*f.earlyCommands)
	}
	f.early, f.earlyCommands = nil, nil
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

func (f *feed) send(updates ...harness.Update) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, update := range updates {
		f.emit(update)
	}
}

func (f *feed) compaction(id, status string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case status == "in_progress":
		f.emit(harness.Alive{Activity: compactingActivity})
	case status == "completed" && (id != f.compacted || id == ""): // a later update may add to it
		f.compacted = id
		f.emit(harness.Compacted{})
	}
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
