package acp

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/spinney-app/spinney/internal/proc"
)

const (
	// maxForwardBytes keeps well under the SDK's limit of 10 MiB a line.
	maxForwardBytes = 1 << 20
	// maxHeldBytes bounds the large payloads that wait to be claimed.
	maxHeldBytes = 256 << 20
	// quietPipe is how long a dead program's stdout may stay open and silent.
	quietPipe = time.Second
)

// message is a JSON-RPC request, notification or response.
type message struct {
	JSONRPC string            `json:"jsonrpc"`
	ID      json.RawMessage   `json:"id,omitempty"`
	Method  string            `json:"method,omitempty"`
	Params  json.RawMessage   `json:"params,omitempty"`
	Result  json.RawMessage   `json:"result,omitempty"`
	Error   *sdk.RequestError `json:"error,omitempty"`
}

// listener hears what the wire keeps from the SDK.
type listener interface {
	notified(method string, params json.RawMessage)
	printed(noise []byte)
	overflowed(dropped bool)
}

// wire stands between the program's stdout and the SDK, which disconnects when 1,024 notifications
// are queued or a line passes 10 MiB. Updates never reach the SDK: they are handled as they are read,
// so a slow sink slows the program down. Large payloads go round it, and a ticket goes through.
type wire struct {
	process  *proc.Process
	maxLine  int
	listener listener
	toSDK    *io.PipeReader
	forward  *io.PipeWriter
	// drained is closed at the end of stdout.
	drained chan struct{}
	// steps is odd while a line is handled, and even while one is awaited.
	steps atomic.Int64

	writing sync.Mutex
	// awaited maps the ID of each of our own requests to what takes its result.
	awaited sync.Map

	mu        sync.Mutex
	held      map[string]json.RawMessage
	heldBytes int
}

func newWire(process *proc.Process, maxLine int, listener listener) *wire {
	w := &wire{process: process, maxLine: maxLine, listener: listener, drained: make(chan struct{}), held: map[string]json.RawMessage{}}
	w.toSDK, w.forward = io.Pipe()
	return w
}

func (w *wire) pump() {
	defer close(w.drained)
	stdout := bufio.NewReaderSize(w.process.Stdout, 64<<10)
	for {
		line, fate, err := readLine(stdout, w.maxLine)
		w.steps.Add(1)
		if fate != whole {
			w.listener.overflowed(fate == dropped)
		}
		if fate == dropped {
			w.refuse(identify(line))
		} else {
			w.route(bytes.TrimSpace(line))
		}
		w.steps.Add(1)
		if err != nil {
			return
		}
	}
}

// finish lets the pump read what a dead program left, and then disconnects the SDK.
// A process that was spared may hold stdout open, so its end cannot be relied on.
func (w *wire) finish() {
	for waiting := true; waiting; {
		before := w.steps.Load()
		select {
		case <-w.drained:
			waiting = false
		case <-time.After(quietPipe):
			waiting = before%2 == 1 || before != w.steps.Load()
		}
	}
	_ = w.process.Stdout.Close()
	_ = w.forward.Close()
}

func (w *wire) route(line []byte) {
	var m message
	start := max(0, bytes.IndexByte(line, '{')) // noise need not end its line
	if json.Unmarshal(line[start:], &m) != nil || m.JSONRPC == "" {
		start, m = len(line), message{}
	}
	if start > 0 {
		w.listener.printed(line[:start])
	}
	switch {
	case m.Method == "" && w.deliver(m):
	case present(m.ID), m.Method == sdk.ProtocolMethodCancelRequest: // the SDK does not queue the latter
		w.pass(m)
	case m.Method != "":
		w.listener.notified(m.Method, m.Params)
	}
}

// Write sends the program one whole message.
func (w *wire) Write(message []byte) (int, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.process.Stdin.Write(message)
}

// request goes round the SDK, so that the result is handled in its place among the updates. An error has none.
func (w *wire) request(method string, params any, answered func(result json.RawMessage)) {
	id := `"` + rand.Text() + `"`
	w.awaited.Store(id, answered)
	line, _ := json.Marshal(object{"jsonrpc": "2.0", "id": json.RawMessage(id), "method": method, "params": params}) // plain values
	first := w.writing.TryLock()                                                                                     // which keeps its place before later messages, and does not wait
	go func() {                                                                                                      // it ends with the program at the latest
		if !first {
			w.writing.Lock()
		}
		defer w.writing.Unlock()
		_, _ = w.process.Stdin.Write(append(line, '\n'))
	}()
}

func (w *wire) deliver(m message) bool {
	awaited, _ := w.awaited.LoadAndDelete(string(m.ID))
	answered, ok := awaited.(func(json.RawMessage))
	if ok {
		answered(m.Result)
	}
	return ok
}

func (w *wire) pass(m message) {
	if len(m.ID)+len(m.Method) > maxMessageBytes {
		return
	}
	if m.Error != nil { // with no data, which tells it from the errors that the SDK makes up
		m.Error = &sdk.RequestError{Code: m.Error.Code, Message: describeRefusal(m.Error)}
	}
	if !w.hold(&m.Params) || !w.hold(&m.Result) {
		w.refuse(m)
		return
	}
	encoder := json.NewEncoder(w.forward)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(m) // fails only once the session is over
}

// refuse settles a message that is too large to take, so that neither side waits for ever.
func (w *wire) refuse(m message) {
	if !present(m.ID) {
		return
	}
	refusal := message{JSONRPC: "2.0", ID: m.ID, Error: sdk.NewRequestError(-32600, "The message was too large for Spinney to read.", nil)}
	if m.Method != "" {
		refusal = message{JSONRPC: "2.0", ID: m.ID, Method: "_spinney/too_large"} // the SDK answers it with an error
	}
	w.pass(refusal)
}

// hold swaps a large payload for a ticket.
func (w *wire) hold(payload *json.RawMessage) (ok bool) {
	if len(*payload) <= maxForwardBytes {
		return true
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.heldBytes+len(*payload) > maxHeldBytes {
		return false
	}
	ticket := `"` + rand.Text() + `"`
	w.held[ticket] = *payload
	w.heldBytes += len(*payload)
	*payload = json.RawMessage(ticket)
	return true
}

// claim swaps a ticket back for its payload.
func (w *wire) claim(payload json.RawMessage) json.RawMessage {
	w.mu.Lock()
	defer w.mu.Unlock()
	held, ok := w.held[string(payload)]
	if !ok {
		return payload
	}
	delete(w.held, string(payload))
	w.heldBytes -= len(held)
	return held
}
