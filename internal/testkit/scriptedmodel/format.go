package scriptedmodel

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// format is one API's wire format, with its rules.
type format interface {
	// read fails as the API does if the request breaks one of its rules.
	read(r *http.Request, body []byte, issued *ledger) (conversation, *failure)
	// write streams a reply, and leaves out the events that end it unless it is whole.
	write(out stream, asked conversation, reply reply)
	// fail gives the status and body of an error.
	fail(failure) (status int, body object)
	// interrupt sends an error event in a stream that has begun.
	interrupt(out stream)
}

// conversation is what the server needs of a request, whatever its format.
type conversation struct {
	model string
	// text is the JSON of the messages, in which scripts' phrases are looked for.
	text string
	// tools names the tools on offer.
	tools []string
	// side marks a request that is no part of a conversation, whatever tools it has.
	side bool
	// prefix identifies all that comes before the reply, where reasoning is bound to that.
	prefix string
}

type ending int

const (
	endDone ending = iota
	endLength
	endRefusal
	endCut
	endStall
	endError
)

// reply is a step in the terms of one harness's tools.
type reply struct {
	thought    *thought
	chunks     []string
	calls      []call
	usage      usage
	ending     ending
	withoutIDs bool
	// tag is unique, and is in the IDs of the reply's parts.
	tag string
}

func (r reply) whole() bool { return r.ending < endCut }

func (r reply) text() string { return strings.Join(r.chunks, "") }

// id names the reply's nth part of some kind.
func (r reply) id(kind string, n int) string { return fmt.Sprintf("%s_%s_%d", kind, r.tag, n) }

type call struct {
	tool  string
	input any
	// fields are added to the call on the wire, and replace those of the same name.
	fields object
}

// verbatim is input that is not encoded as JSON.
type verbatim string

func (c call) arguments() string {
	if raw, ok := c.input.(verbatim); ok {
		return string(raw)
	}
	return encode(c.input)
}

type usage struct {
	input, output           int // input includes the cached tokens
	cacheRead, cacheWritten int
	cost                    *float64
	absent                  bool
}

// thought is reasoning that the server has issued. Its reply's tag is its signature.
type thought struct{ tag, text, model, prefix string }

func newTag() string { return rand.Text()[:16] }

// halves splits text, so that a client has to join the pieces.
func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func encode(value any) string {
	data, _ := json.Marshal(value) // plain values
	return string(data)
}

type stream struct{ http.ResponseWriter }

func (s stream) event(kind string, fields object) {
	fields["type"] = kind
	_, _ = fmt.Fprintf(s, "event: %s\ndata: %s\n\n", kind, encode(fields))
}

func (s stream) data(payload string) { _, _ = fmt.Fprintf(s, "data: %s\n\n", payload) }

func (s stream) flush() { _ = http.NewResponseController(s.ResponseWriter).Flush() }

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
